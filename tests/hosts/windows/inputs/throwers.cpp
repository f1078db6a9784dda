extern "C" void note(int);

#ifdef _MSC_VER
namespace std {
class exception {
public:
  virtual ~exception() {}
  virtual const char *what() const noexcept = 0;
};
} // namespace std
#else
#include <exception>
#endif

struct Split : std::exception {
  const char *what() const noexcept override { return "along the grain"; }
  ~Split() override { note(2); }
};
struct Noted { ~Noted() { note(1); } };
struct Three { long long a, b, c; };

extern "C" double weigh(double a, int b, double c, double d, int e, double f) {
  if (b >= 0) return a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f;
  Noted noted;
  throw Split();
}

extern "C" Three gather(int a, double b, int c, int d) { return {a, (long long)b, c * 10 + d}; }

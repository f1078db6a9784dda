extern "C" int printf(const char *, ...);

namespace std {
struct type_info {
  virtual ~type_info();
  const char *name;
};
struct exception {
  virtual ~exception() noexcept;
  virtual const char *what() const noexcept;
};
struct bad_cast : exception {
  ~bad_cast() noexcept override;
};
struct runtime_error : exception {
  const char *text;
  explicit runtime_error(const char *);
  ~runtime_error() noexcept override;
  const char *what() const noexcept override;
};
} // namespace std

struct Shape { virtual ~Shape() {} };
struct Named { virtual int id() { return 1; } };
template <int N> struct Polygon : virtual Shape, Named {
  static inline int made = printf("polygon %d\n", N);
  int id() override { return N + made; }
};
inline int next() {
  static int count = printf("counting\n");
  return count++;
}
inline thread_local int per_thread = 5;
Shape *make();
void complain();

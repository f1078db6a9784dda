extern "C" int printf(const char *, ...);

struct Noisy {
  const char *name;
  ~Noisy() { printf("~%s\n", name); }
};
struct Flaw { virtual ~Flaw() {} int depth = 1; };
struct Split : Flaw { explicit Split(int at) { depth = at; } };

void fail(int depth);

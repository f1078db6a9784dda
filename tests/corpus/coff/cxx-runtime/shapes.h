extern "C" int printf(const char *, ...);

struct Noisy {
  const char *name;
  int uses = 0;
  Noisy(const char *n) : name(n) { printf("+%s\n", name); }
  ~Noisy() { printf("-%s %d\n", name, uses); }
};

struct Base { int base = 1; virtual ~Base() {} virtual int id() const = 0; };
struct Left : virtual Base { int left = 2; int id() const override { return 10; } };
struct Right : virtual Base { int right = 3; };
struct Side { int side = 4; virtual ~Side() {} };
struct Secret { virtual ~Secret() {} };
struct Both : Left, Right, Side, private Secret {
  Both() {}
  int id() const override { return 20; }
  Secret *secret() { return this; }
};
struct First : Side {};
struct Second : Side { int second = 5; };
struct Twice : Secret, First, Second {};

inline Noisy &shared() {
  static Noisy once("shared");
  return once;
}

extern thread_local Noisy per_thread;
Base *make(int which);
void use_from_other();

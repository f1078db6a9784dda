extern "C" int printf(const char *, ...);
void fail(int);

namespace {
struct Cleanup {
  int id;
  ~Cleanup() { printf(" %d", id); }
};

// Each saves another set of registers, and leaves rubbish in them.
#define SPOIL(name, bytes, code, ...)                 \
  __attribute__((noinline)) void name(int n) {        \
    volatile char room[bytes];                        \
    room[n] = 1;                                      \
    asm volatile(code ::: __VA_ARGS__);               \
    fail(n);                                          \
    room[0] = 2;                                      \
  }
SPOIL(one, 8, "mov $-1, %%r14", "r14")
SPOIL(two, 40, "mov $-1, %%r12; mov $-1, %%r15", "r12", "r15")
SPOIL(three, 5000, "mov $-1, %%rbx; mov $-1, %%r13; mov $-1, %%r15", "rbx", "r13", "r15")
SPOIL(four, 70000, "mov $-1, %%r12; mov $-1, %%r13; mov $-1, %%r14; mov $-1, %%r15", "r12", "r13", "r14", "r15")
SPOIL(five, 16, "mov $-1, %%rbx; mov $-1, %%r12; mov $-1, %%r13; mov $-1, %%r14; mov $-1, %%r15", "rbx", "r12", "r13",
      "r14", "r15")
} // namespace

void NAME(int n) {
  Cleanup cleanup{n};
  void (*const functions[])(int) = {one, two, three, four, five};
  functions[n](n);
}

#include <iostream>
#include <stdexcept>
#include <string>

struct Noisy {
  std::string name;
  ~Noisy() { std::cout << "~" << name << " with " << std::uncaught_exceptions() << " in flight\n"; }
};

struct Split : std::runtime_error {
  int length;
  explicit Split(int length) : std::runtime_error("split at " + std::to_string(length)), length(length) {}
};

template <class F> __attribute__((noinline)) void within(const char *name, F action) {
  Noisy noisy{name};
  action();
}

inline __attribute__((noinline)) void shared_frame(void (*action)(int), int argument) {
  Noisy noisy{"inline"};
  action(argument);
}

void fail(int length);
void relay(int length);

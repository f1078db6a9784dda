#include "parts.h"

namespace {
struct Local : Base {};

Base *make() { return new Local; }
bool owns(Base *object) { return dynamic_cast<Local *>(object); }
void fail() { throw Local(); }

bool catches(void (*thrower)()) {
  try {
    thrower();
  } catch (Local &) {
    return true;
  } catch (Base &) {
  }
  return false;
}
} // namespace

#define JOIN(a, b) a##b
#define NAME(n) JOIN(part, n)
extern "C" const Part NAME(N) = {make, owns, fail, catches};

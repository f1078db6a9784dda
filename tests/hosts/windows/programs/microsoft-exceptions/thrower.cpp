#include "shared.h"

void fail(int depth) {
  Noisy noisy{"thrower"};
  if (depth == 0) throw 42;
  throw Split(depth);
}

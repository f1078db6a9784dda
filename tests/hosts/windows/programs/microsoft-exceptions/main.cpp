#include "shared.h"

extern "C" void survive_fault(void);

int main() {
  try { fail(0); } catch (int number) { printf("int %d\n", number); }
  try {
    Noisy noisy{"middle"};
    try { fail(7); } catch (Split &) { throw; }
  } catch (const Flaw &flaw) {
    printf("flaw %d\n", flaw.depth);
  }
  survive_fault();
}

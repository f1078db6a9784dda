#include "parts.h"

extern "C" int printf(const char *, ...);
extern "C" const Part part1, part2, part3;

int main() {
  const Part *parts[] = {&part1, &part2, &part3};
  for (const Part *asked : parts) {
    for (const Part *other : parts) printf("%d%d ", asked->owns(other->make()), asked->catches(other->fail));
    printf("end\n");
  }
}

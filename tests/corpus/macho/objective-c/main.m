#include "shape.h"

SEL sel_registerName(const char *);
void *objc_getProtocol(const char *);

__attribute__((constructor)) static void start(void) { printf("constructor\n"); }

int main(void) {
  Square *square = [Square make];
  square->side = 3;
  printf("%s %d\n", [square name], square.doubled);
  printf("%d %d\n", @selector(area) == sel_registerName("area"), @protocol(Drawn) == objc_getProtocol("Drawn"));
}

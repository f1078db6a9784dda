#include "shape.h"

void *calloc(unsigned long, unsigned long);

@implementation Shape
+ (void)load { printf("+load Shape\n"); }
+ (id)make {
  Shape *made = calloc(1, 64);
  made->isa = self;
  return made;
}
- (const char *)name { return "shape"; }
- (int)area { return 1; }
@end

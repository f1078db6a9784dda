#include "shape.h"

@implementation Square
+ (void)load { printf("+load Square, with %d corners\n", [self corners]); }
- (int)area { return side * side + [super area]; }
@end

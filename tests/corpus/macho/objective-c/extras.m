#include "shape.h"

@implementation Shape (Extras)
+ (void)load { printf("+load Extras\n"); }
+ (int)corners { return 4; }
- (int)doubled { return 2 * [self area]; }
- (const char *)name { return "renamed"; }
@end

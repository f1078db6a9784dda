// Objective-C's tables, with stand-ins for the runtime so that they link where there is none.
#define STAND_IN(name) __asm__(".globl _" #name "; _" #name ": ret");
STAND_IN(objc_msgSend) STAND_IN(_objc_empty_cache) STAND_IN(sel_registerName) STAND_IN(objc_readClassPair)
STAND_IN(objc_getClass) STAND_IN(object_getClass) STAND_IN(class_addMethod) STAND_IN(class_replaceMethod)
STAND_IN(objc_getProtocol) STAND_IN(objc_allocateProtocol) STAND_IN(objc_registerProtocol) STAND_IN(class_addProtocol)

@protocol Counting
+ (int)count;
@end

__attribute__((objc_root_class))
@interface Root <Counting>
@end

@implementation Root
+ (void)load {}
+ (int)count { return 1; }
@end

@implementation Root (More)
+ (int)more { return 2; }
@end

int run(void) { return [Root count] + !@protocol(Counting); }

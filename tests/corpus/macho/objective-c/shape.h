int printf(const char *, ...);

@protocol Measured
- (int)area;
@end

@protocol Drawn <Measured>
@optional
+ (int)corners;
@end

__attribute__((objc_root_class))
@interface Shape {
  Class isa;
}
+ (id)make;
- (const char *)name;
- (int)area;
@end

@interface Square : Shape <Measured> {
@public
  int side;
}
@end

@interface Shape (Extras) <Drawn>
@property(readonly, nonatomic) int doubled;
+ (int)corners;
@end

/* math.h for float and double. A long double is a double to MSVC and has 80 bits for MinGW, under the same names. */
#include "win64.h"
#include <errno.h>
#include <math.h>

#define BOTH(shape, name) shape(double, name) shape(float, name##f)
#define UNARY(type, name) ADAPT(type, name, type x) { return name(x); }
#define BINARY(type, name) ADAPT(type, name, type x, type y) { return name(x, y); }
#define SCALING(type, name) ADAPT(type, name, type x, int exponent) { return name(x, exponent); }
#define TO_INT(type, name) ADAPT(int, name, type x) { return name(x); }
#define TO_LONG_LONG(type, name) ADAPT(int64_t, name, type x) { return name(x); }
#define TO_LONG(type, name) ADAPT(int32_t, name, type x) { return in_long(name(x)); }

static int32_t in_long(int64_t value) { return value == (int32_t)value ? value : (errno = EDOM, 0); }

BOTH(UNARY, sin) BOTH(UNARY, cos) BOTH(UNARY, tan) BOTH(UNARY, asin) BOTH(UNARY, acos) BOTH(UNARY, atan)
BOTH(UNARY, sinh) BOTH(UNARY, cosh) BOTH(UNARY, tanh) BOTH(UNARY, asinh) BOTH(UNARY, acosh) BOTH(UNARY, atanh)
BOTH(UNARY, exp) BOTH(UNARY, exp2) BOTH(UNARY, expm1) BOTH(UNARY, sqrt) BOTH(UNARY, cbrt) BOTH(UNARY, fabs)
BOTH(UNARY, log) BOTH(UNARY, log2) BOTH(UNARY, log10) BOTH(UNARY, log1p) BOTH(UNARY, logb)
BOTH(UNARY, erf) BOTH(UNARY, erfc) BOTH(UNARY, tgamma) BOTH(UNARY, lgamma)
BOTH(UNARY, ceil) BOTH(UNARY, floor) BOTH(UNARY, trunc) BOTH(UNARY, round) BOTH(UNARY, rint) BOTH(UNARY, nearbyint)
BOTH(BINARY, pow) BOTH(BINARY, atan2) BOTH(BINARY, hypot) BOTH(BINARY, fmod) BOTH(BINARY, remainder)
BOTH(BINARY, fmin) BOTH(BINARY, fmax) BOTH(BINARY, fdim) BOTH(BINARY, copysign) BOTH(BINARY, nextafter)
BOTH(SCALING, ldexp) BOTH(SCALING, scalbn) BOTH(TO_INT, ilogb)
BOTH(TO_LONG, lround) BOTH(TO_LONG, lrint) BOTH(TO_LONG_LONG, llround) BOTH(TO_LONG_LONG, llrint)

ALSO(_hypot, hypot);
ALSO(_hypotf, hypotf);
ALSO(_copysign, copysign);
ALSO(_copysignf, copysignf);
ALSO(scalbln, scalbn);
ALSO(scalblnf, scalbnf);

ADAPT(double, frexp, double x, int *exponent) { return frexp(x, exponent); }
ADAPT(float, frexpf, float x, int *exponent) { return frexpf(x, exponent); }
ADAPT(double, modf, double x, double *whole) { return modf(x, whole); }
ADAPT(float, modff, float x, float *whole) { return modff(x, whole); }
ADAPT(double, remquo, double x, double y, int *quotient) { return remquo(x, y, quotient); }
ADAPT(float, remquof, float x, float y, int *quotient) { return remquof(x, y, quotient); }
ADAPT(double, fma, double x, double y, double z) { return fma(x, y, z); }
ADAPT(float, fmaf, float x, float y, float z) { return fmaf(x, y, z); }
ADAPT(double, nan, UNUSED const char *tag) { return NAN; }
ADAPT(float, nanf, UNUSED const char *tag) { return NAN; }
ADAPT(void, sincos, double x, double *sine, double *cosine) { sincos(x, sine, cosine); }
ADAPT(void, sincosf, float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }

ADAPT(int, _isnan, double x) { return x != x; }
ALSO(__isnan, _isnan);
ADAPT(int, __isnanf, float x) { return x != x; }
ADAPT(int, _finite, double x) { return isfinite(x) != 0; }
ADAPT(int, __signbit, double x) { return signbit(x) != 0; }
ADAPT(int, __signbitf, float x) { return signbit(x) != 0; }
ADAPT(int, _dsign, double x) { return signbit(x) ? 0x8000 : 0; }
ADAPT(int, _fdsign, float x) { return signbit(x) ? 0x8000 : 0; }

/* The values are those for not a number, infinite, normal, subnormal and zero. */
ADAPT(int, __fpclassify, double x) { return __builtin_fpclassify(0x100, 0x500, 0x400, 0x4400, 0x4000, x); }
ADAPT(int, __fpclassifyf, float x) { return __builtin_fpclassify(0x100, 0x500, 0x400, 0x4400, 0x4000, x); }
ADAPT(short, _dclass, double x) { return __builtin_fpclassify(2, 1, -1, -2, 0, x); }
ADAPT(short, _dtest, const double *x) { return win64__dclass(*x); }
ADAPT(short, _fdclass, float x) { return __builtin_fpclassify(2, 1, -1, -2, 0, x); }
ADAPT(short, _fdtest, const float *x) { return win64__fdclass(*x); }

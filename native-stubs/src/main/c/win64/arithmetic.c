/* What compilers call for arithmetic that has no instruction. 16 bytes are passed by address; an integer returns in xmm0. */
#include "win64.h"

typedef __int128 signed128;
typedef unsigned __int128 unsigned128;
typedef long long result128 __attribute__((vector_size(16)));

#define DIVISION(name, type, operator) \
    ADAPT(result128, name, const type *a, const type *b) { return (result128)(*a operator *b); }
#define TO_FLOAT(name, from, to) ADAPT(to, name, const from *value) { return *value; }
#define FROM_FLOAT(name, from, to) ADAPT(result128, name, from value) { return (result128)(to)value; }

DIVISION(__divti3, signed128, /)
DIVISION(__modti3, signed128, %)
DIVISION(__udivti3, unsigned128, /)
DIVISION(__umodti3, unsigned128, %)
TO_FLOAT(__floattidf, signed128, double)
TO_FLOAT(__floattisf, signed128, float)
TO_FLOAT(__floatuntidf, unsigned128, double)
TO_FLOAT(__floatuntisf, unsigned128, float)
FROM_FLOAT(__fixdfti, double, signed128)
FROM_FLOAT(__fixsfti, float, signed128)
FROM_FLOAT(__fixunsdfti, double, unsigned128)
FROM_FLOAT(__fixunssfti, float, unsigned128)

ADAPT(result128, __divmodti4, const signed128 *a, const signed128 *b, signed128 *remainder) {
    signed128 quotient = *a / *b;
    return *remainder = *a - quotient * *b, (result128)quotient;
}

ADAPT(result128, __udivmodti4, const unsigned128 *a, const unsigned128 *b, unsigned128 *remainder) {
    unsigned128 quotient = *a / *b;
    if (remainder) *remainder = *a - quotient * *b;
    return (result128)quotient;
}

ADAPT(long double *, __floattixf, long double *result, const signed128 *value) { return *result = *value, result; }
ADAPT(long double *, __floatuntixf, long double *result, const unsigned128 *value) { return *result = *value, result; }
ADAPT(result128, __fixxfti, const long double *value) { return (result128)(signed128)*value; }
ADAPT(result128, __fixunsxfti, const long double *value) { return (result128)(unsigned128)*value; }

ADAPT(int, __popcountdi2, uint64_t value) { return __builtin_popcountll(value); }
ADAPT(int, __clrsbdi2, int64_t value) { return __builtin_clrsbll(value); }
ADAPT(double, __powidf2, double base, int exponent) { return __builtin_powi(base, exponent); }
ADAPT(float, __powisf2, float base, int exponent) { return __builtin_powif(base, exponent); }

#define COMPLEX(name, type, operator)                                   \
    ADAPT(_Complex type, name, type a, type b, type c, type d) {        \
        return __builtin_complex(a, b) operator __builtin_complex(c, d); \
    }

COMPLEX(__muldc3, double, *)
COMPLEX(__divdc3, double, /)
COMPLEX(__mulsc3, float, *)
COMPLEX(__divsc3, float, /)

/*
 * Conversions of _Float16 and __bf16, which libgcc_s has only from gcc 12 and 13 on. Both travel in the low bits of a
 * vector register, so a float stands for them here, and older compilers can build this.
 */
#include <stdint.h>
#include <xmmintrin.h>

typedef unsigned __int128 uint128;

struct format {
    int fraction_bits, bias;
};

static const struct format HALF = {10, 15}, BRAIN = {7, 127}, QUAD = {112, 16383};
enum { SIGN = 0x8000, SINGLE_FRACTION_BITS = 23, SINGLE_BIAS = 127, SINGLE_INFINITY = 0x7f800000 };

static uint32_t bits_of(float value) { return (union { float value; uint32_t bits; }){value}.bits; }
static float from_bits(uint32_t bits) { return (union { uint32_t bits; float value; }){bits}.value; }
static void raise_flags(unsigned flags) { _mm_setcsr(_mm_getcsr() | flags); }

/* A signalling NaN becomes quiet, and raises its exception. */
static float quieted(uint32_t bits) {
    float value = from_bits(bits);
    return value != value ? value + value : value;
}

float __extendbfsf2(float brain) { return quieted(bits_of(brain) << 16); }

float __extendhfsf2(float half) {
    uint32_t sign = (bits_of(half) & SIGN) << 16, size = bits_of(half) & (SIGN - 1), exponent = size >> HALF.fraction_bits;
    uint32_t wide = size << (SINGLE_FRACTION_BITS - HALF.fraction_bits);
    if (exponent == 0) return from_bits(sign | bits_of(size * 0x1p-24f));
    if (exponent > 2u * HALF.bias) return quieted(sign | wide | SINGLE_INFINITY);
    return from_bits(sign | (wide + ((SINGLE_BIAS - HALF.bias) << SINGLE_FRACTION_BITS)));
}

double __extendhfdf2(float half) { return __extendhfsf2(half); }
long double __extendhfxf2(float half) { return __extendhfsf2(half); }
__float128 __extendhftf2(float half) { return __extendhfsf2(half); }

/* Drops the low bits of a magnitude, in the thread's rounding mode. */
static uint32_t rounded(uint128 whole, int dropped, uint32_t sign) {
    uint128 all = ((uint128)1 << dropped) - 1;
    unsigned mode = _MM_GET_ROUNDING_MODE();
    if (mode == _MM_ROUND_NEAREST) return (whole + all / 2 + (whole >> dropped & 1)) >> dropped;
    return (whole + (mode == (sign ? _MM_ROUND_DOWN : _MM_ROUND_UP) ? all : 0)) >> dropped;
}

/* Every wider type converts to a quadruple exactly, so there is one rounding. */
static float shortened(__float128 value, struct format to) {
    uint128 bits = (union { __float128 value; uint128 bits; }){value}.bits;
    uint128 one = (uint128)1 << QUAD.fraction_bits, fraction = bits & (one - 1);
    uint32_t sign = bits >> QUAD.fraction_bits & SIGN, infinity = (2 * to.bias + 1) << to.fraction_bits;
    int biased = bits >> QUAD.fraction_bits & (SIGN - 1), dropped = QUAD.fraction_bits - to.fraction_bits;
    if (biased > 2 * QUAD.bias) {
        if (fraction && fraction < one / 2) raise_flags(_MM_EXCEPT_INVALID);
        return from_bits(sign | infinity | (uint32_t)((fraction ? fraction | one / 2 : 0) >> dropped));
    }
    uint128 whole = biased ? one | fraction : fraction;
    int above_smallest = biased - QUAD.bias + to.bias - 1;
    /* As in the processor, a number is tiny if it is so after rounding to the full precision. */
    int is_tiny = above_smallest + (int)(rounded(whole, dropped, sign) >> (to.fraction_bits + 1)) < 0;
    if (above_smallest < 0) dropped = dropped - above_smallest < 120 ? dropped - above_smallest : 120, above_smallest = 0;
    /* The leading bit, and any carry out of the fraction, add to the exponent. */
    uint32_t size = ((uint32_t)above_smallest << to.fraction_bits) + rounded(whole, dropped, sign);
    if (size >= infinity) {
        raise_flags(_MM_EXCEPT_OVERFLOW | _MM_EXCEPT_INEXACT);
        size = infinity - 1 + rounded(3, 2, sign); /* the largest number, if the mode rounds towards zero */
    } else if (whole & (((uint128)1 << dropped) - 1)) {
        raise_flags(_MM_EXCEPT_INEXACT | (is_tiny ? _MM_EXCEPT_UNDERFLOW : 0));
    }
    return from_bits(sign | size);
}

float __truncsfhf2(float value) { return shortened(value, HALF); }
float __truncdfhf2(double value) { return shortened(value, HALF); }
float __truncxfhf2(long double value) { return shortened(value, HALF); }
float __trunctfhf2(__float128 value) { return shortened(value, HALF); }
float __trunchfbf2(float half) { return shortened(__extendhfsf2(half), BRAIN); }
float __truncsfbf2(float value) { return shortened(value, BRAIN); }
float __truncdfbf2(double value) { return shortened(value, BRAIN); }
float __truncxfbf2(long double value) { return shortened(value, BRAIN); }
float __trunctfbf2(__float128 value) { return shortened(value, BRAIN); }

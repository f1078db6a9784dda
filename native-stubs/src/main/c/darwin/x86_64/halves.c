/*
 * Conversions of _Float16. Darwin passes a half to these as an integer, where libgcc's take it in a vector register.
 * Like compiler-rt's, they round to nearest in every mode and raise no exception.
 */
#include "darwin/darwin.h"
#include <string.h>

enum { HALF_FRACTION = 10, HALF_BIAS = 15, HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_QUIET = 0x200 };
enum { FLOAT_FRACTION = 23, FLOAT_BIAS = 127, DOUBLE_FRACTION = 52, DOUBLE_BIAS = 1023 };

#define BITS_AS(type, value)                                                                                           \
    ({                                                                                                                 \
        type result;                                                                                                   \
        memcpy(&result, &(__typeof__(value)){value}, sizeof result);                                                   \
        result;                                                                                                        \
    })

float darwin___extendhfsf2(uint16_t half) {
    uint32_t size = half & ~HALF_SIGN;
    uint32_t exponent_step = size >= HALF_INFINITY ? 2 * (FLOAT_BIAS - HALF_BIAS) : FLOAT_BIAS - HALF_BIAS;
    uint32_t bits = size < 1 << HALF_FRACTION ? BITS_AS(uint32_t, size * 0x1p-24f)
                                              : (size << (FLOAT_FRACTION - HALF_FRACTION)) + (exponent_step << FLOAT_FRACTION);
    return BITS_AS(float, bits | (uint32_t)(half & HALF_SIGN) << 16);
}

/* The bits are those of a wider number without its sign. */
static uint16_t shortened(uint64_t bits, int fraction_bits, int bias) {
    uint64_t one = 1ull << fraction_bits, fraction = bits & (one - 1);
    int exponent = (int)(bits >> fraction_bits) - bias, dropped = fraction_bits - HALF_FRACTION;
    if (exponent > bias && fraction) return HALF_INFINITY | HALF_QUIET | fraction >> dropped;
    if (exponent > HALF_BIAS) return HALF_INFINITY;
    if (exponent < -HALF_BIAS - HALF_FRACTION) return 0;
    int above_smallest = exponent - (1 - HALF_BIAS);
    if (above_smallest < 0) dropped -= above_smallest, above_smallest = 0;
    uint64_t whole = one | fraction, is_odd = whole >> dropped & 1;
    /* The leading bit, and any carry out of the fraction, add to the exponent. */
    return (above_smallest << HALF_FRACTION) + ((whole + (1ull << (dropped - 1)) - 1 + is_odd) >> dropped);
}

uint16_t darwin___truncsfhf2(float value) {
    uint32_t bits = BITS_AS(uint32_t, value);
    return (bits >> 16 & HALF_SIGN) | shortened(bits & INT32_MAX, FLOAT_FRACTION, FLOAT_BIAS);
}

uint16_t darwin___truncdfhf2(double value) {
    uint64_t bits = BITS_AS(uint64_t, value);
    return (bits >> 48 & HALF_SIGN) | shortened(bits & INT64_MAX, DOUBLE_FRACTION, DOUBLE_BIAS);
}

// Loops that draw many kinds of instruction from a vectorising compiler.
#define KERNELS(T, name) \
    T name##_a[256], name##_b[256]; \
    void name##_scale(T x) { for (int i = 0; i < 256; i++) name##_a[i] = name##_a[i] * x + name##_b[255 - i]; } \
    void name##_select(void) { for (int i = 0; i < 256; i++) if (name##_b[i] > 3) name##_a[i] = name##_b[i] / 7; } \
    void name##_gather(int *restrict at) { for (int i = 0; i < 256; i++) name##_a[i] = name##_b[at[i]]; } \
    void name##_convert(float *restrict f) { for (int i = 0; i < 256; i++) name##_a[i] = f[i]; } \
    T name##_sum(int n) { T sum = 0; for (int i = 0; i < n; i++) sum += name##_a[i] * name##_b[i]; return sum; }

KERNELS(signed char, i8)
KERNELS(unsigned short, u16)
KERNELS(int, i32)
KERNELS(unsigned long, u64)
KERNELS(_Float16, f16)
KERNELS(float, f32)
KERNELS(double, f64)
KERNELS(long double, f80)

unsigned long bits(unsigned long x, unsigned long y) {
    return (x & (x - 1)) + (~x & y) + (x << y) + (x | (x + 1)) + (y >> 5 & 0x3ff) + __builtin_clzl(x) +
           __builtin_popcountl(y) + __builtin_bswap64(u64_a[0]) + 0x123456789abc;
}

#include "darwin.h"
#include <math.h>

struct doubles {
    double sine, cosine;
};
struct floats {
    float sine, cosine;
};

struct doubles darwin___sincos_stret(double x) {
    struct doubles both;
    sincos(x, &both.sine, &both.cosine);
    return both;
}

struct floats darwin___sincosf_stret(float x) {
    struct floats both;
    sincosf(x, &both.sine, &both.cosine);
    return both;
}

/* The argument is reduced exactly, so that whole and half numbers give exact results. */
static long double sine_of_half_turns(long double x) {
    long double reduced = remainderl(x, 2);
    if (fabsl(reduced) > 0.5L) reduced = copysignl(1, reduced) - reduced;
    return reduced == 0 ? copysignl(0, x) : sinl(M_PIl * reduced);
}

static long double cosine_of_half_turns(long double x) { return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2)))); }

double darwin___sinpi(double x) { return sine_of_half_turns(x); }
double darwin___cospi(double x) { return cosine_of_half_turns(x); }
double darwin___tanpi(double x) { return sine_of_half_turns(x) / cosine_of_half_turns(x); }
float darwin___sinpif(float x) { return sine_of_half_turns(x); }
float darwin___cospif(float x) { return cosine_of_half_turns(x); }
float darwin___tanpif(float x) { return darwin___tanpi(x); }
struct doubles darwin___sincospi_stret(double x) { return (struct doubles){darwin___sinpi(x), darwin___cospi(x)}; }
struct floats darwin___sincospif_stret(float x) { return (struct floats){darwin___sinpif(x), darwin___cospif(x)}; }

#define CLASSIFIERS(suffix, type)                                                                                      \
    int darwin___fpclassify##suffix(type x) { return __builtin_fpclassify(1, 2, 4, 5, 3, x); }                         \
    int darwin___isnormal##suffix(type x) { return isnormal(x); }                                                      \
    int darwin___isfinite##suffix(type x) { return isfinite(x); }                                                      \
    int darwin___isinf##suffix(type x) { return isinf(x) != 0; }                                                       \
    int darwin___isnan##suffix(type x) { return isnan(x) != 0; }                                                       \
    int darwin___signbit##suffix(type x) { return signbit(x) != 0; }

CLASSIFIERS(f, float)
CLASSIFIERS(d, double)
CLASSIFIERS(l, long double)

int darwin___math_errhandling(void) { return MATH_ERREXCEPT; }

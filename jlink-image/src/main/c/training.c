/* Linked and run while the image is built, to learn which classes a typical `tenon run` loads. The server warms up with it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local double root;

/* Large programs have these. */
__attribute__((weak)) void optional(void);
__attribute__((common)) int common;

static void report(void) { fprintf(stdout, "%f\n", root); }

__attribute__((constructor)) static void start(void) { atexit(report); }

/* Each of these is a member of libgcc.a, and together they make a search that is worth a second core. */
static double use_an_archive(int n) {
    volatile __int128 wide = n;
    volatile unsigned __int128 positive = n;
    volatile double real = n;
    return (double)(wide / wide + wide % wide) + (double)(positive / positive + positive % positive) + (float)wide +
           (float)positive + (int)(__int128)real + (int)(unsigned __int128)real + __builtin_powi(real, n);
}

int main(int argc, char **argv) {
    if (optional) optional();
    root = cbrt(use_an_archive(argc + common));
    return puts(argv[0]) < 0;
}

/* Linked and run while the image is built, to learn which classes a typical `tenon run` loads. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local double root;

static void report(void) { fprintf(stdout, "%f\n", root); }

__attribute__((constructor)) static void start(void) { atexit(report); }

int main(int argc, char **argv) {
    root = cbrt(argc);
    return puts(argv[0]) < 0;
}

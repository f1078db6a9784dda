/* Linked and run while the image is built, to learn which classes a typical `tenon run` loads. */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local double root;

static void report(void) { fprintf(stdout, "%f\n", root); }

__attribute__((constructor)) static void start(void) { atexit(report); }

int main(int argc, char **argv) {
    root = cbrt(argc);
    if (argc > 1) {
        /* The JVM writes down what it has learned only as it halts, which a program's exit does not make it do. */
        void (*halt)(int) = (void (*)(int))dlsym(dlopen("libjvm.so", RTLD_NOW | RTLD_NOLOAD), "JVM_Halt");
        halt(0);
    }
    return puts(argv[0]) < 0;
}

// The least that a real kernel has: code, a constant, a variable, unwind data and a call into the C library.
#include <stdlib.h>

static int calls;

// Returns 42 more than its argument, the first time. The digits of the name are patched to make further units.
int unit_00000000(int argument) {
    return argument + (int)strtol("41", NULL, 10) + ++calls;
}

/* Names that compilers refer to, and that have nothing to do here. */
#include "win64.h"

const int VARIABLE(_fltused) = 0x9875;

/* Every module's thread-locals are in one block. */
const uint32_t VARIABLE(_tls_index) = 0;

/* Referred to so that a native link has thread-local storage at all. */
const struct {
    uint64_t fields[5];
} VARIABLE(_tls_used) = {0};
ADAPT(void, __dyn_tls_init, void) {}

/* MinGW's main begins by having the constructors run, which they have by then. */
ADAPT(void, __main, void) {}

/* The level of MSVC's vectorized code paths: SSE2. */
const int VARIABLE(__isa_available) = 1;

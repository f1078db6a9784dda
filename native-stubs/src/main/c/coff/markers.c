/* Names that compilers refer to, and that have nothing to do here. */
#include "coff.h"

const int STATIC_VARIABLE(_fltused) = 0x9875;

/* Every module's thread-locals are in one block. */
const uint32_t OWN_VARIABLE(_tls_index) = 0;

/* Referred to so that a native link has thread-local storage at all. */
const struct {
    uint64_t fields[5];
} OWN_VARIABLE(_tls_used) = {0};
OWN(void, __dyn_tls_init, void) {}

/* MinGW's main begins by having the constructors run, which they have by then. */
OWN(void, __main, void) {}

/* Tells libstdc++ that there may be threads, and libgcc that slots may have destructors. */
const int STATIC_VARIABLE(_CRT_MT) = 2;

#ifdef _WIN32
/* The level of MSVC's vectorized code paths: SSE2. */
const int STATIC_VARIABLE(__isa_available) = 1;

/* A native program's own _matherr only prints. */
STATIC(void, __mingw_raise_matherr, void) {}
#endif

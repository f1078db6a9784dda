/* What MinGW's code does once: local statics, and the like. */
#include "coff/coff.h"

/* MinGW's code looks only at the guard's first byte, so the state is its second half. */
ADAPT(int, __cxa_guard_acquire, int32_t *guard) { return begin_once(guard + 1); }
ADAPT(void, __cxa_guard_abort, int32_t *guard) { finish_once(guard + 1, 0); }

ADAPT(void, __cxa_guard_release, int32_t *guard) {
    __atomic_store_n(guard, 1, __ATOMIC_RELEASE);
    finish_once(guard + 1, 1);
}

ADAPT(int, pthread_once, int32_t *state, WIN64 void (*function)(void)) {
    if (__atomic_load_n(state, __ATOMIC_ACQUIRE) != 1 && begin_once(state)) function(), finish_once(state, 1);
    return 0;
}

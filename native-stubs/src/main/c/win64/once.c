/* What is done once: MinGW's local statics, and what POSIX and kernel32 have for it. */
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

/* An INIT_ONCE is a word: the state in its first half, or, once it is done, the context and DONE. A context's two low bits are clear. */
enum { DONE = 2, INIT_ONCE_CHECK_ONLY = 1, INIT_ONCE_INIT_FAILED = 4, ERROR_GEN_FAILURE = 31 };

static bool is_done(const int32_t *state) { return (__atomic_load_n(state, __ATOMIC_ACQUIRE) & 3) == DONE; }

ADAPT(void, InitOnceInitialize, uint64_t *word) { *word = 0; }

ADAPT(int, InitOnceBeginInitialize, int32_t *state, uint32_t flags, int *pending, uintptr_t *context) {
    if (flags & ~INIT_ONCE_CHECK_ONLY) return fail_with(ERROR_INVALID_PARAMETER);
    if (flags && !is_done(state)) return fail_with(ERROR_GEN_FAILURE);
    *pending = !is_done(state) && begin_once(state);
    if (!*pending && context) *context = (uintptr_t)state[1] << 32 | (uint32_t)(state[0] - DONE);
    return true;
}

ADAPT(int, InitOnceComplete, int32_t *state, uint32_t flags, uintptr_t context) {
    if (flags & ~INIT_ONCE_INIT_FAILED || context & 3 || (flags && context)) return fail_with(ERROR_INVALID_PARAMETER);
    state[1] = context >> 32;
    return finish_once(state, flags ? 0 : context | DONE), true;
}

ADAPT(int, InitOnceExecuteOnce, int32_t *state, WIN64 int (*function)(void *, void *, uintptr_t *), void *argument, uintptr_t *context) {
    int pending;
    win64_InitOnceBeginInitialize(state, 0, &pending, context);
    if (!pending) return true;
    if (function(state, argument, context)) return win64_InitOnceComplete(state, 0, context ? *context : 0);
    return win64_InitOnceComplete(state, INIT_ONCE_INIT_FAILED, 0), false;
}

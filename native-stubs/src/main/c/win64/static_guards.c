/* Has one thread run what is to be run once, while the others wait: local statics in both C++ ABIs, and the like. */
#include "thread.h"
#include <pthread.h>

enum { UNTOUCHED = 0, UNDER_WAY = -1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int32_t epoch = INT32_MIN;

/* Says whether the caller is the one, and must then call finish. */
static bool begin(int32_t *state) {
    pthread_mutex_lock(&lock);
    while (*state == UNDER_WAY) pthread_cond_wait(&changed, &lock);
    bool first = *state == UNTOUCHED;
    if (first) *state = UNDER_WAY;
    pthread_mutex_unlock(&lock);
    return first;
}

static void finish(int32_t *state, int32_t result) {
    pthread_mutex_lock(&lock);
    __atomic_store_n(state, result, __ATOMIC_RELEASE);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

/* MSVC's code comes here if the state is greater than its thread's epoch, and goes on if it is then UNDER_WAY. */
ADAPT(void, _Init_thread_header, int32_t *state) {
    if (!begin(state)) *thread_epoch() = __atomic_load_n(&epoch, __ATOMIC_ACQUIRE);
}

ADAPT(void, _Init_thread_footer, int32_t *state) {
    int32_t now = __atomic_add_fetch(&epoch, 1, __ATOMIC_ACQ_REL);
    finish(state, now);
    *thread_epoch() = now;
}

ADAPT(void, _Init_thread_abort, int32_t *state) { finish(state, UNTOUCHED); }

/* MinGW's code looks only at the guard's first byte, so the state is its second half. */
ADAPT(int, __cxa_guard_acquire, int32_t *guard) { return begin(guard + 1); }
ADAPT(void, __cxa_guard_abort, int32_t *guard) { finish(guard + 1, UNTOUCHED); }

ADAPT(void, __cxa_guard_release, int32_t *guard) {
    __atomic_store_n(guard, 1, __ATOMIC_RELEASE);
    finish(guard + 1, 1);
}

ADAPT(int, pthread_once, int32_t *state, WIN64 void (*function)(void)) {
    if (__atomic_load_n(state, __ATOMIC_ACQUIRE) != 1 && begin(state)) function(), finish(state, 1);
    return 0;
}

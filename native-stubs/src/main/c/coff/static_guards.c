/* Has one thread run what is to be run once, while the others wait; and MSVC's local statics, which are made so. */
#include "lock.h"
#include "thread.h"

enum { UNTOUCHED = 0, UNDER_WAY = -1 };

static lock_t lock;
static condition_t changed;
static int32_t epoch = INT32_MIN;

bool begin_once(int32_t *state) {
    acquire(&lock);
    while (*state == UNDER_WAY) await(&changed, &lock);
    bool first = *state == UNTOUCHED;
    if (first) *state = UNDER_WAY;
    release(&lock);
    return first;
}

void finish_once(int32_t *state, int32_t result) {
    acquire(&lock);
    __atomic_store_n(state, result, __ATOMIC_RELEASE);
    wake_all(&changed);
    release(&lock);
}

/* MSVC's code comes here if the state is greater than its thread's epoch, and goes on if it is then UNDER_WAY. */
OWN(void, _Init_thread_header, int32_t *state) {
    if (!begin_once(state)) *thread_epoch() = __atomic_load_n(&epoch, __ATOMIC_ACQUIRE);
}

OWN(void, _Init_thread_footer, int32_t *state) {
    int32_t now = __atomic_add_fetch(&epoch, 1, __ATOMIC_ACQ_REL);
    finish_once(state, now);
    *thread_epoch() = now;
}

OWN(void, _Init_thread_abort, int32_t *state) { finish_once(state, UNTOUCHED); }

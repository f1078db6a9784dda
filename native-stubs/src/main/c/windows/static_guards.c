/* Has one thread construct a local static of MSVC's, while the others wait. */
#include "support.h"

enum { UNTOUCHED = 0, UNDER_WAY = -1 };

static SRWLOCK lock;
static CONDITION_VARIABLE changed;
static int32_t epoch = INT32_MIN;

/* Code comes here if the state is greater than its thread's epoch, and goes on if it is then UNDER_WAY. */
OWN(void, _Init_thread_header, int32_t *state) {
    int32_t *seen = thread_epoch();
    AcquireSRWLockExclusive(&lock);
    while (*state == UNDER_WAY) SleepConditionVariableSRW(&changed, &lock, INFINITE, 0);
    if (*state == UNTOUCHED) *state = UNDER_WAY;
    else *seen = epoch;
    ReleaseSRWLockExclusive(&lock);
}

OWN(void, _Init_thread_footer, int32_t *state) {
    int32_t *seen = thread_epoch();
    AcquireSRWLockExclusive(&lock);
    *state = *seen = ++epoch;
    ReleaseSRWLockExclusive(&lock);
    WakeAllConditionVariable(&changed);
}

OWN(void, _Init_thread_abort, int32_t *state) {
    AcquireSRWLockExclusive(&lock);
    *state = UNTOUCHED;
    ReleaseSRWLockExclusive(&lock);
    WakeAllConditionVariable(&changed);
}

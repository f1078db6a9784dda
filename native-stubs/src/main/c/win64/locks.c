/* kernel32's locks, and the condition variables of both kernel32 and MinGW. The small ones are futexes. */
#include "win64.h"
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { WRITER = -1, SHARED_MODE = 1 };

struct slim_lock {
    int32_t holders;
    uint32_t waiters;
};

_Static_assert(sizeof(pthread_mutex_t) <= 40, "a CRITICAL_SECTION has 40 bytes");

/* Says whether it returned in time. */
static bool sleep_while(void *word, int32_t value, int operation, const struct timespec *limit) {
    int before = errno;
    bool late = syscall(SYS_futex, word, operation | FUTEX_PRIVATE_FLAG, value, limit, NULL, FUTEX_BITSET_MATCH_ANY) != 0 &&
                (errno == ETIMEDOUT || errno == EINVAL);
    return errno = before, !late;
}

static void wake(void *word, int count) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count); }

ADAPT(int, InitializeCriticalSection, pthread_mutex_t *section) {
    return *section = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, true;
}
ALSO(InitializeCriticalSectionAndSpinCount, InitializeCriticalSection);
ALSO(InitializeCriticalSectionEx, InitializeCriticalSection);
ADAPT(void, DeleteCriticalSection, pthread_mutex_t *section) { pthread_mutex_destroy(section); }
ADAPT(void, EnterCriticalSection, pthread_mutex_t *section) { pthread_mutex_lock(section); }
ADAPT(int, TryEnterCriticalSection, pthread_mutex_t *section) { return pthread_mutex_trylock(section) == 0; }
ADAPT(void, LeaveCriticalSection, pthread_mutex_t *section) { pthread_mutex_unlock(section); }

static bool acquire(struct slim_lock *lock, bool shared, bool patient) {
    for (int32_t seen = __atomic_load_n(&lock->holders, __ATOMIC_RELAXED);;) {
        if (shared ? seen != WRITER : seen == 0) {
            if (__atomic_compare_exchange_n(&lock->holders, &seen, shared ? seen + 1 : WRITER, false, __ATOMIC_SEQ_CST,
                                            __ATOMIC_RELAXED))
                return true;
        } else if (patient) {
            __atomic_add_fetch(&lock->waiters, 1, __ATOMIC_SEQ_CST);
            sleep_while(&lock->holders, seen, FUTEX_WAIT, NULL);
            __atomic_sub_fetch(&lock->waiters, 1, __ATOMIC_SEQ_CST);
            seen = __atomic_load_n(&lock->holders, __ATOMIC_RELAXED);
        } else {
            return false;
        }
    }
}

static void release(struct slim_lock *lock, bool shared) {
    if (__atomic_sub_fetch(&lock->holders, shared ? 1 : WRITER, __ATOMIC_SEQ_CST) == 0 &&
        __atomic_load_n(&lock->waiters, __ATOMIC_SEQ_CST))
        wake(&lock->holders, INT_MAX);
}

ADAPT(void, InitializeSRWLock, uint64_t *lock) { *lock = 0; }
ADAPT(void, AcquireSRWLockExclusive, struct slim_lock *lock) { acquire(lock, false, true); }
ADAPT(void, AcquireSRWLockShared, struct slim_lock *lock) { acquire(lock, true, true); }
ADAPT(int, TryAcquireSRWLockExclusive, struct slim_lock *lock) { return acquire(lock, false, false); }
ADAPT(int, TryAcquireSRWLockShared, struct slim_lock *lock) { return acquire(lock, true, false); }
ADAPT(void, ReleaseSRWLockExclusive, struct slim_lock *lock) { release(lock, false); }
ADAPT(void, ReleaseSRWLockShared, struct slim_lock *lock) { release(lock, true); }

/* A condition variable counts its signals, from whatever value it is given. */
static int notify(int32_t *signals, int count) {
    __atomic_add_fetch(signals, 1, __ATOMIC_SEQ_CST);
    return wake(signals, count), 0;
}

static bool sleep_for(int32_t *signals, int32_t seen, uint32_t milliseconds) {
    struct timespec span = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    return sleep_while(signals, seen, FUTEX_WAIT, milliseconds == UINT32_MAX ? NULL : &span) ||
           (win64_SetLastError(ERROR_TIMEOUT), false);
}

ADAPT(int, pthread_cond_init, uint64_t *condition) { return *condition = 0; }
ALSO(InitializeConditionVariable, pthread_cond_init);
ADAPT(int, pthread_cond_destroy, UNUSED void *condition) { return 0; }
ADAPT(int, pthread_cond_signal, int32_t *condition) { return notify(condition, 1); }
ALSO(WakeConditionVariable, pthread_cond_signal);
ADAPT(int, pthread_cond_broadcast, int32_t *condition) { return notify(condition, INT_MAX); }
ALSO(WakeAllConditionVariable, pthread_cond_broadcast);

ADAPT(int, SleepConditionVariableCS, int32_t *condition, pthread_mutex_t *section, uint32_t milliseconds) {
    int32_t seen = __atomic_load_n(condition, __ATOMIC_SEQ_CST);
    pthread_mutex_unlock(section);
    bool in_time = sleep_for(condition, seen, milliseconds);
    return pthread_mutex_lock(section), in_time;
}

ADAPT(int, SleepConditionVariableSRW, int32_t *condition, struct slim_lock *lock, uint32_t milliseconds, uint32_t flags) {
    int32_t seen = __atomic_load_n(condition, __ATOMIC_SEQ_CST);
    release(lock, flags & SHARED_MODE);
    bool in_time = sleep_for(condition, seen, milliseconds);
    return acquire(lock, flags & SHARED_MODE, true), in_time;
}

/* MinGW's mutex is a word: a pointer, or at first -1, -2 or -3 for a normal, a checking or a recursive one. */
static pthread_mutex_t *mutex_of(intptr_t *word) {
    intptr_t seen = __atomic_load_n(word, __ATOMIC_ACQUIRE);
    if (seen > 0) return (pthread_mutex_t *)seen;
    pthread_mutex_t *made = malloc(sizeof *made);
    if (!made) give_up("no memory for a mutex");
    *made = seen == -3   ? (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP
            : seen == -2 ? (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP
                         : (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (__atomic_compare_exchange_n(word, &seen, (intptr_t)made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) return made;
    return free(made), (pthread_mutex_t *)seen;
}

ADAPT(int, pthread_mutexattr_init, uint32_t *type) { return *type = 0; }
ALSO(pthread_mutexattr_destroy, pthread_mutexattr_init);
ADAPT(int, pthread_mutexattr_settype, uint32_t *type, uint32_t chosen) { return chosen > 2 ? EINVAL : (*type = chosen, 0); }
ADAPT(int, pthread_mutex_init, intptr_t *word, const uint32_t *type) { return *word = -1 - (intptr_t)(type ? *type : 0), 0; }
ADAPT(int, pthread_mutex_destroy, intptr_t *word) { return free(*word > 0 ? (void *)*word : NULL), *word = 0; }
ADAPT(int, pthread_mutex_lock, intptr_t *word) { return pthread_mutex_lock(mutex_of(word)) ? WIN_EDEADLK : 0; }
ADAPT(int, pthread_mutex_trylock, intptr_t *word) { return pthread_mutex_trylock(mutex_of(word)); }
ADAPT(int, pthread_mutex_unlock, intptr_t *word) { return pthread_mutex_unlock(mutex_of(word)); }

ADAPT(int, pthread_cond_timedwait, int32_t *condition, intptr_t *word, const struct win_timespec *until) {
    int32_t seen = __atomic_load_n(condition, __ATOMIC_SEQ_CST);
    if (win64_pthread_mutex_unlock(word) != 0) return EPERM;
    struct timespec end = {until ? until->seconds : 0, until ? until->nanoseconds : 0};
    bool in_time = sleep_while(condition, seen, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, until ? &end : NULL);
    return win64_pthread_mutex_lock(word), in_time ? 0 : WIN_ETIMEDOUT;
}

ADAPT(int, pthread_cond_wait, int32_t *condition, intptr_t *word) { return win64_pthread_cond_timedwait(condition, word, NULL); }

/* MinGW's is all ones at first, which no slim lock ever is. */
static struct slim_lock *slim(int64_t *word) {
    __atomic_compare_exchange_n(word, &(int64_t){-1}, 0, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
    return (struct slim_lock *)word;
}

ALSO(pthread_rwlock_init, pthread_cond_init);
ALSO(pthread_rwlock_destroy, pthread_cond_destroy);
ADAPT(int, pthread_rwlock_rdlock, int64_t *lock) { return acquire(slim(lock), true, true), 0; }
ADAPT(int, pthread_rwlock_wrlock, int64_t *lock) { return acquire(slim(lock), false, true), 0; }
ADAPT(int, pthread_rwlock_tryrdlock, int64_t *lock) { return acquire(slim(lock), true, false) ? 0 : EBUSY; }
ADAPT(int, pthread_rwlock_trywrlock, int64_t *lock) { return acquire(slim(lock), false, false) ? 0 : EBUSY; }
ADAPT(int, pthread_rwlock_unlock, struct slim_lock *lock) { return release(lock, lock->holders != WRITER), 0; }

/* A lock, and a condition to wait for under it, on any system. Both begin as zeros. */
#ifndef TENON_LOCK_H
#define TENON_LOCK_H

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef SRWLOCK lock_t;
typedef CONDITION_VARIABLE condition_t;

static inline void acquire(lock_t *lock) { AcquireSRWLockExclusive(lock); }
static inline void release(lock_t *lock) { ReleaseSRWLockExclusive(lock); }
static inline void await(condition_t *condition, lock_t *lock) { SleepConditionVariableSRW(condition, lock, INFINITE, 0); }
static inline void wake_all(condition_t *condition) { WakeAllConditionVariable(condition); }
#else
#include <pthread.h>

typedef pthread_mutex_t lock_t;
typedef pthread_cond_t condition_t;

static inline void acquire(lock_t *lock) { pthread_mutex_lock(lock); }
static inline void release(lock_t *lock) { pthread_mutex_unlock(lock); }
static inline void await(condition_t *condition, lock_t *lock) { pthread_cond_wait(condition, lock); }
static inline void wake_all(condition_t *condition) { pthread_cond_broadcast(condition); }
#endif

#endif

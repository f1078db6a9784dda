/* Counts the destructors of thread-locals that have yet to run, so that their unit's memory stays until they have. */
#include "unit.h"

int real_thread_atexit(void *, void *, void *) REAL(__cxa_thread_atexit_impl);

/* The same count for the whole session, for HelperSetup.java. As in a unit, zeros are a semaphore at 0. */
static long pending;
static sem_t done;

long __tenon_threads_pending(void) { return __atomic_load_n(&pending, __ATOMIC_SEQ_CST); }

long __tenon_await_threads(void) {
    while (__tenon_threads_pending())
        if (sem_wait(&done) == 0) __atomic_sub_fetch(&pending, 1, __ATOMIC_SEQ_CST);
    return 0;
}

int __tenon_thread_atexit(void *destructor, void *object, void *handle, struct unit *caller) {
    struct unit *unit = owner_of(handle, caller);
    __atomic_add_fetch(&unit->thread_destructors, 1, __ATOMIC_SEQ_CST);
    /* This runs after the destructor. It is the C library's, so no linked code is running once the count is in. */
    real_thread_atexit(sem_post, &unit->thread_destructors_done, unit);
    __atomic_add_fetch(&pending, 1, __ATOMIC_SEQ_CST);
    real_thread_atexit(sem_post, &done, unit);
    return real_thread_atexit(destructor, object, unit);
}

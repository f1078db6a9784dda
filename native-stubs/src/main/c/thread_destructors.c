/* Counts the destructors of thread-locals that have yet to run, so that their unit's memory stays until they have. */
#include "unit.h"

int real_thread_atexit(void *, void *, void *) REAL(__cxa_thread_atexit_impl);

int __tenon_thread_atexit(void *destructor, void *object, void *handle, struct unit *caller) {
    struct unit *unit = owner_of(handle, caller);
    __atomic_add_fetch(&unit->thread_destructors, 1, __ATOMIC_SEQ_CST);
    /* This runs after the destructor. It is the C library's, so no linked code is running once the count is in. */
    real_thread_atexit(sem_post, &unit->thread_destructors_done, unit);
    return real_thread_atexit(destructor, object, unit);
}

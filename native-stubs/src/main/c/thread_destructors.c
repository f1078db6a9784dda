/* Hands the destructors of a unit's thread-locals to the thread registry, so that its memory stays until they have run. */
#include "thread_registry.h"

const char __tenon_session_mark;

/* These two are for HelperSetup.java, and are about all of the session's units. */
long __tenon_threads_pending(void) { return thread_use(&__tenon_session_mark, &__tenon_session_mark + 1, 0); }

long __tenon_await_threads(void) {
    retire_and_wait(&__tenon_session_mark, &__tenon_session_mark + 1);
    return 0;
}

int __tenon_thread_atexit(void *destructor, void *object, void *handle, struct unit *caller) {
    struct unit *unit = owner_of(handle, caller);
    unit->known_to_registry = 1;
    return add_destructor(destructor, object, unit, &__tenon_session_mark);
}

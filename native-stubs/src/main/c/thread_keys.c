/* A unit's thread-specific keys, which go with it. One that outlived its destructor's code would crash an ending thread. */
#include "thread_registry.h"
#include <threads.h>

/* Deletes the keys of all of the session's units, for HelperSetup.java. */
long __tenon_forget_keys(void) {
    forget(&__tenon_session_mark, &__tenon_session_mark + 1);
    return 0;
}

int __tenon_key_create(pthread_key_t *key, void (*destructor)(void *), UNUSED_3, struct unit *caller) {
    caller->known_to_registry = 1;
    return add_key(key, destructor, caller, &__tenon_session_mark);
}

int __tenon_tss_create(tss_t *key, tss_dtor_t destructor, void *unused, struct unit *caller) {
    return __tenon_key_create(key, destructor, unused, caller) ? thrd_error : thrd_success;
}

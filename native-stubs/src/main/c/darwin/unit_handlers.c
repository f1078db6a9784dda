/* What a unit registers for the end of a thread, which must not outlive the unit's code. */
#include "unit.h"
#include "darwin.h"
#include <pthread.h>

int __tenon_thread_atexit(void *destructor, void *object, void *handle, struct unit *caller);
int __tenon_key_create(pthread_key_t *key, void (*destructor)(void *), void *unused, struct unit *caller);

void darwin_unit_tlv_atexit(void *destructor, void *object, UNUSED_3, struct unit *caller) {
    __tenon_thread_atexit(destructor, object, NULL, caller);
}

int darwin_unit_key_create(unsigned long *key, void (*destructor)(void *), UNUSED_3, struct unit *caller) {
    pthread_key_t host;
    int error = __tenon_key_create(&host, destructor, NULL, caller);
    if (!error) *key = host;
    return error_to_darwin(error);
}

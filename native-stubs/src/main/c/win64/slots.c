/* Values that each thread has for itself by number: kernel32's, POSIX's, and the emulated thread-locals of MinGW's gcc. */
#include "exits.h"
#include "coff/thread.h"
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { DESTRUCTOR_ROUNDS = 4 };
#define NO_SLOT UINT32_MAX

struct key {
    win64_function destructor;
    bool holds_variable;
};

/* gcc's description of a thread-local. */
struct variable {
    size_t size, alignment;
    uintptr_t slot_plus_one;
    const void *initial;
};

/* Recursive, since it is held while a destructor runs, so that its unit cannot go meanwhile. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
/* A number is never used again, so no thread can have an old value for it. */
static struct key *keys;
static uint32_t key_count;

static uint32_t new_key(struct key key) {
    pthread_mutex_lock(&lock);
    struct key *more = realloc(keys, (key_count + 1) * sizeof *keys);
    uint32_t slot = more ? (keys = more, keys[key_count] = key, key_count++) : NO_SLOT;
    pthread_mutex_unlock(&lock);
    return slot;
}

static void forget_key(void *slot) {
    pthread_mutex_lock(&lock);
    if ((uintptr_t)slot < key_count) keys[(uintptr_t)slot].destructor = NULL;
    pthread_mutex_unlock(&lock);
}

static void empty_slots(struct thread *thread) {
    pthread_mutex_lock(&lock);
    for (int round = 0; round < DESTRUCTOR_ROUNDS; round++)
        for (size_t slot = 0; slot < thread->slot_count; slot++) {
            void *value = thread->slots[slot];
            if (value && keys[slot].destructor) thread->slots[slot] = NULL, keys[slot].destructor(value);
        }
    for (size_t slot = 0; slot < thread->slot_count; slot++)
        if (thread->slots[slot] && keys[slot].holds_variable) free(thread->slots[slot]);
    pthread_mutex_unlock(&lock);
    free(thread->slots);
}

static void *get(uint32_t slot) {
    struct thread *thread = this_thread();
    return slot < thread->slot_count ? thread->slots[slot] : NULL;
}

static bool set(uint32_t slot, void *value) {
    struct thread *thread = this_thread();
    if (slot >= __atomic_load_n(&key_count, __ATOMIC_ACQUIRE)) return false;
    if (slot >= thread->slot_count) {
        size_t count = 2 * (size_t)slot + 8;
        void **more = realloc(thread->slots, count * sizeof *more);
        if (!more) return false;
        memset(more + thread->slot_count, 0, (count - thread->slot_count) * sizeof *more);
        thread->slots = more, thread->slot_count = count, thread->empty_slots = empty_slots;
    }
    return thread->slots[slot] = value, true;
}

ADAPT(uint32_t, TlsAlloc, void) { return new_key((struct key){0}); }
ADAPT(int, TlsFree, uint32_t slot) { return slot < key_count; }
ADAPT(void *, TlsGetValue, uint32_t slot) { return win64_SetLastError(0), get(slot); }
ADAPT(int, TlsSetValue, uint32_t slot, void *value) { return set(slot, value); }

ADAPT(int, pthread_key_create, uint32_t *key, win64_function destructor, UNUSED_3, struct unit *caller) {
    if ((*key = new_key((struct key){.destructor = destructor})) == NO_SLOT) return ENOMEM;
    return caller && destructor ? when_unit_goes(forget_key, (void *)(uintptr_t)*key, caller) : 0;
}

ADAPT(int, pthread_key_delete, uint32_t key) { return forget_key((void *)(uintptr_t)key), 0; }
ADAPT(void *, pthread_getspecific, uint32_t key) { return get(key); }
ADAPT(int, pthread_setspecific, uint32_t key, void *value) { return set(key, value) ? 0 : EINVAL; }

ADAPT(void *, __emutls_get_address, struct variable *variable) {
    if (!__atomic_load_n(&variable->slot_plus_one, __ATOMIC_ACQUIRE)) {
        uintptr_t none = 0, slot = new_key((struct key){.holds_variable = true});
        __atomic_compare_exchange_n(&variable->slot_plus_one, &none, slot + 1, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    }
    void *value = get(variable->slot_plus_one - 1);
    if (value) return value;
    value = memalign(variable->alignment, variable->size);
    if (!value || !set(variable->slot_plus_one - 1, value)) give_up("no memory for thread-locals");
    return variable->initial ? memcpy(value, variable->initial, variable->size) : memset(value, 0, variable->size);
}

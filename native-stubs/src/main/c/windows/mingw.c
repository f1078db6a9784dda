/* What MinGW's libraries expect of its start-up code. */
#include "coff/thread.h"
#include "lock.h"

/* A slot that has a destructor. */
struct key {
    struct key *next;
    DWORD slot;
    void (*destroy)(void *);
};

static lock_t lock;
static struct key *keys;

static void on_thread(void *image, uint32_t reason, UNUSED void *reserved) {
    const struct key *key = image;
    void (*destroy)(void *) = __atomic_load_n(&key->destroy, __ATOMIC_ACQUIRE);
    void *value = destroy && reason == THREAD_DETACH ? TlsGetValue(key->slot) : NULL;
    if (value) TlsSetValue(key->slot, NULL), destroy(value);
}

static void forget_key(void *leaving) {
    acquire(&lock);
    struct key **link = &keys;
    while (*link != leaving) link = &(*link)->next;
    *link = (*link)->next;
    release(&lock);
    if (!is_exiting) free(leaving); /* Otherwise its hook may still be running. */
}

int __tenon_key_destructor(DWORD slot, void (*destroy)(void *), UNUSED_3, struct unit *caller) {
    static const thread_callback callbacks[] = {on_thread};
    if (!destroy) return 0;
    struct key *key = allocate(sizeof *key);
    acquire(&lock);
    *key = (struct key){keys, slot, destroy};
    keys = key;
    release(&lock);
    when_unit_goes(forget_key, key, caller);
    win64_add_hook(callbacks, callbacks + 1, key, LATE_CALLBACKS, caller);
    return 0;
}

STATIC(int, __mingwthr_remove_key_dtor, DWORD slot) {
    acquire(&lock);
    for (struct key *key = keys; key; key = key->next)
        if (key->slot == slot) __atomic_store_n(&key->destroy, NULL, __ATOMIC_RELEASE);
    release(&lock);
    return 0;
}

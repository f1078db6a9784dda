/* os_unfair_lock and dispatch_once, each of which is a word that starts as zero. */
#include "darwin.h"
#include <linux/futex.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FREE, HELD, CONTENDED };

static void futex(int32_t *word, int operation, int value) {
    int before = errno;
    syscall(SYS_futex, word, operation, value, NULL);
    errno = before;
}

bool darwin_os_unfair_lock_trylock(int32_t *lock) {
    return __atomic_compare_exchange_n(lock, &(int32_t){FREE}, HELD, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

void darwin_os_unfair_lock_lock(int32_t *lock) {
    if (darwin_os_unfair_lock_trylock(lock)) return;
    while (__atomic_exchange_n(lock, CONTENDED, __ATOMIC_ACQUIRE) != FREE) futex(lock, FUTEX_WAIT_PRIVATE, CONTENDED);
}

void darwin_os_unfair_lock_unlock(int32_t *lock) {
    if (__atomic_exchange_n(lock, FREE, __ATOMIC_RELEASE) == CONTENDED) futex(lock, FUTEX_WAKE_PRIVATE, 1);
}

/* The header's inline test looks for all ones. Until then the word's first half says whether a thread is at work. */
void darwin_dispatch_once_f(int64_t *once, void *argument, void (*function)(void *)) {
    enum { DONE = -1 };
    int64_t seen = FREE;
    if (__atomic_compare_exchange_n(once, &seen, HELD, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
        function(argument);
        __atomic_store_n(once, DONE, __ATOMIC_RELEASE);
        futex((int32_t *)once, FUTEX_WAKE_PRIVATE, INT32_MAX);
    }
    while (__atomic_load_n(once, __ATOMIC_ACQUIRE) != DONE) futex((int32_t *)once, FUTEX_WAIT_PRIVATE, HELD);
}

struct block {
    void *class;
    int flags, reserved;
    void (*run)(void *block);
};

void darwin_dispatch_once(int64_t *once, struct block *block) { darwin_dispatch_once_f(once, block, block->run); }

/* Darwin's locks start with a signature, which a static initializer sets and glibc must not see. */
#include "darwin.h"
#include <pthread.h>
#include <stdlib.h>

enum { ERROR_CHECKING_SIGNATURE = 0x32AAABA1, RECURSIVE_SIGNATURE = 0x32AAABA2 };

struct mutex_attributes {
    long signature;
    int type;
};

struct mutex {
    long signature;
    pthread_mutex_t host;
};

struct rwlock {
    long signature;
    pthread_rwlock_t host;
};

/* glibc's would not fit, so it is allocated at the first use. */
struct condition {
    long signature;
    pthread_cond_t *host;
};

_Static_assert(sizeof(struct mutex) <= 64 && sizeof(struct rwlock) <= 200, "Darwin's types have no more room");

/* By Darwin's number. */
static const int mutex_types[] = {PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_RECURSIVE};

int darwin_pthread_mutexattr_init(struct mutex_attributes *attributes) { return attributes->type = 0; }
int darwin_pthread_mutexattr_destroy(__attribute__((unused)) void *attributes) { return 0; }

int darwin_pthread_mutexattr_settype(struct mutex_attributes *attributes, int type) {
    if ((size_t)type >= COUNT(mutex_types)) return EINVAL;
    attributes->type = type;
    return 0;
}

int darwin_pthread_mutexattr_gettype(const struct mutex_attributes *attributes, int *type) {
    *type = attributes->type;
    return 0;
}

int darwin_pthread_mutex_init(struct mutex *mutex, const struct mutex_attributes *attributes) {
    *mutex = (struct mutex){0, PTHREAD_MUTEX_INITIALIZER};
    mutex->host.__data.__kind = mutex_types[attributes ? attributes->type : 0];
    return 0;
}

/* glibc's static initializers differ from each other in the kind alone, and whoever sets it sets the same. */
static pthread_mutex_t *host_mutex(struct mutex *mutex) {
    if (mutex->signature == RECURSIVE_SIGNATURE || mutex->signature == ERROR_CHECKING_SIGNATURE) {
        int kind = mutex->signature == RECURSIVE_SIGNATURE ? PTHREAD_MUTEX_RECURSIVE : PTHREAD_MUTEX_ERRORCHECK;
        __atomic_store_n(&mutex->host.__data.__kind, kind, __ATOMIC_RELAXED);
    }
    return &mutex->host;
}

int darwin_pthread_mutex_lock(struct mutex *mutex) { return error_to_darwin(pthread_mutex_lock(host_mutex(mutex))); }
int darwin_pthread_mutex_trylock(struct mutex *mutex) {
    return error_to_darwin(pthread_mutex_trylock(host_mutex(mutex)));
}
int darwin_pthread_mutex_unlock(struct mutex *mutex) { return pthread_mutex_unlock(host_mutex(mutex)); }
int darwin_pthread_mutex_destroy(struct mutex *mutex) { return pthread_mutex_destroy(&mutex->host); }

/* No function that sets an attribute of these two kinds is adapted, so there is nothing to read in one. */
ALSO(pthread_condattr_init, pthread_mutexattr_destroy);
ALSO(pthread_condattr_destroy, pthread_mutexattr_destroy);
ALSO(pthread_rwlockattr_init, pthread_mutexattr_destroy);
ALSO(pthread_rwlockattr_destroy, pthread_mutexattr_destroy);

int darwin_pthread_rwlock_init(struct rwlock *lock) { return pthread_rwlock_init(&lock->host, NULL); }
int darwin_pthread_rwlock_destroy(struct rwlock *lock) { return pthread_rwlock_destroy(&lock->host); }
int darwin_pthread_rwlock_rdlock(struct rwlock *lock) { return error_to_darwin(pthread_rwlock_rdlock(&lock->host)); }
int darwin_pthread_rwlock_wrlock(struct rwlock *lock) { return error_to_darwin(pthread_rwlock_wrlock(&lock->host)); }
int darwin_pthread_rwlock_tryrdlock(struct rwlock *lock) {
    return error_to_darwin(pthread_rwlock_tryrdlock(&lock->host));
}
int darwin_pthread_rwlock_trywrlock(struct rwlock *lock) { return pthread_rwlock_trywrlock(&lock->host); }
int darwin_pthread_rwlock_unlock(struct rwlock *lock) { return pthread_rwlock_unlock(&lock->host); }

static pthread_cond_t *host_condition(struct condition *condition) {
    pthread_cond_t *known = __atomic_load_n(&condition->host, __ATOMIC_ACQUIRE);
    if (known) return known;
    pthread_cond_t *fresh = malloc(sizeof *fresh);
    if (!fresh) abort();
    pthread_cond_init(fresh, NULL);
    if (__atomic_compare_exchange_n(&condition->host, &known, fresh, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return fresh;
    free(fresh);
    return known;
}

int darwin_pthread_cond_init(struct condition *condition) {
    condition->host = NULL;
    return 0;
}

int darwin_pthread_cond_destroy(struct condition *condition) {
    int error = condition->host ? pthread_cond_destroy(condition->host) : 0;
    free(condition->host);
    condition->host = NULL;
    return error;
}

int darwin_pthread_cond_signal(struct condition *condition) { return pthread_cond_signal(host_condition(condition)); }
int darwin_pthread_cond_broadcast(struct condition *condition) {
    return pthread_cond_broadcast(host_condition(condition));
}

int darwin_pthread_cond_wait(struct condition *condition, struct mutex *mutex) {
    return pthread_cond_wait(host_condition(condition), &mutex->host);
}

int darwin_pthread_cond_timedwait(struct condition *condition, struct mutex *mutex, const struct timespec *deadline) {
    return error_to_darwin(pthread_cond_timedwait(host_condition(condition), &mutex->host, deadline));
}

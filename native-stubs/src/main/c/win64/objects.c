/* Events, mutexes and semaphores without names, and waiting for them. */
#include "object.h"
#include <stdlib.h>
#include <time.h>

enum { WAIT_TIMEOUT = 258, WAIT_FAILED = UINT32_MAX, ERROR_NOT_OWNER = 288, ERROR_TOO_MANY_POSTS = 298 };

/* One lock for all, since a wait may be for several at once. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;

__attribute__((constructor)) static void use_steady_clock(void) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &attributes);
}

struct object *new_object(struct object initial, size_t size) {
    struct object *object = calloc(1, size);
    if (!object) return win64_SetLastError(ERROR_NOT_ENOUGH_MEMORY), NULL;
    *object = initial;
    object->references++;
    return object;
}

void release_object(struct object *object) {
    if (__atomic_sub_fetch(&object->references, 1, __ATOMIC_ACQ_REL) != 0) return;
    if (object->destroy) object->destroy(object);
    free(object);
}

static bool unlock_with(bool result) {
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return result;
}

void signal_object(struct object *object) {
    pthread_mutex_lock(&lock);
    object->count = 1;
    unlock_with(true);
}

static bool is_ready(const struct object *object) {
    return object->count > 0 || (object->kind == MUTEX && pthread_equal(object->owner, pthread_self()));
}

static void take(struct object *object) {
    if (object->kind == MUTEX) object->owner = pthread_self(), object->depth++;
    if (object->kind != MANUAL && object->kind != OPEN_FILE && object->count > 0) object->count--;
}

static uint32_t try_to_take(uint32_t count, struct object *const *objects, bool all) {
    uint32_t first = 0;
    while (first < count && is_ready(objects[first]) == all) first++;
    if (all != (first == count)) return WAIT_TIMEOUT;
    for (uint32_t i = all ? 0 : first; i < (all ? count : first + 1); i++) take(objects[i]);
    return all ? 0 : first;
}

uint32_t wait_for(uint32_t count, struct object *const *objects, bool all, uint32_t milliseconds) {
    for (uint32_t i = 0; i < count; i++)
        if (!is_object(objects[i])) return win64_SetLastError(ERROR_INVALID_HANDLE), WAIT_FAILED;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    int64_t nanoseconds = end.tv_nsec + milliseconds * 1000000LL;
    end = (struct timespec){end.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    pthread_mutex_lock(&lock);
    uint32_t result;
    for (int late = 0; (result = try_to_take(count, objects, all)) == WAIT_TIMEOUT && !late;)
        late = milliseconds == FOR_EVER ? pthread_cond_wait(&changed, &lock) : pthread_cond_timedwait(&changed, &lock, &end);
    pthread_mutex_unlock(&lock);
    return result;
}

ADAPT(uint32_t, WaitForSingleObject, struct object *object, uint32_t milliseconds) {
    return wait_for(1, &object, false, milliseconds);
}

ADAPT(uint32_t, WaitForMultipleObjects, uint32_t count, struct object *const *objects, int all, uint32_t milliseconds) {
    return wait_for(count, objects, all, milliseconds);
}

/* Nothing can queue a call for a thread, so a wait that one could end is a plain wait. */
ALSO(WaitForSingleObjectEx, WaitForSingleObject);
ALSO(WaitForMultipleObjectsEx, WaitForMultipleObjects);

ADAPT(int, CloseHandle, struct object *object) {
    if (is_object(object)) release_object(object);
    return object ? true : (win64_SetLastError(ERROR_INVALID_HANDLE), false);
}

static struct object *create(const void *name, struct object initial) {
    return name ? win64_SetLastError(ERROR_NOT_SUPPORTED), NULL : new_object(initial, sizeof initial);
}

ADAPT(struct object *, CreateEventA, UNUSED void *security, int manual, int signalled, const void *name) {
    return create(name, (struct object){.kind = manual ? MANUAL : AUTOMATIC, .count = signalled != 0});
}
ALSO(CreateEventW, CreateEventA);

ADAPT(int, SetEvent, struct object *event) { return signal_object(event), true; }

ADAPT(int, ResetEvent, struct object *event) {
    pthread_mutex_lock(&lock);
    event->count = 0;
    return unlock_with(true);
}

ADAPT(struct object *, CreateMutexA, UNUSED void *security, int owned, const void *name) {
    return create(name, (struct object){.kind = MUTEX, .count = !owned, .depth = owned != 0, .owner = pthread_self()});
}
ALSO(CreateMutexW, CreateMutexA);

ADAPT(int, ReleaseMutex, struct object *mutex) {
    pthread_mutex_lock(&lock);
    bool owned = mutex->depth > 0 && pthread_equal(mutex->owner, pthread_self());
    if (!owned) win64_SetLastError(ERROR_NOT_OWNER);
    else mutex->count = --mutex->depth == 0;
    return unlock_with(owned);
}

ADAPT(struct object *, CreateSemaphoreA, UNUSED void *security, int32_t count, int32_t limit, const void *name) {
    return create(name, (struct object){.kind = SEMAPHORE, .count = count, .limit = limit});
}
ALSO(CreateSemaphoreW, CreateSemaphoreA);

ADAPT(int, ReleaseSemaphore, struct object *semaphore, int32_t more, int32_t *before) {
    pthread_mutex_lock(&lock);
    bool fits = more > 0 && more <= semaphore->limit - semaphore->count;
    if (fits && before) *before = semaphore->count;
    if (fits) semaphore->count += more;
    else win64_SetLastError(ERROR_TOO_MANY_POSTS);
    return unlock_with(fits);
}

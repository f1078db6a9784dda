#ifndef TENON_WIN64_OBJECT_H
#define TENON_WIN64_OBJECT_H

#include "win64.h"
#include <pthread.h>

#define FOR_EVER UINT32_MAX

/* What a HANDLE points to. */
struct object {
    enum { MANUAL, AUTOMATIC, SEMAPHORE, MUTEX, OPEN_FILE, MAPPING } kind; /* a thread is an event of the first kind */
    int32_t count, limit; /* it is signalled while the count is above 0 */
    uint32_t references, depth;
    pthread_t owner;
    void *result;
    void (*destroy)(struct object *); /* frees what it holds; may be null */
};

/* The handles for the current thread and process, and that for a failure, are small numbers. */
static inline bool is_object(const void *handle) { return (intptr_t)handle > UINT16_MAX; }

struct object *new_object(struct object initial, size_t size);
void release_object(struct object *object);
void signal_object(struct object *object);
uint32_t wait_for(uint32_t count, struct object *const *objects, bool all, uint32_t milliseconds);

#endif

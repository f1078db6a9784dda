#ifndef TENON_WIN64_OBJECT_H
#define TENON_WIN64_OBJECT_H

#include "win64.h"
#include <pthread.h>

#define FOR_EVER UINT32_MAX

/* What a HANDLE points to, if it can be waited for. */
struct object {
    enum { MANUAL, AUTOMATIC, SEMAPHORE, MUTEX } kind; /* a thread is an event of the first kind */
    int32_t count, limit;                             /* it is signalled while the count is above 0 */
    uint32_t references, depth;
    pthread_t owner;
    void *result;
};

struct object *new_object(struct object initial, size_t size);
void release_object(struct object *object);
void signal_object(struct object *object);
uint32_t wait_for(uint32_t count, struct object *const *objects, bool all, uint32_t milliseconds);

#endif

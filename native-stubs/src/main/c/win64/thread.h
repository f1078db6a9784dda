#ifndef TENON_WIN64_THREAD_H
#define TENON_WIN64_THREAD_H

#include "win64.h"

/* What is kept for each thread that has needed it. thread_vector.S knows the first two fields. */
struct thread {
    char *region; /* every module's thread-locals; also the one element of the array that gs:0x58 points to */
    uint64_t generation;
    uint64_t blocks_seen, hooks_seen;
    struct thread *next, **link;
    struct destructor *destructors; /* the newest first */
    bool is_ending;
    void **slots;
    size_t slot_count;
    void (*empty_slots)(struct thread *);
    struct object *handle; /* if the program started the thread */
    void (*finished)(struct object *);
};

struct thread *this_thread(void);

/* Brings the thread's thread-locals up to date, and tells the modules that have not heard of it. */
__attribute__((visibility("hidden"))) struct thread *catch_up(void);

/* MSVC's _Init_thread_epoch. */
int32_t *thread_epoch(void);

#endif

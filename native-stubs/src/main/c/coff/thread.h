#ifndef TENON_COFF_THREAD_H
#define TENON_COFF_THREAD_H

#include "coff.h"

/* ThreadStorage.java and AdaptedLinkage.java have the same numbers. */
enum { REGION_SIZE = 256 << 20 };
enum hook_kind { EARLY_CALLBACKS, INITIALIZERS, LATE_CALLBACKS };

enum reason { PROCESS_DETACH, PROCESS_ATTACH, THREAD_ATTACH, THREAD_DETACH };
typedef WIN64 void (*thread_callback)(void *image, uint32_t reason, void *reserved);

/* What is kept for each thread that has needed it. thread_vector.S knows the first two fields. */
struct thread {
    char *region; /* every module's thread-locals; also the one element of the array that gs:0x58 would point to */
    uint64_t generation;
    uint64_t hooks_seen;
    struct thread *next, **link;
    struct destructor *destructors; /* the newest first */
    bool is_ending, is_destroying, is_started_by_code;
#ifndef _WIN32
    void **slots;
    size_t slot_count;
    void (*empty_slots)(struct thread *);
    struct object *handle; /* if the program started the thread */
    void (*finished)(struct object *);
#endif
};

/* Each system's this_thread.c has these. A region's pages are zeros, once they are committed. */
struct thread *this_thread(void);
char *reserve_region(void);
void commit_pages(char *start, size_t size);
void release_region(char *region);
/* As update_thread for this one, but it leaves the system's last error as it was. */
HIDDEN struct thread *catch_up(void);

/* And thread_locals.c has these. */
struct thread *new_thread(void);
/* Brings the thread's thread-locals up to date, and tells the modules that have not heard of it. */
struct thread *update_thread(struct thread *thread);
void destroy_variables(struct thread *thread);
/* Destroys an ending thread's variables, and tells the modules unless the program is exiting. */
void detach_thread(struct thread *thread);
/* The caller frees the record. */
void forget_thread(struct thread *thread);

void win64_add_hook(const thread_callback *begin, const thread_callback *end, void *image, enum hook_kind, struct unit *);
int add_thread_destructor(WIN64 void (*function)(void *), void *object, struct unit *unit);
/* MSVC's _Init_thread_epoch. */
int32_t *thread_epoch(void);

#endif

/*
 * What the helpers share with the linker. A helper that stands in for a function of the C library is reached through a
 * thunk that passes the calling unit's record as the fourth argument.
 */
#ifndef TENON_UNIT_H
#define TENON_UNIT_H

#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
/* Nothing waits there, so a count in the place of glibc's will do. */
typedef struct {
    uint32_t count, unused[7];
} sem_t;

static inline void sem_post(sem_t *semaphore) { __atomic_add_fetch(&semaphore->count, 1, __ATOMIC_SEQ_CST); }
#else
#include <semaphore.h>
#include <string.h>
#include <sys/prctl.h>

/* HotSpot calls exit on this thread, as for System.exit and Runtime.halt. An upcall would abort it. */
static inline int is_vm_thread(void) {
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    return strcmp(name, "VM Thread") == 0;
}
#endif

/* Declares the C library's own function, where a plain reference would reach the helper that stands in for it. */
#define REAL(name) __asm__("__tenon_real_" #name)

/* The registers between a function's own arguments and the unit. */
#define UNUSED_2 __attribute__((unused)) void *second
#define UNUSED_3 __attribute__((unused)) void *third

#define UNIT_MAGIC 0x74696e756e6f6e65

struct handler;
struct registry;

/* A unit's __dso_handle. UnitRecord.java has the same layout. */
struct unit {
    struct unit *self;
    uint64_t magic;
    struct handler *handlers;        /* the newest first */
    const struct registry *registry; /* set with the first handler */
    uint64_t known_to_libc;          /* __cxa_finalize has something to forget */
    uint64_t thread_destructors;     /* how many a COFF unit has registered... */
    sem_t thread_destructors_done;   /* ...and how many have returned */
    uint64_t known_to_registry;      /* the thread registry may have its keys or its destructors */
    uint64_t is_retired;             /* its thread-locals may be destroyed before their threads end */
};

_Static_assert(sizeof(struct unit) == 96, "UnitRecord.java allocates 96 bytes");

/* What the C library's exit does about the session's handlers. HelperSetup.java has the same numbers. */
enum exit_policy {
    SHUTDOWN_HOOK_RUNS_HANDLERS, /* so exit runs them only if native code has called it, with the JVM still there */
    EXIT_RUNS_HANDLERS,          /* however the JVM ends, since the session has no shutdown hook */
    HANDLERS_ARE_ABANDONED,      /* their code is still in use, so they never run */
};

/* One of those, set by Java. */
extern uint64_t __tenon_exit_policy;
/* Set once exit has begun with no JVM left to call. An upcall is fatal from then on. */
extern int __tenon_jvm_gone;

/* A library may register on its caller's behalf, passing on the caller's handle. */
static inline struct unit *owner_of(void *handle, struct unit *caller) {
    struct unit *named = handle;
    return named && (uintptr_t)named % 16 == 0 && named->self == named && named->magic == UNIT_MAGIC ? named : caller;
}

#endif

/*
 * The thread registry: what the process's threads still have to do with code that may be unloaded.
 *
 * It is a shared library of its own, since a pooled thread outlives sessions and copies of Tenon, and all of those
 * must meet in one list. ThreadRegistry.java loads it, and links code against the functions that stand in for glibc's.
 */
#ifndef TENON_REGISTRY_H
#define TENON_REGISTRY_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define EXPORT __attribute__((visibility("default")))

/* Whom something belongs to: any code or record that holds one of these addresses. */
struct owner {
    uintptr_t first, second;
};

struct range {
    uintptr_t start, end;
};

static inline bool is_owned(struct owner owner, struct range by) {
    return owner.first - by.start < by.end - by.start || owner.second - by.start < by.end - by.start;
}

/* Where a thread-local lies, in terms that every thread shares. */
struct place {
    enum { NOWHERE, IN_BLOCK, AT_FIXED_OFFSET } kind;
    size_t module;
    intptr_t offset;
};

/* The destructor of a thread-local, or of a key's value. Only its thread adds or removes one. */
struct duty {
    struct duty *next; /* older */
    struct owner owner;
    enum { WAITING, DUE, RUNNING, VOID } state;
    void (*destructor)(void *);
    void *object;
    struct place place;
    bool is_value;
    pthread_key_t key;
    unsigned round; /* how many destructors, one after the other, led to this one */
};

struct thread {
    sem_t ending; /* first, since it is a key's value, and the key's destructor is sem_post */
    struct thread *next;
    pid_t id;          /* 0 until it runs */
    struct owner code; /* what it was started in and by; zeros if it was not started here */
    bool runs_closed_code, has_exit_hook, has_work;
    struct duty *duties, *running;
    void *(*function)(void *);
    void *argument;
};

/* threads.c. What changes a list needs the lock. */
void lock(void);
void unlock(void);
extern struct thread *threads;
struct thread *this_thread_if_known(void);
struct thread *this_thread(void);
bool is_ending(struct thread *thread);
/* Forgets this thread if nothing is left to know of it. */
void leave_if_idle(struct thread *self);
void forget_ended_threads(void);

/* ThreadRegistry.java has the same numbers. */
enum use { UNUSED, IN_USE, DESTRUCTORS_DUE };
EXPORT long tenon_thread_use(uintptr_t start, uintptr_t end, long running_only);

#endif

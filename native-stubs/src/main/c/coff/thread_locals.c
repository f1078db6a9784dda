/*
 * Thread-locals, which code finds through gs:0x58, and what hears of a thread's beginning and end. Windows keeps both
 * only for images that it has loaded from a file, and a Linux thread has no such segment. So the linker turns each such
 * load into a call of thread_vector.S.
 *
 * All modules count as number 0. A thread reserves one region when it first needs it, in which ThreadStorage.java gives
 * each block its offset. So a thread that is older than a link catches up with it at its next access.
 */
#include "lock.h"
#include "thread.h"

#include <stdlib.h>
#include <string.h>

/* ThreadStorage.java has the same numbers. */
enum { GUARD_OFFSET = 4, EPOCH_OFFSET = 8 };

struct block {
    struct block *next;
    uint64_t sequence;
    const void *initial;
    size_t offset, size;
};

/* One object's piece of .CRT$XL or .CRT$XD. */
struct hook {
    struct hook *next;
    uint64_t sequence;
    const thread_callback *begin, *end;
    void *image;
    enum hook_kind kind;
    struct thread *postponed_on; /* the thread that starts the library runs initializers after its constructors */
    unsigned running;
};

struct destructor {
    struct destructor *next;
    WIN64 void (*function)(void *);
    void *object;
    struct unit *unit;
};

HIDDEN uint64_t thread_generation = 1;

static lock_t lock;
static condition_t hook_returned;
static struct block *blocks; /* the newest first */
static struct hook *hooks;   /* the oldest first */
static struct thread *threads;

static void call_each(const struct hook *hook, enum reason reason) {
    for (const thread_callback *function = hook->begin; function < hook->end; function++)
        if (*function) (*function)(hook->image, reason, NULL);
}

/* Lets go of the lock meanwhile. */
static void run(struct hook *hook, enum reason reason) {
    hook->running++;
    release(&lock);
    call_each(hook, reason);
    acquire(&lock);
    hook->running--;
    wake_all(&hook_returned);
}

/* As on Windows, a module hears of the end of a thread even if it never heard of its beginning. */
static void detach(enum hook_kind kind) {
    acquire(&lock);
    for (struct hook *hook = hooks; hook; hook = hook->next)
        if (hook->kind == kind) run(hook, THREAD_DETACH);
    release(&lock);
}

void destroy_variables(struct thread *thread) {
    for (struct destructor *newest; (newest = thread->destructors); free(newest)) {
        thread->destructors = newest->next;
        newest->function(newest->object);
        if (newest->unit) sem_post(&newest->unit->thread_destructors_done);
    }
}

void detach_thread(struct thread *thread) {
    acquire(&lock);
    thread->is_ending = true;
    release(&lock);
    if (is_exiting) return destroy_variables(thread);
    detach(EARLY_CALLBACKS);
    destroy_variables(thread);
    detach(LATE_CALLBACKS);
    destroy_variables(thread);
}

struct thread *new_thread(void) {
    struct thread *thread = allocate(sizeof *thread);
    acquire(&lock);
    if ((thread->next = threads)) threads->link = &thread->next;
    *(thread->link = &threads) = thread;
    release(&lock);
    return thread;
}

void forget_thread(struct thread *thread) {
    acquire(&lock);
    if ((*thread->link = thread->next)) thread->next->link = thread->link;
    release(&lock);
    if (thread->region) release_region(thread->region);
}

static void copy_new_blocks(struct thread *thread) {
    if (!thread->region && blocks) {
        thread->region = reserve_region();
        commit_pages(thread->region, EPOCH_OFFSET + sizeof(int32_t));
        thread->region[GUARD_OFFSET] = true;
        *(int32_t *)(thread->region + EPOCH_OFFSET) = INT32_MIN;
    }
    for (const struct block *block = blocks; block && block->sequence > thread->generation; block = block->next) {
        commit_pages(thread->region + block->offset, block->size);
        memcpy(thread->region + block->offset, block->initial, block->size);
    }
    thread->generation = thread_generation;
}

struct thread *update_thread(struct thread *thread) {
    acquire(&lock);
    copy_new_blocks(thread);
    for (struct hook *hook = hooks; hook; hook = hook->next)
        if (hook->sequence > thread->hooks_seen) thread->hooks_seen = hook->sequence, run(hook, THREAD_ATTACH);
    release(&lock);
    return thread;
}

int32_t *thread_epoch(void) { return (int32_t *)(catch_up()->region + EPOCH_OFFSET); }

struct block *win64_add_block(const void *initial, size_t offset, size_t size) {
    struct block *block = allocate(sizeof *block);
    acquire(&lock);
    *block = (struct block){blocks, __atomic_add_fetch(&thread_generation, 1, __ATOMIC_RELEASE), initial, offset, size};
    blocks = block;
    release(&lock);
    return block;
}

/* With the last block the regions go, but for those that a destructor has yet to use. */
void win64_remove_block(struct block *block) {
    acquire(&lock);
    struct block **link = &blocks;
    while (*link != block) link = &(*link)->next;
    *link = block->next;
    free(block);
    for (struct thread *thread = threads; thread && !blocks; thread = thread->next)
        if (thread->region && !thread->destructors && !thread->is_ending)
            release_region(thread->region), thread->region = NULL;
    release(&lock);
}

static void remove_hook(void *leaving) {
    struct hook *hook = leaving, **link = &hooks;
    if (hook->kind != INITIALIZERS) call_each(hook, PROCESS_DETACH);
    acquire(&lock);
    while (hook->running > 0 && !is_exiting) await(&hook_returned, &lock);
    while (*link != hook) link = &(*link)->next;
    *link = hook->next;
    if (hook->running == 0) free(hook);
    release(&lock);
}

void win64_add_hook(const thread_callback *begin, const thread_callback *end, void *image, enum hook_kind kind, struct unit *unit) {
    struct thread *thread = catch_up();
    struct hook *hook = allocate(sizeof *hook), **link = &hooks;
    acquire(&lock);
    thread->hooks_seen = __atomic_add_fetch(&thread_generation, 1, __ATOMIC_RELEASE);
    *hook = (struct hook){NULL, thread->hooks_seen, begin, end, image, kind, NULL, 0};
    while (*link) link = &(*link)->next;
    *link = hook;
    if (kind == INITIALIZERS) hook->postponed_on = thread, thread->region[GUARD_OFFSET] = false;
    else run(hook, PROCESS_ATTACH);
    release(&lock);
    when_unit_goes(remove_hook, hook, unit);
}

void win64_run_postponed_hooks(void) {
    struct thread *thread = catch_up();
    thread->region[GUARD_OFFSET] = true;
    acquire(&lock);
    for (struct hook *hook = hooks; hook; hook = hook->next)
        if (hook->postponed_on == thread) hook->postponed_on = NULL, run(hook, THREAD_ATTACH);
    release(&lock);
}

/* Called where __tls_guard is false. */
OWN(void, __dyn_tls_on_demand_init, void) { win64_run_postponed_hooks(); }

/* A pooled thread never ends, so it catches up with closed code here. One that the code started may still be in it. */
static void destroy_retired_variables(struct thread *thread) {
    if (thread->is_started_by_code || thread->is_ending || thread->is_destroying) return;
    thread->is_destroying = true;
    for (struct destructor **link = &thread->destructors, *due; (due = *link);)
        if (due->unit && __atomic_load_n(&due->unit->is_retired, __ATOMIC_ACQUIRE)) {
            /* It stays on the list while it runs, which keeps the thread's region. */
            due->function(due->object);
            for (link = &thread->destructors; *link != due;) link = &(*link)->next;
            *link = due->next;
            sem_post(&due->unit->thread_destructors_done);
            free(due);
            link = &thread->destructors;
        } else {
            link = &due->next;
        }
    thread->is_destroying = false;
}

int add_thread_destructor(WIN64 void (*function)(void *), void *object, struct unit *unit) {
    struct thread *thread = this_thread();
    destroy_retired_variables(thread);
    struct destructor *destructor = malloc(sizeof *destructor);
    if (!destructor) return -1;
    if (unit) __atomic_add_fetch(&unit->thread_destructors, 1, __ATOMIC_SEQ_CST);
    *destructor = (struct destructor){thread->destructors, function, object, unit};
    thread->destructors = destructor;
    return 0;
}

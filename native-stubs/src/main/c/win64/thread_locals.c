/*
 * Windows' thread-locals, which code finds through gs:0x58. A Linux thread has no such segment, and inherits whatever
 * its parent has, so the linker turns each such load into a call of thread_vector.S.
 *
 * All modules count as number 0. A thread reserves one region when it first needs it, in which ThreadStorage.java gives
 * each block its offset. So a thread that is older than a link catches up with it at its next access.
 */
#include "exits.h"
#include "thread.h"
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* ThreadStorage.java has the same numbers. */
enum { REGION_SIZE = 256 << 20, GUARD_OFFSET = 4, EPOCH_OFFSET = 8 };
enum kind { EARLY_CALLBACKS, INITIALIZERS, LATE_CALLBACKS };

enum reason { PROCESS_DETACH, PROCESS_ATTACH, THREAD_ATTACH, THREAD_DETACH };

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
    void *const *begin, *const *end;
    void *image;
    enum kind kind;
    struct thread *postponed_on; /* the thread that starts the library runs initializers after its constructors */
    unsigned running;
};

struct destructor {
    struct destructor *next;
    win64_function function;
    void *object;
    struct unit *unit;
};

/* Served for this unit, so its code stays until every thread that it knows has ended. */
int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
extern struct unit __dso_handle;

__attribute__((visibility("hidden"))) __thread struct thread *win64_current_thread;
__attribute__((visibility("hidden"))) uint64_t win64_generation = 1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t hook_returned = PTHREAD_COND_INITIALIZER;
static struct block *blocks; /* the newest first */
static struct hook *hooks;   /* the oldest first */
static struct thread *threads;

static void call_each(const struct hook *hook, enum reason reason) {
    for (void *const *function = hook->begin; function < hook->end; function++)
        if (*function) ((WIN64 void (*)(void *, uint32_t, void *))*function)(hook->image, reason, NULL);
}

/* Lets go of the lock meanwhile. */
static void run(struct hook *hook, enum reason reason) {
    hook->running++;
    pthread_mutex_unlock(&lock);
    call_each(hook, reason);
    pthread_mutex_lock(&lock);
    hook->running--;
    pthread_cond_broadcast(&hook_returned);
}

static void detach(const struct thread *thread, enum kind kind) {
    pthread_mutex_lock(&lock);
    for (struct hook *hook = hooks; hook; hook = hook->next)
        if (hook->kind == kind && hook->sequence <= thread->hooks_seen) run(hook, THREAD_DETACH);
    pthread_mutex_unlock(&lock);
}

static void destroy_variables(struct thread *thread) {
    for (struct destructor *newest; (newest = thread->destructors); free(newest)) {
        thread->destructors = newest->next;
        newest->function(newest->object);
        if (newest->unit) sem_post(&newest->unit->thread_destructors_done);
    }
}

static void end_thread(void *ending) {
    struct thread *thread = ending;
    pthread_mutex_lock(&lock);
    thread->is_ending = true;
    pthread_mutex_unlock(&lock);
    if (is_exiting) return destroy_variables(thread); /* Exit handlers may still use the rest. */
    detach(thread, EARLY_CALLBACKS);
    destroy_variables(thread);
    detach(thread, LATE_CALLBACKS);
    destroy_variables(thread);
    if (thread->empty_slots) thread->empty_slots(thread);
    pthread_mutex_lock(&lock);
    if ((*thread->link = thread->next)) thread->next->link = thread->link;
    pthread_mutex_unlock(&lock);
    if (thread->region) munmap(thread->region, REGION_SIZE);
    if (thread->finished) thread->finished(thread->handle);
    win64_current_thread = NULL;
    free(thread);
}

struct thread *this_thread(void) {
    if (win64_current_thread) return win64_current_thread;
    struct thread *thread = calloc(1, sizeof *thread);
    if (!thread) give_up("no memory for thread-locals");
    pthread_mutex_lock(&lock);
    if ((thread->next = threads)) threads->link = &thread->next;
    *(thread->link = &threads) = thread;
    pthread_mutex_unlock(&lock);
    __cxa_thread_atexit_impl(end_thread, thread, &__dso_handle);
    return win64_current_thread = thread;
}

static void copy_new_blocks(struct thread *thread) {
    if (!thread->region && blocks) {
        thread->region = mmap(NULL, REGION_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (thread->region == MAP_FAILED) give_up("no address space for thread-locals");
        madvise(thread->region, REGION_SIZE, MADV_NOHUGEPAGE);
        thread->region[GUARD_OFFSET] = true;
        *(int32_t *)(thread->region + EPOCH_OFFSET) = INT32_MIN;
    }
    for (const struct block *block = blocks; block && block->sequence > thread->blocks_seen; block = block->next)
        memcpy(thread->region + block->offset, block->initial, block->size);
    thread->generation = thread->blocks_seen = win64_generation;
}

struct thread *catch_up(void) {
    int error = errno;
    struct thread *thread = this_thread();
    pthread_mutex_lock(&lock);
    copy_new_blocks(thread);
    for (struct hook *hook = hooks; hook; hook = hook->next)
        if (hook->sequence > thread->hooks_seen) thread->hooks_seen = hook->sequence, run(hook, THREAD_ATTACH);
    pthread_mutex_unlock(&lock);
    errno = error;
    return thread;
}

int32_t *thread_epoch(void) { return (int32_t *)(catch_up()->region + EPOCH_OFFSET); }

struct block *win64_add_block(const void *initial, size_t offset, size_t size) {
    struct block *block = malloc(sizeof *block);
    if (!block) give_up("no memory for thread-locals");
    pthread_mutex_lock(&lock);
    *block = (struct block){blocks, __atomic_add_fetch(&win64_generation, 1, __ATOMIC_RELEASE), initial, offset, size};
    blocks = block;
    pthread_mutex_unlock(&lock);
    return block;
}

/* With the last block the regions go, but for those that a destructor has yet to use. */
void win64_remove_block(struct block *block) {
    pthread_mutex_lock(&lock);
    struct block **link = &blocks;
    while (*link != block) link = &(*link)->next;
    *link = block->next;
    free(block);
    for (struct thread *thread = threads; thread && !blocks; thread = thread->next)
        if (thread->region && !thread->destructors && !thread->is_ending)
            munmap(thread->region, REGION_SIZE), thread->region = NULL;
    pthread_mutex_unlock(&lock);
}

static void remove_hook(void *leaving) {
    struct hook *hook = leaving, **link = &hooks;
    if (hook->kind != INITIALIZERS) call_each(hook, PROCESS_DETACH);
    pthread_mutex_lock(&lock);
    while (hook->running > 0 && !is_exiting) pthread_cond_wait(&hook_returned, &lock);
    while (*link != hook) link = &(*link)->next;
    *link = hook->next;
    if (hook->running == 0) free(hook);
    pthread_mutex_unlock(&lock);
}

void win64_add_hook(void *const *begin, void *const *end, void *image, enum kind kind, struct unit *unit) {
    struct thread *thread = catch_up();
    struct hook *hook = malloc(sizeof *hook), **link = &hooks;
    if (!hook) give_up("no memory for thread-locals");
    pthread_mutex_lock(&lock);
    thread->hooks_seen = __atomic_add_fetch(&win64_generation, 1, __ATOMIC_RELEASE);
    *hook = (struct hook){NULL, thread->hooks_seen, begin, end, image, kind, NULL, 0};
    while (*link) link = &(*link)->next;
    *link = hook;
    if (kind == INITIALIZERS) hook->postponed_on = thread, thread->region[GUARD_OFFSET] = false;
    else run(hook, PROCESS_ATTACH);
    pthread_mutex_unlock(&lock);
    when_unit_goes(remove_hook, hook, unit);
}

void win64_run_postponed_hooks(void) {
    struct thread *thread = catch_up();
    thread->region[GUARD_OFFSET] = true;
    pthread_mutex_lock(&lock);
    for (struct hook *hook = hooks; hook; hook = hook->next)
        if (hook->postponed_on == thread) hook->postponed_on = NULL, run(hook, THREAD_ATTACH);
    pthread_mutex_unlock(&lock);
}

/* Called where __tls_guard is false. */
ADAPT(void, __dyn_tls_on_demand_init, void) { win64_run_postponed_hooks(); }

ADAPT(int, __cxa_thread_atexit, win64_function function, void *object, UNUSED_3, struct unit *caller) {
    struct thread *thread = this_thread();
    struct destructor *destructor = malloc(sizeof *destructor);
    if (!destructor) return -1;
    if (caller) __atomic_add_fetch(&caller->thread_destructors, 1, __ATOMIC_SEQ_CST);
    *destructor = (struct destructor){thread->destructors, function, object, caller};
    thread->destructors = destructor;
    return 0;
}

ADAPT(int, __tlregdtor, win64_function function, UNUSED_2, UNUSED_3, struct unit *caller) {
    return win64___cxa_thread_atexit(function, NULL, NULL, caller);
}

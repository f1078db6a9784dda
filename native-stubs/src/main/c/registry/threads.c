/* Which threads there are, and which code each was started in. */
#include "registry.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *);
void __cxa_finalize(void *);

enum { PAUSE_MICROSECONDS = 50, MAX_PAUSES = 200, SWEEP_EVERY = 16 };

void *__dso_handle = &__dso_handle;
struct thread *threads;
/* How many threads that were started here are listed. Java reads it, to spare most closes a call. */
EXPORT long tenon_started_threads;

static pthread_mutex_t mutex;
static pthread_key_t own_key;
static bool has_key;
static pid_t process;
static unsigned long thread_count, next_sweep;

void lock(void) { pthread_mutex_lock(&mutex); }
void unlock(void) { pthread_mutex_unlock(&mutex); }

/* The key's destructor is the C library's, so an ending thread needs none of this code. */
__attribute__((constructor)) static void start(void) {
    process = getpid();
    has_key = pthread_key_create(&own_key, (void (*)(void *))(void (*)(void))sem_post) == 0;
    __register_atfork(lock, unlock, unlock, &__dso_handle);
}

__attribute__((destructor)) static void stop(void) {
    __cxa_finalize(&__dso_handle);
    if (has_key && !threads) has_key = false, pthread_key_delete(own_key);
}

bool is_ending(struct thread *thread) {
    int posts;
    return sem_getvalue(&thread->ending, &posts) == 0 && posts > 0;
}

static void enlist(struct thread *thread) {
    if (++thread_count > next_sweep) {
        forget_ended_threads();
        next_sweep = 2 * thread_count + SWEEP_EVERY;
    }
    thread->next = threads;
    threads = thread;
    tenon_started_threads += thread->code.first != 0;
}

static void delist(struct thread **link) {
    struct thread *thread = *link;
    *link = thread->next;
    thread_count--;
    tenon_started_threads -= thread->code.first != 0;
    for (struct duty *duty; (duty = thread->duties); free(duty)) thread->duties = duty->next;
    free(thread);
}

static void forget(struct thread *thread) {
    struct thread **link = &threads;
    while (*link != thread) link = &(*link)->next;
    delist(link);
}

/* Destructors run until the very end, so only the kernel can say that a thread is done with its code. */
static bool has_ended(struct thread *thread) { return syscall(SYS_tgkill, process, thread->id, 0) != 0 && errno == ESRCH; }

void forget_ended_threads(void) {
    for (struct thread **link = &threads; *link;)
        if (is_ending(*link) && getpid() == process && has_ended(*link)) delist(link);
        else link = &(*link)->next;
}

struct thread *this_thread_if_known(void) { return has_key ? pthread_getspecific(own_key) : NULL; }

/* Null if there is no memory or no key. A thread that is ending may get a second record. */
struct thread *this_thread(void) {
    struct thread *self = this_thread_if_known();
    if (self || !has_key || !(self = calloc(1, sizeof *self))) return self;
    if (pthread_setspecific(own_key, self) != 0) return free(self), NULL;
    self->id = syscall(SYS_gettid);
    enlist(self);
    return self;
}

void leave_if_idle(struct thread *self) {
    if (self->duties || self->running || self->has_exit_hook || self->code.first) return;
    pthread_setspecific(own_key, NULL);
    forget(self);
}

/* It is listed before it exists, so that no close can miss it. */
static struct thread *expect_thread(uintptr_t code, void *caller) {
    struct thread *thread = calloc(1, sizeof *thread);
    if (!thread) return NULL;
    thread->code = (struct owner){code, (uintptr_t)caller};
    lock();
    enlist(thread);
    unlock();
    return thread;
}

static void cancel_thread(struct thread *thread) {
    lock();
    forget(thread);
    unlock();
}

static void become(struct thread *self) {
    self->id = syscall(SYS_gettid);
    if (has_key) pthread_setspecific(own_key, self);
}

static void *run_thread(void *record) {
    struct thread *self = record;
    become(self);
    return self->function(self->argument);
}

static int run_c11_thread(void *record) {
    struct thread *self = record;
    become(self);
    return ((thrd_start_t)(void (*)(void))self->function)(self->argument);
}

EXPORT int tenon_pthread_create(pthread_t *id, const pthread_attr_t *how, void *(*function)(void *), void *argument) {
    struct thread *thread = expect_thread((uintptr_t)function, __builtin_return_address(0));
    if (!thread) return EAGAIN;
    thread->function = function, thread->argument = argument;
    int error = pthread_create(id, how, run_thread, thread);
    if (error) cancel_thread(thread);
    return error;
}

EXPORT int tenon_thrd_create(thrd_t *id, thrd_start_t function, void *argument) {
    struct thread *thread = expect_thread((uintptr_t)function, __builtin_return_address(0));
    if (!thread) return thrd_nomem;
    thread->function = (void *(*)(void *))(void (*)(void))function, thread->argument = argument;
    int result = thrd_create(id, run_c11_thread, thread);
    if (result != thrd_success) cancel_thread(thread);
    return result;
}

/* For a thread that an adapter has started: the code that it is about to call. */
EXPORT void tenon_thread_enters(void *function) {
    lock();
    struct thread *self = this_thread_if_known();
    if (self && self->code.first) self->code.second = (uintptr_t)function;
    unlock();
}

/* A std::thread::_State. The shared libstdc++ starts the thread, with a pthread_create that is bound already. */
struct state {
    const struct state_functions {
        void (*destroy)(struct state *), (*delete)(struct state *), (*run)(struct state *);
    } *functions;
};

struct watched_state {
    struct state state, *inner;
    struct thread *thread; /* null once it runs */
};

static void run_state(struct state *state) {
    struct watched_state *watched = (struct watched_state *)state;
    become(watched->thread);
    watched->thread = NULL;
    watched->inner->functions->run(watched->inner);
}

static void delete_state(struct state *state) {
    struct watched_state *watched = (struct watched_state *)state;
    watched->inner->functions->delete(watched->inner);
    if (watched->thread) cancel_thread(watched->thread);
    free(watched);
}

/* Set by Java. */
EXPORT void (*tenon_real_start_thread)(void *self, struct state **owned, void *dependency);

/* std::thread::_M_start_thread. If that throws, the caller deletes the state. */
EXPORT void tenon_start_thread(void *self, struct state **owned, void *dependency) {
    static const struct state_functions functions = {NULL, delete_state, run_state};
    struct watched_state *watched = malloc(sizeof *watched);
    struct thread *thread = watched ? expect_thread((uintptr_t)(*owned)->functions->run, __builtin_return_address(0)) : NULL;
    if (thread) *watched = (struct watched_state){{&functions}, *owned, thread}, *owned = &watched->state;
    else free(watched);
    tenon_real_start_thread(self, owned, dependency);
}

static enum use use_by(struct thread *thread, struct range range) {
    if (is_owned(thread->code, range)) return IN_USE;
    enum use use = UNUSED;
    for (struct duty *duty = thread->duties; duty; duty = duty->next)
        if (duty->state != VOID && is_owned(duty->owner, range)) {
            if (duty->state != WAITING) return DESTRUCTORS_DUE;
            use = IN_USE;
        }
    return use;
}

/* The most that any thread has to do with a range. One that has just been joined may need a moment more to go. */
EXPORT long tenon_thread_use(uintptr_t start, uintptr_t end, long running_only) {
    struct range range = {start, end};
    for (int pauses = 0;; pauses++) {
        enum use most = UNUSED, most_that_stays = UNUSED;
        lock();
        forget_ended_threads();
        for (struct thread *thread = threads; thread; thread = thread->next) {
            enum use use = running_only ? is_owned(thread->code, range) : use_by(thread, range);
            if (use > most) most = use;
            /* One that is slow to end is waited for only once. */
            int posts = 0;
            if (use != UNUSED) sem_getvalue(&thread->ending, &posts);
            if (posts == 1 && pauses == MAX_PAUSES) sem_post(&thread->ending);
            else if (posts != 1 && use > most_that_stays) most_that_stays = use;
        }
        unlock();
        if (most == most_that_stays || pauses == MAX_PAUSES) return most;
        usleep(PAUSE_MICROSECONDS);
    }
}

/* Whether the registry may be unloaded. */
EXPORT long tenon_is_idle(void) {
    lock();
    forget_ended_threads();
    bool idle = !threads;
    unlock();
    return idle;
}

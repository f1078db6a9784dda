/* Starting and ending threads: kernel32's way, the C runtime's, and that of MinGW's POSIX threads. */
#include "object.h"
#include "coff/thread.h"
#include "thread_registry.h"
#include <errno.h>
#include <sched.h>
#include <setjmp.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CREATE_SUSPENDED = 4, STILL_ACTIVE = 259, WIN_PTHREAD_CREATE_DETACHED = 4, USUAL_STACK = 8 << 20 };

typedef WIN64 void *(*routine)(void *);

struct started {
    struct object object;
    struct object announced, resumed;
    routine function;
    void *argument;
    uint32_t id;
    int priority;
    jmp_buf end;
};

/* MinGW's pthread_attr_t. */
struct attributes {
    uint32_t state;
    void *stack;
    size_t stack_size;
    int priority;
};

static void await(struct object *object) { wait_for(1, &object, false, FOR_EVER); }

/* Comes after the thread's destructors and callbacks. */
static void finished(struct object *object) {
    signal_object(object);
    release_object(object);
}

static void *run(void *handle) {
    struct started *started = handle;
    struct thread *thread = this_thread();
    thread->handle = &started->object;
    thread->finished = finished;
    thread->is_started_by_code = true;
    thread_enters(started->function);
    started->id = syscall(SYS_gettid);
    signal_object(&started->announced);
    await(&started->resumed);
    catch_up();
    if (!_setjmp(started->end)) started->object.result = started->function(started->argument);
    return NULL;
}

ADAPT(struct started *, CreateThread, UNUSED void *security, size_t stack, routine function, void *argument,
      uint32_t flags, uint32_t *id) {
    struct started *started = (void *)new_object((struct object){.references = 1}, sizeof *started);
    if (!started) return NULL;
    started->function = function;
    started->argument = argument;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (stack > USUAL_STACK) pthread_attr_setstacksize(&attributes, stack);
    int failed = pthread_create(&thread, &attributes, run, started);
    pthread_attr_destroy(&attributes);
    if (failed) {
        release_object(&started->object), release_object(&started->object);
        return errno = EAGAIN, win64_SetLastError(ERROR_NOT_ENOUGH_MEMORY), NULL;
    }
    await(&started->announced);
    if (id) *id = started->id;
    if (!(flags & CREATE_SUSPENDED)) signal_object(&started->resumed);
    return started;
}

ADAPT(struct started *, _beginthreadex, void *security, uint32_t stack, routine function, void *argument, uint32_t flags,
      uint32_t *id) {
    return win64_CreateThread(security, stack, function, argument, flags, id);
}

ADAPT(uint32_t, ResumeThread, struct started *started) {
    uint32_t was_suspended = started->resumed.count == 0;
    return signal_object(&started->resumed), was_suspended;
}

/* Its handle is closed as the thread ends. */
ADAPT(intptr_t, _beginthread, routine function, uint32_t stack, void *argument) {
    struct started *started = win64_CreateThread(NULL, stack, function, argument, 0, NULL);
    return started ? release_object(&started->object), (intptr_t)started : -1;
}

ADAPT(void, pthread_exit, void *result) {
    struct started *started = (void *)this_thread()->handle;
    if (!started) pthread_exit(result);
    started->object.result = result;
    _longjmp(started->end, 1);
}
ALSO(ExitThread, pthread_exit);
ALSO(_endthreadex, pthread_exit);
ALSO(_endthread, pthread_exit);

ADAPT(int, GetExitCodeThread, struct object *thread, uint32_t *code) {
    return *code = wait_for(1, &thread, false, 0) == 0 ? (uintptr_t)thread->result : STILL_ACTIVE, true;
}

ADAPT(uint32_t, GetThreadId, const struct started *started) { return (intptr_t)started < 0 ? (uint32_t)syscall(SYS_gettid) : started->id; }

/* Linux lets no thread raise its priority, nor take back a lower one. So it is kept, and does not change who runs. */
static int *priority_of(struct started *started) {
    static __thread int of_other_thread;
    if ((intptr_t)started < 0) started = (void *)this_thread()->handle;
    return started ? &started->priority : &of_other_thread;
}

ADAPT(int, GetThreadPriority, struct started *started) { return *priority_of(started); }

ADAPT(int, SetThreadPriority, struct started *started, int priority) {
    enum { HIGHEST = 2, TIME_CRITICAL = 15 };
    if (!started || (abs(priority) > HIGHEST && abs(priority) != TIME_CRITICAL)) return fail_with(ERROR_INVALID_PARAMETER);
    return *priority_of(started) = priority, true;
}

ADAPT(int, pthread_create, struct started **thread, const struct attributes *how, routine function, void *argument) {
    struct started *started = win64_CreateThread(NULL, how ? how->stack_size : 0, function, argument, CREATE_SUSPENDED, NULL);
    if (!started) return EAGAIN;
    if (thread) *thread = started;
    win64_ResumeThread(started);
    if (how && how->state & WIN_PTHREAD_CREATE_DETACHED) release_object(&started->object);
    return 0;
}

ADAPT(int, pthread_detach, struct object *thread) { return release_object(thread), 0; }

ADAPT(int, pthread_join, struct object *thread, void **result) {
    if (thread == this_thread()->handle) return WIN_EDEADLK;
    await(thread);
    if (result) *result = thread->result;
    return win64_pthread_detach(thread);
}

ADAPT(struct object *, pthread_self, void) {
    struct thread *thread = this_thread();
    static __thread struct object not_started = {.references = INT32_MAX};
    return thread->handle ? thread->handle : &not_started;
}

ADAPT(int, pthread_equal, void *a, void *b) { return a == b; }
ADAPT(int, pthread_attr_init, struct attributes *how) { return *how = (struct attributes){0}, 0; }
ADAPT(int, pthread_attr_destroy, UNUSED struct attributes *how) { return 0; }
ADAPT(int, pthread_attr_setstacksize, struct attributes *how, size_t size) { return how->stack_size = size, 0; }
ADAPT(int, pthread_attr_setdetachstate, struct attributes *how, uint32_t state) { return how->state = state, 0; }
ADAPT(int, sched_yield, void) { return sched_yield(); }
ADAPT(int, SwitchToThread, void) { return sched_yield() == 0; }

/* Gives each of a program's threads a second stack, on which the overflow of its first can be reported. */
#include "machine.h"
#include "process.h"
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

/* The guard is a whole page on every machine. The handlers that a program sets with SA_ONSTACK run here too. */
enum { GUARD = 64 << 10, SIZE = GUARD + (256 << 10), BELOW_POINTER = 4096 };

extern void *__libc_stack_end;

/* At the top of a new thread's second stack, until it starts. */
struct start {
    void *function, *argument;
};

static pthread_key_t stack_key;
static int has_key;

static int real_sigaltstack(const stack_t *wanted, stack_t *before) { return syscall(SYS_sigaltstack, wanted, before); }

static char *new_stack(void) {
    int error = errno;
    char *stack = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack != MAP_FAILED) mprotect(stack, GUARD, PROT_NONE);
    errno = error;
    return stack == MAP_FAILED ? NULL : stack;
}

static void use(char *stack) { real_sigaltstack(&(stack_t){.ss_sp = stack + GUARD, .ss_size = SIZE - GUARD}, NULL); }

/* A stack that the program has set stays, for the destructors of its own keys. */
static void free_stack(void *stack) {
    stack_t now;
    real_sigaltstack(NULL, &now);
    if (now.ss_sp != (char *)stack + GUARD || real_sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        munmap(stack, SIZE);
}

static struct start *start_in(char *stack) { return (struct start *)(stack + SIZE) - 1; }

static struct start begin_thread(char *stack) {
    struct start start = *start_in(stack);
    pthread_setspecific(stack_key, stack);
    use(stack);
    return start;
}

static void *run_posix_thread(void *stack) {
    struct start start = begin_thread(stack);
    return ((void *(*)(void *))start.function)(start.argument);
}

static int run_c11_thread(void *stack) {
    struct start start = begin_thread(stack);
    return ((thrd_start_t)start.function)(start.argument);
}

static char *stack_for(void *function, void *argument) {
    char *stack = has_key ? new_stack() : NULL;
    if (stack) *start_in(stack) = (struct start){function, argument};
    return stack;
}

/* Not asked for at the start, where the program's malloc may not be ready. */
static void *next(void **known, const char *name) {
    if (!__atomic_load_n(known, __ATOMIC_RELAXED)) __atomic_store_n(known, dlsym(RTLD_NEXT, name), __ATOMIC_RELAXED);
    return *known;
}

INTERPOSER int pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*function)(void *), void *argument) {
    static void *known;
    __typeof__(pthread_create) *real_pthread_create = next(&known, "pthread_create");
    char *stack = stack_for(function, argument);
    int error = real_pthread_create(thread, how, stack ? run_posix_thread : function, stack ? stack : argument);
    if (error && stack) munmap(stack, SIZE);
    return error;
}

INTERPOSER int thrd_create(thrd_t *thread, thrd_start_t function, void *argument) {
    static void *known;
    __typeof__(thrd_create) *real_thrd_create = next(&known, "thrd_create");
    char *stack = stack_for(function, argument);
    int result = real_thrd_create(thread, stack ? run_c11_thread : function, stack ? stack : argument);
    if (result != thrd_success && stack) munmap(stack, SIZE);
    return result;
}

/* To the program, a thread that has Tenon's has none. */
INTERPOSER int sigaltstack(const stack_t *wanted, stack_t *before) {
    char *stack = has_key ? pthread_getspecific(stack_key) : NULL;
    int disables = wanted && wanted->ss_flags & SS_DISABLE;
    if (real_sigaltstack(wanted, before) != 0) return -1;
    if (stack && before && before->ss_sp == stack + GUARD) *before = (stack_t){.ss_flags = SS_DISABLE};
    if (stack && disables) use(stack);
    return 0;
}

void __tenon_guard_first_thread(void) {
    has_key = pthread_key_create(&stack_key, free_stack) == 0;
    char *stack = stack_for(NULL, NULL);
    if (stack) begin_thread(stack);
}

/* glibc keeps a thread's description at the top of its stack, unless the thread is the first. */
int __tenon_is_stack_overflow(int number, const siginfo_t *info, const void *context) {
    uintptr_t address = (uintptr_t)info->si_addr, top = syscall(SYS_gettid) == getpid() ? (uintptr_t)__libc_stack_end : pthread_self();
    uintptr_t pointer = stack_pointer_of(&((const ucontext_t *)context)->uc_mcontext);
    return number == SIGSEGV && info->si_code > 0 && address + BELOW_POINTER >= pointer && address < top &&
           top - pointer <= UINT32_MAX;
}

/* Gives each of a program's threads a second stack, on which the overflow of its first can be reported. */
#include "crash.h"
#include "machine.h"
#include "unit.h"
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <threads.h>

/* The guard is a whole page on every machine. The handlers that a program sets with SA_ONSTACK run here too. */
enum { GUARD = 64 << 10, SIZE = GUARD + (256 << 10), LEAST_GAP = 64 << 10, MOST_GAP = 64 << 20, BELOW_POINTER = 4096 };

int real_sigaltstack(const stack_t *, stack_t *) REAL(sigaltstack);
int real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) REAL(pthread_create);
int real_getattr(pthread_t, pthread_attr_t *) REAL(pthread_getattr_np);
int real_thrd_create(thrd_t *, thrd_start_t, void *) REAL(thrd_create);

/* At the top of a new thread's second stack, until it starts. */
struct start {
    void *function, *argument;
};

static pthread_key_t stack_key;
static int has_key;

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

int __tenon_program_pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*function)(void *), void *argument) {
    char *stack = stack_for(function, argument);
    int error = real_pthread_create(thread, how, stack ? run_posix_thread : function, stack ? stack : argument);
    if (error && stack) munmap(stack, SIZE);
    return error;
}

int __tenon_program_thrd_create(thrd_t *thread, thrd_start_t function, void *argument) {
    char *stack = stack_for(function, argument);
    int result = real_thrd_create(thread, stack ? run_c11_thread : function, stack ? stack : argument);
    if (result != thrd_success && stack) munmap(stack, SIZE);
    return result;
}

/* To the program, a thread that has Tenon's has none. */
int __tenon_program_sigaltstack(const stack_t *wanted, stack_t *before) {
    char *stack = has_key ? pthread_getspecific(stack_key) : NULL;
    int disables = wanted && wanted->ss_flags & SS_DISABLE;
    if (real_sigaltstack(wanted, before) != 0) return -1;
    if (stack && before && before->ss_sp == stack + GUARD) *before = (stack_t){.ss_flags = SS_DISABLE};
    if (stack && disables) use(stack);
    return 0;
}

/* Below a process's first stack nothing is mapped, so that a large frame faults there and overwrites nothing. */
static void reserve_gap_below_stack(void) {
    pthread_attr_t attributes;
    void *low;
    size_t size;
    if (real_getattr(pthread_self(), &attributes) != 0) return;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    for (size_t gap = MOST_GAP; gap >= LEAST_GAP; gap /= 4)
        if (mmap((char *)low - gap, gap, PROT_NONE, flags, -1, 0) != MAP_FAILED) return;
}

void __tenon_guard_main_stack(void) {
    reserve_gap_below_stack();
    has_key = pthread_key_create(&stack_key, free_stack) == 0;
    char *stack = stack_for(NULL, NULL);
    if (stack) begin_thread(stack);
}

/* The key's destructor is about to be unloaded. */
void __tenon_leave_main_stack(void) {
    char *stack = has_key ? pthread_getspecific(stack_key) : NULL;
    if (stack) free_stack(stack);
    if (has_key) pthread_key_delete(stack_key);
    has_key = 0;
}

/* glibc keeps a thread's description at the top of its stack. Java code probes further below the pointer. */
int __tenon_is_stack_overflow(int number, const siginfo_t *info, const void *context) {
    uintptr_t address = (uintptr_t)info->si_addr, top = pthread_self();
    uintptr_t pointer = stack_pointer_of(&((const ucontext_t *)context)->uc_mcontext);
    return number == SIGSEGV && info->si_code > 0 && address + BELOW_POINTER >= pointer && address < top &&
           top - pointer <= UINT32_MAX;
}

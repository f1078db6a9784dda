/* Tells the JVM why the executor ends, and where. The JVM kills it if that takes too long, and reads what is there. */
#include "executor.h"
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

enum { SIGNAL_STACK_SIZE = 128 << 10, LARGEST_FRAME = 1 << 20, BELOW_THE_STACK_POINTER = 64 << 10 };

#ifdef __x86_64__
#define PC(context) (context)->uc_mcontext.gregs[REG_RIP]
#define SP(context) (context)->uc_mcontext.gregs[REG_RSP]
#define RETURN_TO_CALLER(context) (PC(context) = *(greg_t *)SP(context) - 1, SP(context) += 8)
#else
#define PC(context) (context)->uc_mcontext.pc
#define SP(context) (context)->uc_mcontext.sp
#define RETURN_TO_CALLER(context) (PC(context) = (context)->uc_mcontext.regs[30] - 4)
#endif

static pid_t executor, reporter;
static int is_finishing;
static pthread_key_t signal_stack;
static sigjmp_buf after_unwinding;
static int is_unwinding;

/* From libgcc_s, if there is one. It cannot be loaded once the heap may be damaged. */
static _Unwind_Reason_Code (*unwind)(_Unwind_Trace_Fn, void *);
static _Unwind_Ptr (*address_in)(struct _Unwind_Context *, int *is_exact);

static void add_frame(uint64_t address) {
    if (control->frame_count < MOST_FRAMES) control->frames[control->frame_count++].address = address;
}

/* Leaves out the frames up to the one at *first, unless that is 0. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *first) {
    int is_exact;
    uint64_t address = address_in(context, &is_exact), *awaited = first;
    if (*awaited) *awaited = address == *awaited ? 0 : *awaited;
    else if (address) add_frame(address - !is_exact);
    return control->frame_count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void copy_text(char *to, size_t size, const char *text) {
    if (text) memcpy(to, text, strnlen(text, size - 1));
}

static void trace(uint64_t first) {
    is_unwinding = 1;
    if (unwind && !sigsetjmp(after_unwinding, 0)) unwind(visit, &first);
    is_unwinding = 0;
    Dl_info own, found;
    dladdr(trace, &own);
    for (struct frame *frame = control->frames; frame < control->frames + control->frame_count; frame++) {
        if (!dladdr((void *)frame->address, &found)) continue;
        frame->offset = frame->address - (uint64_t)(found.dli_sname ? found.dli_saddr : found.dli_fbase);
        copy_text(frame->file, sizeof frame->file, found.dli_fbase == own.dli_fbase ? "tenon-executor" : found.dli_fname);
        copy_text(frame->name, sizeof frame->name, found.dli_sname);
    }
}

static void __attribute__((noreturn)) end(void) {
    for (;;) kill(getpid(), SIGKILL); /* Any other signal might write a core file. */
}

/* Returns on the first thread to come, and there only once. */
static void begin_report(enum cause cause, int number, int code, void *address) {
    pid_t self = syscall(SYS_gettid), first = 0;
    if (!__atomic_compare_exchange_n(&reporter, &first, self, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
        if (first == self && is_unwinding) siglongjmp(after_unwinding, 1); /* The stack is damaged. */
        if (first == self) end();
        for (;;) pause();
    }
    control->number = number, control->code = code, control->fault_address = (uint64_t)address;
    __atomic_store_n(&control->cause, cause, __ATOMIC_SEQ_CST);
    ring_bell();
}

void report_and_end(enum cause cause) {
    begin_report(cause, 0, 0, NULL);
    end();
}

void give_up(const char *reason) {
    while (write(STDERR_FILENO, reason, strlen(reason)) < 0 && errno == EINTR) continue;
    abort();
}

static void on_signal(int number, siginfo_t *info, void *raw) {
    if (getpid() != executor) { /* A child ends as it would natively. */
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    ucontext_t *context = raw;
    uint64_t fault = (uint64_t)info->si_addr;
    int is_fault = number == SIGSEGV && info->si_code > 0;
    int overflows = is_fault && fault && fault - (SP(context) - BELOW_THE_STACK_POINTER) < LARGEST_FRAME
                    && fault != (uint64_t)PC(context);
    begin_report(overflows ? STACK_OVERFLOW : SIGNAL, number, info->si_code, info->si_addr);
    add_frame(PC(context));
    if (is_fault && fault == (uint64_t)PC(context)) { /* A call through a bad pointer. */
        RETURN_TO_CALLER(context);
        add_frame(PC(context));
    }
    trace(PC(context));
    end();
}

/* The last of the exit handlers. The exit goes on, so that streams are flushed. */
static void on_exit_call(int status, void *unused) {
    (void)unused;
    if (getpid() != executor || is_finishing) return;
    begin_report(EXIT, status, 0, NULL);
    trace(0);
}

/* The end that the JVM asks for. */
void finish(void) {
    is_finishing = 1;
    exit(0);
}

static void remove_signal_stack(void *stack) {
    stack_t now;
    if (sigaltstack(NULL, &now) == 0 && now.ss_sp == stack) sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    munmap(stack, SIGNAL_STACK_SIZE);
}

static void add_signal_stack(void) {
    void *stack = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED) return;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
    pthread_setspecific(signal_stack, stack);
}

struct start {
    void *(*function)(void *), *argument;
};

static int (*create_thread)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

static void *run_with_signal_stack(void *copy) {
    struct start start = *(struct start *)copy;
    free(copy);
    add_signal_stack();
    return start.function(start.argument);
}

/* Takes the C library's place, so that a stack overflow is reported on every thread. */
__attribute__((visibility("default"))) int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                                          void *(*function)(void *), void *argument) {
    if (!create_thread) create_thread = dlsym(RTLD_NEXT, "pthread_create");
    if (!control) return create_thread(thread, attributes, function, argument); /* for a preloaded library */
    struct start *start = malloc(sizeof *start);
    if (!start) return EAGAIN;
    *start = (struct start){function, argument};
    int error = create_thread(thread, attributes, run_with_signal_stack, start);
    if (error) free(start);
    return error;
}

static void ignore(int number) { (void)number; }

void prepare_reports(void) {
    executor = getpid();
    pthread_key_create(&signal_stack, remove_signal_stack);
    on_exit(on_exit_call, NULL);
    void *unwinder = dlopen("libgcc_s.so.1", RTLD_LAZY);
    address_in = unwinder ? dlsym(unwinder, "_Unwind_GetIPInfo") : NULL;
    unwind = address_in ? dlsym(unwinder, "_Unwind_Backtrace") : NULL;

    /* The JVM sends SIGQUIT to a call that it gives up on. */
    static const int reported[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS, SIGQUIT};
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < sizeof reported / sizeof *reported; i++) sigaction(reported[i], &action, NULL);
    /* As in a JVM, these are errors of the write. Unlike SIG_IGN, a handler does not pass to other programs. */
    action = (struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
    sigemptyset(&action.sa_mask);
    sigprocmask(SIG_SETMASK, &action.sa_mask, NULL);
}

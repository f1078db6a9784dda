/*
 * Says how a program crashed, and ends it with the signal.
 *
 * Only Java knows the linked functions' names, and one of its threads waits to be asked for them. The crash may have
 * damaged a stack or the heap, or left a lock held. So the report goes in steps, and a fault or a timeout in one of them
 * leads on to the next.
 */
#include "crash.h"
#include "machine.h"
#include "unit.h"
#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

enum { INNER_FRAMES = 24, OUTER_FRAMES = 16, FRAMES = INNER_FRAMES + OUTER_FRAMES, DEEPEST = 1 << 21 };
enum { TEXT_SIZE = 1008, STEP_SECONDS = 5 };
/* glibc keeps this signal for itself, and lets no program block it. */
enum { SIGNAL_SETXID = 33 };

int real_sigaction(int, const struct sigaction *, struct sigaction *) REAL(sigaction);
int real_dladdr(const void *, Dl_info *) REAL(dladdr);

/* CrashReport.java has the same layout. */
struct backtrace {
    void (*named)(void);
    uint64_t count;
    struct frame {
        uintptr_t address;   /* within the instruction that faulted, or that made the call */
        uint64_t is_tenons;
        char text[TEXT_SIZE];
    } frames[FRAMES];
};

enum { RUNNING, ASKING, ANSWERED, NEVER_RAN };

static struct backtrace backtrace;
static size_t depth;
static int state;
static pid_t program, reporter;
static int crash_number;
static siginfo_t *crash_info;
static ucontext_t *crash_context;
static char line[TEXT_SIZE + 128];

static void announce(int news) {
    __atomic_store_n(&state, news, __ATOMIC_RELEASE);
    syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

static int await_other_than(int old) {
    while (__atomic_load_n(&state, __ATOMIC_ACQUIRE) == old) syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, old, NULL);
    return state;
}

void __tenon_expect_crash(void) { program = getpid(); }

void __tenon_expect_no_crash(void) { announce(NEVER_RAN); }

/* For Java: returns the frames to name, or null if the program could not be started. */
struct backtrace *__tenon_program_await_crash(void) { return await_other_than(RUNNING) == ASKING ? &backtrace : NULL; }

static void named(void) { announce(ANSWERED); }

#define say(...) print(snprintf(line, sizeof line, __VA_ARGS__))

static void print(size_t length) { syscall(SYS_write, STDERR_FILENO, line, length < sizeof line ? length : sizeof line - 1); }

static _Noreturn void stand_still(__attribute__((unused)) int number) {
    for (;;) syscall(SYS_futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, NULL);
}

/* Natively they would be gone by now. They must not go on to print, or to end the process in some other way. */
static void stop_other_threads(void) {
    struct sigaction stop = {.sa_handler = stand_still}, before;
    char raw[sizeof stop];
    sigfillset(&stop.sa_mask);
    /* glibc refuses that signal, but the system takes an action that glibc has made for another. */
    real_sigaction(SIGRTMAX, &stop, &before);
    syscall(SYS_rt_sigaction, SIGRTMAX, NULL, raw, NSIG / 8);
    syscall(SYS_rt_sigaction, SIGNAL_SETXID, raw, NULL, NSIG / 8);
    __tenon_signal_program_threads(SIGNAL_SETXID);
}

static const char *description(void) {
    switch (crash_number) {
    case SIGSEGV: return "SIGSEGV (segmentation fault)";
    case SIGBUS: return "SIGBUS (bus error)";
    case SIGFPE: return "SIGFPE (arithmetic exception)";
    case SIGILL: return "SIGILL (illegal instruction)";
    case SIGABRT: return "SIGABRT (aborted)";
    case SIGTRAP: return "SIGTRAP (trap)";
    default: return "SIGSYS (bad system call)";
    }
}

static void print_signal(void) {
    int has_address = (crash_number == SIGSEGV || crash_number == SIGBUS) && crash_info->si_code > 0 &&
                      crash_info->si_code != SI_KERNEL;
    if (__tenon_is_stack_overflow(crash_number, crash_info, crash_context))
        say("tenon: the program crashed: %s: stack overflow\n", description());
    else if (has_address) say("tenon: the program crashed: %s at address 0x%zx\n", description(), (size_t)crash_info->si_addr);
    else say("tenon: the program crashed: %s\n", description());
}

/* The outer frames of a deep stack take turns in the last places. */
static struct frame *frame_at(size_t number) {
    return &backtrace.frames[number < INNER_FRAMES ? number : INNER_FRAMES + (number - INNER_FRAMES) % OUTER_FRAMES];
}

static void add_frame(uintptr_t address) {
    frame_at(depth++)->address = address;
    backtrace.count = depth < FRAMES ? depth : FRAMES;
}

/* The frames up to the one that the signal interrupted are the handler's. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *is_past_handler) {
    int interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    if (*(int *)is_past_handler && address) add_frame(address - !interrupted);
    *(int *)is_past_handler |= interrupted;
    return depth < DEEPEST ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void unwind(void) {
    mcontext_t *registers = &crash_context->uc_mcontext;
    add_frame(program_counter_of(registers));
    if (crash_number == SIGSEGV && crash_info->si_code > 0 && (uintptr_t)crash_info->si_addr == program_counter_of(registers)) {
        undo_call(registers); /* It went to where there is no code, and so no unwind data. */
        add_frame(program_counter_of(registers));
    }
    _Unwind_Backtrace(visit, &(int){0});
}

static void name_library_frames(void) {
    for (struct frame *frame = backtrace.frames; frame < backtrace.frames + backtrace.count; frame++) {
        Dl_info in;
        if (!real_dladdr((void *)frame->address, &in)) continue;
        const char *file = strrchr(in.dli_fname, '/') ? strrchr(in.dli_fname, '/') + 1 : in.dli_fname;
        if (in.dli_sname) snprintf(frame->text, TEXT_SIZE, "%s+0x%zx in %s", in.dli_sname, frame->address - (size_t)in.dli_saddr, file);
        else if (strncmp(in.dli_fname, "/proc/", strlen("/proc/")) != 0)
            snprintf(frame->text, TEXT_SIZE, "?? in %s+0x%zx", file, frame->address - (size_t)in.dli_fbase);
        for (char *c = frame->text; *c; c++) *c = *c < ' ' || *c > '~' ? '?' : *c;
    }
}

static void name_linked_frames(void) {
    backtrace.named = named;
    announce(ASKING);
    await_other_than(ASKING);
}

/* Tenon's own frames are left out, and so is the JVM's that called them, at which unwinding ends. */
static void print_frames(void) {
    size_t shown = 0;
    for (size_t number = 0; number < depth; number++) {
        if (number == INNER_FRAMES && depth > FRAMES) {
            say("  ... %zu more\n", depth - FRAMES);
            number += depth - FRAMES;
            shown += depth - FRAMES;
        }
        const struct frame *frame = frame_at(number);
        int is_jvms = number > 0 && number == depth - 1 && !frame->text[0] && frame_at(number - 1)->is_tenons;
        if (!frame->is_tenons && !is_jvms) say("  #%-2zu 0x%012zx %s\n", shown++, frame->address, frame->text[0] ? frame->text : "??");
    }
}

static void unblock(int number) {
    uint64_t set = 1ul << (number - 1);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &set, NULL, sizeof set);
}

static _Noreturn void die(int number) {
    real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    unblock(number);
    syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), number);
    _exit(128 + number); /* the first process of a namespace ignores it */
}

static _Noreturn void take_remaining_steps(void) {
    static void (*const steps[])(void) = {print_signal, unwind, name_library_frames, name_linked_frames, print_frames};
    static size_t next;
    while (next < sizeof steps / sizeof *steps) {
        alarm(STEP_SECONDS);
        steps[next++]();
    }
    die(crash_number);
}

static void on_setback(int number, siginfo_t *info, void *context) {
    if (syscall(SYS_gettid) == reporter) take_remaining_steps();
    if (number == SIGALRM) syscall(SYS_tgkill, program, reporter, number);
    else if (!__tenon_jvm_takes(number, info, context)) stand_still(number);
}

/* A forked child's crash is for its parent to tell of, and a signal from elsewhere has no place in the program. */
void __tenon_crash(int number, siginfo_t *info, void *context) {
    if (getpid() != program || (info->si_code <= 0 && info->si_code != SI_TKILL)) die(number);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(uint64_t){-1}, NULL, sizeof(uint64_t));
    if (!__atomic_compare_exchange_n(&reporter, &(pid_t){0}, syscall(SYS_gettid), 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        stand_still(number);
    crash_number = number;
    crash_info = info;
    crash_context = context;
    stop_other_threads();
    alarm(0);
    real_sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_IGN}, NULL); /* drops one that is pending */
    struct sigaction setback = {.sa_sigaction = on_setback, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (int other = 1; other < NSIG; other++) {
        if (!is_crash(other) && other != SIGALRM) continue;
        real_sigaction(other, &setback, NULL);
        unblock(other);
    }
    take_remaining_steps();
}

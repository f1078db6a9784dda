/*
 * Says how a program crashed, and ends it with the signal.
 *
 * The crash may have damaged a stack or the heap, or left a lock held. So the report goes in steps, and a fault or a
 * timeout in one of them leads on to the next.
 */
#include "machine.h"
#include "process.h"
#include "run_folder.h"
#include <dlfcn.h>
#include <linux/futex.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

enum { INNER_FRAMES = 24, OUTER_FRAMES = 16, FRAMES = INNER_FRAMES + OUTER_FRAMES, DEEPEST = 1 << 21 };
enum { TEXT_SIZE = 1008, LONGEST_MANGLED = 2000, STEP_SECONDS = 5 };
/* glibc keeps this signal for itself, and lets no program block it. */
enum { SIGNAL_SETXID = 33 };

static struct frame {
    uintptr_t address; /* within the instruction that faulted, or that made the call */
    struct place place;
} frames[FRAMES];

static size_t depth;
static pid_t program, reporter;
static int crash_number;
static siginfo_t *crash_info;
static ucontext_t *crash_context;
static char line[TEXT_SIZE + 128];

void __tenon_expect_crash(void) { program = getpid(); }

#define say(...) print(snprintf(line, sizeof line, __VA_ARGS__))

static void print(size_t length) { syscall(SYS_write, STDERR_FILENO, line, length < sizeof line ? length : sizeof line - 1); }

static _Noreturn void stand_still(__attribute__((unused)) int number) {
    for (;;) syscall(SYS_futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, NULL);
}

static int stop_thread(__attribute__((unused)) int folder, const char *digits) {
    pid_t id = 0;
    while (*digits) id = 10 * id + *digits++ - '0';
    if (id != reporter) syscall(SYS_tgkill, program, id, SIGNAL_SETXID);
    return 1;
}

/* Natively they would be gone by now. They must not go on to print, or to end the process in some other way. */
static void stop_other_threads(void) {
    struct sigaction stop = {.sa_handler = stand_still}, before;
    char raw[sizeof stop];
    sigfillset(&stop.sa_mask);
    /* glibc refuses that signal, but the system takes an action that glibc has made for another. */
    __sigaction(SIGRTMAX, &stop, &before);
    syscall(SYS_rt_sigaction, SIGRTMAX, NULL, raw, NSIG / 8);
    syscall(SYS_rt_sigaction, SIGNAL_SETXID, raw, NULL, NSIG / 8);
    for_each_entry(syscall(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC), stop_thread);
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
    return &frames[number < INNER_FRAMES ? number : INNER_FRAMES + (number - INNER_FRAMES) % OUTER_FRAMES];
}

static void add_frame(uintptr_t address) { frame_at(depth++)->address = address; }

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

#define FOR_EACH_FRAME for (struct frame *frame = frames; frame < frames + (depth < FRAMES ? depth : FRAMES); frame++)

static void name_program_frames(void) {
    FOR_EACH_FRAME __tenon_find_in_program(frame->address, &frame->place);
}

static void name_library_frames(void) {
    FOR_EACH_FRAME {
        Dl_info in;
        if (frame->place.input || frame->place.is_tenons || !dladdr((void *)frame->address, &in)) continue;
        frame->place = (struct place){in.dli_sname, in.dli_fname, (uintptr_t)in.dli_saddr, (uintptr_t)in.dli_fbase, .is_library = 1};
    }
}

/* Late, since the demangler needs the system's loader and the heap, and may wait for them in vain. */
static void demangle(void) {
    char *(*demangler)(const char *, char *, size_t *, int *) = NULL;
    FOR_EACH_FRAME {
        const char *name = frame->place.function;
        if (!name || strncmp(name, "_Z", 2) != 0 || strlen(name) > LONGEST_MANGLED) continue;
        if (!demangler) demangler = dlsym(RTLD_DEFAULT, "__cxa_demangle");
        void *library = demangler ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
        if (library) demangler = dlsym(library, "__cxa_demangle");
        char *plain = demangler ? demangler(name, NULL, NULL, NULL) : NULL;
        if (plain) frame->place.function = plain;
    }
}

/* Takes the label out of a function's name, and the input out of the label. */
static struct place without_label(struct place place) {
    static char name[TEXT_SIZE], input[TEXT_SIZE];
    snprintf(name, sizeof name, "%s", place.is_labelled ? place.function : "");
    char *label = strchr(name, '['), *colon = label ? strstr(label, ": ") : NULL, *end = colon ? strstr(colon, "]::") : NULL;
    if (!end) return place;
    snprintf(input, sizeof input, "%.*s", (int)(end - colon - 2), colon + 2);
    memmove(label, end + 3, strlen(end + 3) + 1);
    place.function = name, place.input = input;
    return place;
}

/* As Problem.printable does, so that a name cannot steer the terminal. */
static const char *printable(const char *text) {
    static char escaped[TEXT_SIZE];
    char *out = escaped;
    for (const unsigned char *in = (const unsigned char *)text; *in && out < escaped + sizeof escaped - 8; in++) {
        unsigned wide = in[0] == 0xe2 && in[1] && in[2] ? 0x2000 | (in[1] & 0x3f) << 6 | (in[2] & 0x3f) : 0;
        if (*in < ' ' || *in == 0x7f) out += sprintf(out, "\\x%02x", *in);
        else if (in[0] == 0xc2 && in[1] >= 0x80 && in[1] < 0xa0) out += sprintf(out, "\\x%02x", *++in);
        else if ((wide >= 0x2028 && wide <= 0x202e) || (wide >= 0x2066 && wide <= 0x2069)) out += sprintf(out, "\\u%04x", wide), in += 2;
        else *out++ = *in;
    }
    *out = 0;
    return escaped;
}

static void print_frame(size_t number, const struct frame *frame) {
    static char text[TEXT_SIZE];
    const struct place plain = without_label(frame->place), *place = &plain;
    const char *input = place->input && place->is_library && strrchr(place->input, '/') ? strrchr(place->input, '/') + 1 : place->input;
    if (!input) snprintf(text, sizeof text, "??");
    else if (place->function) snprintf(text, sizeof text, "%s+0x%zx in %s", place->function, frame->address - place->function_start, input);
    else snprintf(text, sizeof text, "?? in %s+0x%zx", input, frame->address - place->input_start);
    say("  #%-2zu 0x%012zx %s\n", number, frame->address, printable(text));
}

/* Tenon's own frames are left out, and so are those that called main. */
static void print_frames(void) {
    size_t shown = 0, end = depth;
    for (size_t number = depth > FRAMES ? depth - OUTER_FRAMES : 0; number < depth; number++) {
        const char *function = without_label(frame_at(number)->place).function;
        if (function && strcmp(function, "main") == 0) end = number + 1;
    }
    for (size_t number = 0; number < end; number++) {
        if (number == INNER_FRAMES && depth > FRAMES) {
            say("  ... %zu more\n", depth - FRAMES);
            number += depth - FRAMES;
            shown += depth - FRAMES;
        }
        if (!frame_at(number)->place.is_tenons) print_frame(shown++, frame_at(number));
    }
}

static void unblock(int number) {
    uint64_t set = 1ul << (number - 1);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &set, NULL, sizeof set);
}

static _Noreturn void die(int number) {
    __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    unblock(number);
    syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), number);
    _exit(128 + number); /* the first process of a namespace ignores it */
}

static _Noreturn void take_remaining_steps(void) {
    static void (*const steps[])(void) = {print_signal, unwind, name_program_frames, name_library_frames, demangle, print_frames};
    static size_t next;
    while (next < sizeof steps / sizeof *steps) {
        alarm(STEP_SECONDS);
        steps[next++]();
    }
    die(crash_number);
}

static void on_setback(int number) {
    if (syscall(SYS_gettid) == reporter) take_remaining_steps();
    if (number == SIGALRM) syscall(SYS_tgkill, program, reporter, number);
    else stand_still(number);
}

/* A forked child's crash is for its parent to tell of, and a signal from elsewhere has no place in the program. */
_Noreturn void __tenon_crash(int number, siginfo_t *info, void *context) {
    if (getpid() != program || (info->si_code <= 0 && info->si_code != SI_TKILL)) die(number);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(uint64_t){-1}, NULL, sizeof(uint64_t));
    if (!__atomic_compare_exchange_n(&reporter, &(pid_t){0}, syscall(SYS_gettid), 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        stand_still(number);
    crash_number = number;
    crash_info = info;
    crash_context = context;
    stop_other_threads();
    alarm(0);
    __sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_IGN}, NULL); /* drops one that is pending */
    struct sigaction setback = {.sa_handler = on_setback, .sa_flags = SA_ONSTACK | SA_NODEFER};
    for (int other = 1; other < NSIG; other++) {
        if (!is_crash(other) && other != SIGALRM) continue;
        __sigaction(other, &setback, NULL);
        unblock(other);
    }
    take_remaining_steps();
}

/*
 * Finds the ranges of memory that some thread is in, or may return to: any word of its stack that points into one counts.
 *
 * A thread that waits in the kernel is read from outside, since a signal would cut its wait short. One that is running
 * is sent a signal, and reads itself. No thread is ever held up, so two scans cannot wait for each other.
 */
#include "machine.h"
#include "ranges.h"
#include "unit.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { ATTEMPTS = 200, PAUSE_MICROSECONDS = 500, POLL_MICROSECONDS = 20, CHUNK_WORDS = 2048 };

/* The outcome for one thread is a verdict, or this. */
enum { AGAIN = -1 };

/* The caller lets one scan run at a time. */
static struct {
    struct question question;
    struct range *mappings;
    size_t mapping_count;
    int memory, signal;
    volatile pid_t asked;
    volatile int answer;
    sem_t answered;
} scan;

static pid_t this_thread(void) { return syscall(SYS_gettid); }

static void note(const uintptr_t *words, size_t count, int of_scanner) {
    for (size_t i = 0; i < count; i++) note_address(&scan.question, as_code_address(words[i]), of_scanner);
}

/* glibc keeps a thread's own record at the top of its stack. On any other stack, the frames below are out of sight. */
static struct range stack_of(pid_t thread, uintptr_t pointer) {
    const struct range *mapping = range_of(scan.mappings, scan.mapping_count, pointer);
    uintptr_t record = 0;
    size_t size;
    if (!mapping) return (struct range){0, 0};
    uintptr_t start = (pointer - mapping->start > RED_ZONE ? pointer - RED_ZONE : mapping->start) & -sizeof(uintptr_t);
    syscall(SYS_get_robust_list, thread, &record, &size);
    if (record > pointer && record < mapping->end) return (struct range){start, record};
    extern void *first_stack_end REAL(__libc_stack_end);
    int first = (uintptr_t)first_stack_end >= pointer && (uintptr_t)first_stack_end < mapping->end;
    return first ? (struct range){start, mapping->end} : (struct range){0, 0};
}

static int scan_own_stack(uintptr_t pointer, int of_scanner) {
    struct range stack = stack_of(this_thread(), pointer);
    note((const uintptr_t *)stack.start, (stack.end - stack.start) / sizeof(uintptr_t), of_scanner);
    return stack.end ? PROVEN : FOREIGN_STACK;
}

static __attribute__((noinline)) void answer(const mcontext_t *registers) {
    int error = errno;
    note(registers_of(registers), REGISTER_COUNT, 0);
#ifdef __x86_64__
    if (extended_registers_of(registers)) note(extended_registers_of(registers), EXTENDED_REGISTER_COUNT, 0);
#endif
    scan.answer = scan_own_stack(stack_pointer_of(registers), 0);
    errno = error;
}

/* It ends in a tail call, so that none of it is left to run once the scan has gone on. */
static void on_signal(__attribute__((unused)) int number, __attribute__((unused)) siginfo_t *info, void *context) {
    if (scan.asked != this_thread()) return;
    answer(&((ucontext_t *)context)->uc_mcontext);
    sem_post(&scan.answered);
}

/* Returns false if the thread has ended. */
static int read_about(pid_t thread, const char *name, char *text, size_t size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    if (file >= 0) close(file);
    text[length < 0 ? 0 : length] = 0;
    return length > 0;
}

struct status {
    int known, alive;
    uint64_t switches, blocked, pending;
};

static uint64_t field(const char *text, const char *name, int base) {
    const char *at = strstr(text, name);
    return at ? strtoull(at + strlen(name), NULL, base) : 0;
}

static struct status status_of(pid_t thread) {
    static char text[16384];
    if (!read_about(thread, "status", text, sizeof text)) {
        int ended = syscall(SYS_tgkill, getpid(), thread, 0) != 0;
        return (struct status){.known = ended};
    }
    return (struct status){
        .known = strstr(text, "\nvoluntary_ctxt_switches:") != NULL,
        .alive = !strstr(text, "\nState:\tZ") && !strstr(text, "\nState:\tX"),
        .switches = field(text, "\nvoluntary_ctxt_switches:", 10) + field(text, "\nnonvoluntary_ctxt_switches:", 10),
        .blocked = field(text, "\nSigBlk:", 16),
        .pending = field(text, "\nSigPnd:", 16)};
}

/* Only a system call shows all that matters: a thread that waits for a page may have its target in a register. */
static int is_waiting(pid_t thread, uintptr_t *pointer, uintptr_t *counter) {
    char text[256];
    return read_about(thread, "syscall", text, sizeof text) &&
           sscanf(text, "%*u %*x %*x %*x %*x %*x %*x %lx %lx", pointer, counter) == 2;
}

static int scan_waiting(pid_t thread, uint64_t switches, uintptr_t pointer, uintptr_t counter) {
    static uintptr_t words[CHUNK_WORDS];
    struct range stack = stack_of(thread, pointer);
    note(&counter, 1, 0);
    for (uintptr_t at = stack.start; at < stack.end; at += sizeof words) {
        size_t size = stack.end - at < sizeof words ? stack.end - at : sizeof words;
        if (pread(scan.memory, words, size, at) != (ssize_t)size) return AGAIN;
        note(words, size / sizeof *words, 0);
    }
    /* If it has run meanwhile, it has been switched out once more since, or is running now. */
    if (!is_waiting(thread, &pointer, &counter) || status_of(thread).switches != switches) return AGAIN;
    return stack.end ? PROVEN : FOREIGN_STACK;
}

/* Borrows a signal that nothing uses, until the scan ends. A goroutine's own stack has no room for a handler. */
static int borrow_signal(void) {
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK}, before;
    sigfillset(&ours.sa_mask);
    for (int number = SIGRTMAX - 3; !scan.signal && number >= SIGRTMIN; number--) {
        if (sigaction(number, NULL, &before) != 0 || before.sa_handler != SIG_DFL) continue;
        if (sigaction(number, &ours, &before) == 0 && before.sa_handler == SIG_DFL) scan.signal = number;
        else sigaction(number, &before, NULL);
    }
    return scan.signal;
}

/* It polls, since glibc before 2.30 times a semaphore only by a clock that may be set back. */
static int await_answer(void) {
    for (int pause = POLL_MICROSECONDS; sem_trywait(&scan.answered) != 0; pause *= 2) {
        if (pause > 10 * PAUSE_MICROSECONDS) return 0;
        usleep(pause);
    }
    return 1;
}

static int scan_running(pid_t thread, uint64_t blocked) {
    if (!borrow_signal()) return NO_FREE_SIGNAL;
    uint64_t bit = 1ull << (scan.signal - 1);
    if (blocked & bit) return AGAIN;
    scan.asked = thread;
    if (syscall(SYS_tgkill, getpid(), thread, scan.signal) != 0) return AGAIN;
    for (int attempt = 0; !await_answer(); attempt++) {
        struct status now = status_of(thread);
        if (now.known && !now.alive) return sem_trywait(&scan.answered) == 0 ? scan.answer : PROVEN;
        if (attempt < ATTEMPTS && !(now.pending & now.blocked & bit)) continue;
        if (now.pending & bit) {
            /* Ignoring a signal drops it. A handler that began just before has the time of one more wait. */
            signal(scan.signal, SIG_IGN);
            signal(scan.signal, SIG_DFL);
            scan.signal = 0;
            return await_answer() ? scan.answer : NO_ANSWER;
        }
        if (attempt > 10 * ATTEMPTS) return NO_ANSWER; /* it has taken the signal some other way */
    }
    return scan.answer;
}

static enum verdict scan_thread(pid_t thread) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct status status = status_of(thread);
        if (!status.known || !status.alive) return status.known ? PROVEN : THREAD_UNREAD;
        uintptr_t pointer, counter;
        /* One that keeps waking is asked in the end. */
        int outside = is_waiting(thread, &pointer, &counter) && (attempt < ATTEMPTS / 8 || attempt % 2);
        int outcome =
            outside ? scan_waiting(thread, status.switches, pointer, counter) : scan_running(thread, status.blocked);
        if (outcome != AGAIN) return outcome;
        if (!outside) usleep(PAUSE_MICROSECONDS);
    }
    return NO_ANSWER;
}

static int read_mappings(void) {
    FILE *maps = fopen("/proc/self/maps", "re");
    size_t capacity = 0;
    struct range mapping;
    scan.mapping_count = 0;
    while (maps && fscanf(maps, "%lx-%lx%*[^\n]", &mapping.start, &mapping.end) == 2) {
        if (scan.mapping_count == capacity) {
            struct range *more = realloc(scan.mappings, (capacity = 2 * capacity + 256) * sizeof mapping);
            if (!more) break;
            scan.mappings = more;
        }
        scan.mappings[scan.mapping_count++] = mapping;
    }
    return maps && fclose(maps) == 0;
}

static int is_thread(const struct dirent *entry) { return entry->d_name[0] != '.'; }

/* Sandboxes and emulators leave out what a scan relies on. */
static int hides_threads(void) {
    uintptr_t record = 0;
    size_t size;
    if (syscall(SYS_get_robust_list, 0, &record, &size) != 0 || !record) return 1;
    return access("/proc/thread-self/syscall", F_OK) != 0 && errno == ENOENT;
}

/* Sets a byte for each range that is in use. */
enum verdict __tenon_scan_threads(const struct range *ranges, size_t count, unsigned char *used) {
    scan.question = (struct question){ranges, count, used};
    sem_init(&scan.answered, 0, 0);
    scan.memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    /* A thread that begins later begins outside the ranges. The mappings come second, to include every stack. */
    struct dirent **threads = NULL;
    int thread_count = scandir("/proc/self/task", &threads, is_thread, NULL);
    uintptr_t callers = (uintptr_t)__builtin_frame_address(0) + RED_ZONE;
    int verdict = thread_count <= 0 || !read_mappings() ? THREAD_UNREAD : scan_own_stack(callers, 1);
    if (hides_threads()) verdict = THREADS_HIDDEN;
    for (int i = 0; i < thread_count; i++) {
        pid_t thread = atoi(threads[i]->d_name);
        if (verdict == PROVEN && thread != this_thread()) verdict = scan_thread(thread);
        free(threads[i]);
    }
    scan.asked = 0;
    if (scan.signal) signal(scan.signal, SIG_DFL);
    scan.signal = 0;
    if (scan.memory >= 0) close(scan.memory);
    free(threads);
    free(scan.mappings);
    scan.mappings = NULL;
    return verdict;
}

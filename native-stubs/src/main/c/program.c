/* Makes a JVM's process look fresh to a program, and runs that program's main. */
#include "crash.h"
#include "machine.h"
#include "unit.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { MAX_THREADS = 32768, ANSWER_SECONDS = 2 };

int real_sigaction(int, const struct sigaction *, struct sigaction *) REAL(sigaction);
sighandler_t real_signal(int, sighandler_t) REAL(signal);

struct threads {
    size_t count;
    pid_t ids[MAX_THREADS];
};

static struct threads jvm_threads;
/* The exceptions in MXCSR that the program has raised, as against those that Java code has. */
static unsigned program_float_flags;
static sem_t deafened;

/* Allocates nothing, since a crash may have left the heap locked. */
static void list_other_threads(struct threads *threads) {
    static _Alignas(struct dirent64) char entries[4096];
    int folder = syscall(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC);
    threads->count = 0;
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen) {
            pid_t id = atoi(((struct dirent64 *)at)->d_name);
            if (id > 0 && id != syscall(SYS_gettid) && threads->count < MAX_THREADS) threads->ids[threads->count++] = id;
        }
    }
    syscall(SYS_close, folder);
}

/* The mask in the context is the one that the thread has when the handler returns. */
static void block_signals_on_return(__attribute__((unused)) int signal, __attribute__((unused)) siginfo_t *info,
                                    void *context) {
    for (int number = 1; number < NSIG; number++)
        if (!is_fault(number)) sigaddset(&((ucontext_t *)context)->uc_sigmask, number);
    sem_post(&deafened);
}

/* A signal for the process goes to any thread that does not block it, and the program expects one of its own. */
static void deafen_jvm_threads(void) {
    struct sigaction block = {.sa_sigaction = block_signals_on_return, .sa_flags = SA_SIGINFO | SA_RESTART}, before;
    struct timespec deadline = {.tv_sec = time(NULL) + ANSWER_SECONDS};
    sigfillset(&block.sa_mask); /* a thread may be held up between its answer and the handler's return */
    sem_init(&deafened, 0, 0);
    real_sigaction(SIGRTMAX, &block, &before);
    list_other_threads(&jvm_threads);
    size_t asked = 0;
    for (size_t i = 0; i < jvm_threads.count; i++)
        asked += syscall(SYS_tgkill, getpid(), jvm_threads.ids[i], SIGRTMAX) == 0;
    while (asked > 0 && (sem_timedwait(&deafened, &deadline) == 0 ? asked-- : errno == EINTR)) {}
    real_signal(SIGRTMAX, SIG_IGN); /* drops it for a thread that had it blocked */
    real_sigaction(SIGRTMAX, &before, NULL);
}

/* The JVM's own descriptors are its run-time image, and a socket whose other end was its own too. */
static void keep_jvm_descriptors_from_children(void) {
    static const char image[] = "/lib/modules";
    DIR *folder = opendir("/proc/self/fd");
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        char target[PATH_MAX];
        struct ucred peer;
        int descriptor = atoi(entry->d_name);
        ssize_t length = readlinkat(dirfd(folder), entry->d_name, target, sizeof target), tail = sizeof image - 1;
        int is_image = length >= tail && memcmp(target + length - tail, image, tail) == 0;
        int is_own = getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
                     peer.pid == getpid();
        if (descriptor > STDERR_FILENO && (is_image || is_own)) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    if (folder) closedir(folder);
}

/* ignored has a bit for each signal that was ignored before the JVM put in a handler. */
void __tenon_program_prepare(char **arguments, char **environment, uint64_t ignored, jvm_handler *jvm) {
    deafen_jvm_threads();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now, fresh = {.sa_handler = ignored >> (number - 1) & 1 ? SIG_IGN : SIG_DFL};
        if (!is_crash(number) && real_sigaction(number, NULL, &now) == 0 && has_handler(&now))
            real_sigaction(number, &fresh, NULL);
    }
    __tenon_expect_crash();
    __tenon_note_main_stack();
    __tenon_guard_main_stack();
    __tenon_take_crash_signals(jvm);
    sigset_t quit;
    sigemptyset(&quit);
    sigaddset(&quit, SIGQUIT);
    pthread_sigmask(SIG_UNBLOCK, &quit, NULL);
    setlocale(LC_ALL, "C");
    environ = environment;
    __tenon_give_loader_arguments(arguments);
    program_invocation_name = arguments[0];
    program_invocation_short_name = strrchr(arguments[0], '/') ? strrchr(arguments[0], '/') + 1 : arguments[0];
}

/* The program could not be started, and its code and this are about to be unloaded. */
void __tenon_program_abandon(void) {
    __tenon_return_crash_signals();
    __tenon_leave_main_stack();
    __tenon_expect_no_crash();
}

size_t __tenon_signal_program_threads(int number) {
    static struct threads now;
    size_t count = 0;
    list_other_threads(&now);
    for (size_t i = 0; i < now.count; i++) {
        size_t known = 0;
        while (known < jvm_threads.count && jvm_threads.ids[known] != now.ids[i]) known++;
        if (known == jvm_threads.count) count += syscall(SYS_tgkill, getpid(), now.ids[i], number) == 0;
    }
    return count;
}

static void *exit_with_last_thread(void *mask) {
    while (__tenon_signal_program_threads(0) > 0) usleep(1000);
    pthread_sigmask(SIG_SETMASK, mask, NULL);
    exit(0);
}

/* After pthread_exit in main a process ends with its last thread, but the JVM's never end. */
static void main_thread_ends(void *mask) {
    pthread_t watcher;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, mask);
    pthread_create(&watcher, NULL, exit_with_last_thread, mask);
}

static void enter_program(void) {
    static int entered;
    if (!entered++) {
        keep_jvm_descriptors_from_children();
        clear_other_float_flags();
    }
    set_float_flags(program_float_flags);
    __tenon_note_java_runs(0);
}

void __tenon_program_construct(void (*constructor)(int, char **, char **), int count, char **arguments) {
    enter_program();
    constructor(count, arguments, environ);
    program_float_flags = float_flags();
    __tenon_note_java_runs(1);
}

void __tenon_program_run(int (*main)(int, char **, char **), int count, char **arguments) {
    static sigset_t mask;
    enter_program();
    int status;
    pthread_cleanup_push(main_thread_ends, &mask);
    errno = 0;
    status = main(count, arguments, environ);
    pthread_cleanup_pop(0);
    exit(status);
}

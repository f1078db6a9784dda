/* Makes a JVM's process look fresh to a program, and runs that program's main. */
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

enum { MAX_JVM_THREADS = 1024, ANSWER_SECONDS = 2 };

int real_sigaction(int, const struct sigaction *, struct sigaction *) REAL(sigaction);
sighandler_t real_signal(int, sighandler_t) REAL(signal);

struct threads {
    size_t count;
    pid_t ids[MAX_JVM_THREADS];
};

static struct threads jvm_threads;
/* For faults: what is in force while Java runs, and while the program does. */
static struct sigaction jvm_actions[NSIG], program_actions[NSIG];
/* The exceptions in MXCSR that the program has raised, as against those that Java code has. */
static unsigned program_float_flags;
static sem_t deafened;
static int (*jvm_takes_fault)(int, siginfo_t *, void *, int);

/* The JVM needs these for as long as Java code may run. */
static int is_fault(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL;
}

static void list_other_threads(struct threads *threads) {
    DIR *folder = opendir("/proc/self/task");
    threads->count = 0;
    for (struct dirent *entry; folder && (entry = readdir(folder)) && threads->count < MAX_JVM_THREADS;) {
        pid_t id = atoi(entry->d_name);
        if (id > 0 && id != syscall(SYS_gettid)) threads->ids[threads->count++] = id;
    }
    if (folder) closedir(folder);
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

static int has_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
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
void __tenon_program_prepare(char **arguments, char **environment, uint64_t ignored) {
    deafen_jvm_threads();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now, fresh = {.sa_handler = ignored >> (number - 1) & 1 ? SIG_IGN : SIG_DFL};
        if (is_fault(number)) real_sigaction(number, NULL, &jvm_actions[number]);
        else if (real_sigaction(number, NULL, &now) == 0 && has_handler(&now)) real_sigaction(number, &fresh, NULL);
    }
    sigset_t quit;
    sigemptyset(&quit);
    sigaddset(&quit, SIGQUIT);
    pthread_sigmask(SIG_UNBLOCK, &quit, NULL);
    setlocale(LC_ALL, "C");
    environ = environment;
    program_invocation_name = arguments[0];
    program_invocation_short_name = strrchr(arguments[0], '/') ? strrchr(arguments[0], '/') + 1 : arguments[0];
}

static int only_jvm_threads_remain(void) {
    static struct threads now;
    list_other_threads(&now);
    for (size_t i = 0; i < now.count; i++) {
        size_t known = 0;
        while (known < jvm_threads.count && jvm_threads.ids[known] != now.ids[i]) known++;
        if (known == jvm_threads.count) return 0;
    }
    return 1;
}

static void *exit_with_last_thread(void *mask) {
    while (!only_jvm_threads_remain()) usleep(1000);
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

/* Java code goes on running beside some programs. Its faults are then the JVM's, and all others the program's. */
static void on_shared_fault(int number, siginfo_t *info, void *context) {
    struct sigaction *own = &program_actions[number];
    if (info->si_code > 0 && jvm_takes_fault(number, info, context, 0)) return;
    if (has_handler(own)) {
        void (*handler)(int, siginfo_t *, void *) = own->sa_sigaction;
        if (own->sa_flags & SA_RESETHAND) own->sa_handler = SIG_DFL;
        handler(number, info, context);
    } else if (info->si_code > 0 || own->sa_handler == SIG_DFL) {
        real_signal(number, SIG_DFL);
        if (info->si_code <= 0) raise(number); /* a real fault comes again by itself */
    }
}

static int share_fault(int number) {
    struct sigaction shared = program_actions[number];
    shared.sa_sigaction = on_shared_fault;
    shared.sa_flags = (shared.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    return real_sigaction(number, &shared, NULL);
}

/* What such a program calls, so that it sees and sets its own actions, and the JVM is never without its faults. */
int __tenon_program_sigaction(int number, const struct sigaction *wanted, struct sigaction *before) {
    if (!is_fault(number) || !jvm_takes_fault) return real_sigaction(number, wanted, before);
    struct sigaction own = program_actions[number];
    if (wanted) program_actions[number] = *wanted;
    if (before) *before = own;
    return wanted ? share_fault(number) : 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags) {
    struct sigaction wanted = {.sa_handler = handler, .sa_flags = flags}, before;
    return __tenon_program_sigaction(number, &wanted, &before) == 0 ? before.sa_handler : SIG_ERR;
}

sighandler_t __tenon_program_signal(int number, sighandler_t handler) {
    return is_fault(number) ? set_handler(number, handler, SA_RESTART) : real_signal(number, handler);
}

sighandler_t __tenon_program___sysv_signal(int number, sighandler_t handler) {
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

/* Takes over whichever actions the program has by now. The function is the JVM's JVM_handle_linux_signal. */
void __tenon_program_share_faults(int (*jvm_function)(int, siginfo_t *, void *, int)) {
    jvm_takes_fault = jvm_function;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;
        if (!is_fault(number) || real_sigaction(number, NULL, &now) != 0 || now.sa_sigaction == on_shared_fault) continue;
        if (now.sa_handler != jvm_actions[number].sa_handler) program_actions[number] = now;
        share_fault(number);
    }
}

/* An action that is not the JVM's is a shared library's, whose constructor set it, and stays. */
static void enter_program(void) {
    static int entered;
    if (!entered++) {
        keep_jvm_descriptors_from_children();
        clear_other_float_flags();
    }
    set_float_flags(program_float_flags);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;
        if (is_fault(number) && real_sigaction(number, NULL, &now) == 0 && now.sa_handler == jvm_actions[number].sa_handler)
            real_sigaction(number, &program_actions[number], NULL);
    }
}

void __tenon_program_construct(void (*constructor)(int, char **, char **), int count, char **arguments) {
    enter_program();
    constructor(count, arguments, environ);
    program_float_flags = float_flags();
    if (jvm_takes_fault) {
        __tenon_program_share_faults(jvm_takes_fault);
        return;
    }
    for (int number = 1; number < NSIG; number++)
        if (is_fault(number) && jvm_threads.count > 0) real_sigaction(number, &jvm_actions[number], &program_actions[number]);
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

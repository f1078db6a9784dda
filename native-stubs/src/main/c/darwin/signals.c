/* Signals, and the statuses of children, which hold their numbers. */
#include "darwin.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* By Darwin's number. Linux has no SIGEMT and no SIGINFO. */
static const signed char host_signals[] = {
    0,       SIGHUP, SIGINT,  SIGQUIT, SIGILL,    SIGTRAP, SIGABRT,  -1,      SIGFPE,  SIGKILL, SIGBUS,
    SIGSEGV, SIGSYS, SIGPIPE, SIGALRM, SIGTERM,   SIGURG,  SIGSTOP,  SIGTSTP, SIGCONT, SIGCHLD, SIGTTIN,
    SIGTTOU, SIGIO,  SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGWINCH, -1,      SIGUSR1, SIGUSR2,
};

static volatile sighandler_t handlers[NSIG];

static int signal_from_darwin(int number) { return (size_t)number < COUNT(host_signals) ? host_signals[number] : -1; }

int signal_to_darwin(int number) {
    for (size_t darwin = 0; darwin < COUNT(host_signals); darwin++)
        if (host_signals[darwin] == number) return darwin;
    return number;
}

static void dispatch(int number) { handlers[number](signal_to_darwin(number)); }

/* A set has a bit for each signal, from 1. */
static sigset_t set_from_darwin(uint32_t set) {
    sigset_t host;
    sigemptyset(&host);
    for (size_t number = 1; number < COUNT(host_signals); number++)
        if (set >> (number - 1) & 1 && host_signals[number] > 0) sigaddset(&host, host_signals[number]);
    return host;
}

static uint32_t set_to_darwin(const sigset_t *host) {
    uint32_t set = 0;
    for (size_t number = 1; number < COUNT(host_signals); number++)
        if (host_signals[number] > 0 && sigismember(host, host_signals[number])) set |= 1u << (number - 1);
    return set;
}

struct action {
    sighandler_t handler;
    uint32_t mask;
    int flags;
};

enum { DARWIN_SA_RESTART = 0x2 };

/* SA_SIGINFO is not among the flags: such a handler is given the machine's state as Darwin lays it out. */
int darwin_sigaction(int number, const struct action *wanted, struct action *before) {
    static const struct flag known[] = {{0x1, SA_ONSTACK},
                                        {DARWIN_SA_RESTART, SA_RESTART},
                                        {0x8, SA_NOCLDSTOP},
                                        {0x10, SA_NODEFER},
                                        {0x20, SA_NOCLDWAIT}};
    enum { DARWIN_SA_RESETHAND = 0x4 }; /* Linux's is the sign bit */
    int host = signal_from_darwin(number);
    int flags = wanted ? flags_from_darwin(wanted->flags & ~DARWIN_SA_RESETHAND, known, COUNT(known)) : 0;
    if (host <= 0 || flags < 0) return fail(EINVAL);
    sighandler_t adapted = handlers[host];
    struct sigaction new, old;
    if (wanted) {
        int is_function = wanted->handler != SIG_DFL && wanted->handler != SIG_IGN;
        if (is_function) handlers[host] = wanted->handler;
        new = (struct sigaction){.sa_handler = is_function ? dispatch : wanted->handler,
                                 .sa_mask = set_from_darwin(wanted->mask),
                                 .sa_flags = flags | (wanted->flags & DARWIN_SA_RESETHAND ? SA_RESETHAND : 0)};
    }
    if (sigaction(host, wanted ? &new : NULL, &old) != 0) return -1;
    if (before) {
        *before = (struct action){old.sa_handler == dispatch ? adapted : old.sa_handler, set_to_darwin(&old.sa_mask),
                                  flags_to_darwin(old.sa_flags, known, COUNT(known))};
        before->flags |= old.sa_flags & SA_RESETHAND ? DARWIN_SA_RESETHAND : 0;
    }
    return 0;
}

sighandler_t darwin_signal(int number, sighandler_t handler) {
    struct action before;
    return darwin_sigaction(number, &(struct action){handler, 0, DARWIN_SA_RESTART}, &before) ? SIG_ERR
                                                                                              : before.handler;
}

/* Darwin numbers the three ways of changing a mask from 1, and Linux from 0. */
int darwin_pthread_sigmask(int how, const uint32_t *set, uint32_t *before) {
    sigset_t host = set_from_darwin(set ? *set : 0), old;
    int error = pthread_sigmask(how - 1, set ? &host : NULL, &old);
    if (!error && before) *before = set_to_darwin(&old);
    return error;
}

int darwin_sigprocmask(int how, const uint32_t *set, uint32_t *before) {
    return darwin_pthread_sigmask(how, set, before) ? fail(EINVAL) : 0;
}

int darwin_sigemptyset(uint32_t *set) { return *set = 0; }
int darwin_sigfillset(uint32_t *set) { return *set = ~0u, 0; }
int darwin_sigaddset(uint32_t *set, int number) { return *set |= 1u << (number - 1), 0; }
int darwin_sigdelset(uint32_t *set, int number) { return *set &= ~(1u << (number - 1)), 0; }
int darwin_sigismember(const uint32_t *set, int number) { return *set >> (number - 1) & 1; }

int darwin_pthread_kill(pthread_t thread, int number) { return pthread_kill(thread, signal_from_darwin(number)); }
int darwin_raise(int number) { return raise(signal_from_darwin(number)); }
int darwin_kill(pid_t process, int number) { return kill(process, signal_from_darwin(number)); }
char *darwin_strsignal(int number) { return strsignal(signal_from_darwin(number)); }

int status_to_darwin(int status) {
    enum { DARWIN_SIGCONT = 19 };
    if (status == -1 || WIFEXITED(status)) return status;
    if (WIFCONTINUED(status)) return W_STOPCODE(DARWIN_SIGCONT);
    if (WIFSTOPPED(status)) return W_STOPCODE(signal_to_darwin(WSTOPSIG(status)));
    return (status & WCOREFLAG) | signal_to_darwin(WTERMSIG(status));
}

pid_t darwin_waitpid(pid_t process, int *status, int options) {
    static const struct flag known[] = {{0x1, WNOHANG}, {0x2, WUNTRACED}, {0x10, WCONTINUED}};
    int host = flags_from_darwin(options, known, COUNT(known));
    pid_t child = host < 0 ? -1 : waitpid(process, status, host);
    if (child > 0 && status) *status = status_to_darwin(*status);
    return child;
}

pid_t darwin_wait(int *status) { return darwin_waitpid(-1, status, 0); }
int darwin_system(const char *command) { return command ? status_to_darwin(system(command)) : system(NULL); }

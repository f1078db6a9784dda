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

sighandler_t darwin_signal(int number, sighandler_t handler) {
    int host = signal_from_darwin(number), is_function = handler != SIG_DFL && handler != SIG_IGN;
    if (host <= 0) return fail(EINVAL), SIG_ERR;
    sighandler_t adapted = handlers[host];
    if (is_function) handlers[host] = handler;
    sighandler_t before = signal(host, is_function ? dispatch : handler);
    return before == dispatch ? adapted : before;
}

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

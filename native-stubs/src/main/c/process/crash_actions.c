/* The default action of a signal that means a crash is a handler that reports it first. The program sees the default. */
#include "process.h"

/* The C library's second name for signal. */
sighandler_t ssignal(int, sighandler_t);

static int reports;

/* The report wants the stack that the signal interrupted as it is, and the second one to run on. */
static const struct sigaction reporting = {.sa_sigaction = __tenon_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};

static int set_action(int number, const struct sigaction *wanted, struct sigaction *before) {
    int stands_in = reports && is_crash(number) && wanted && wanted->sa_handler == SIG_DFL;
    int result = __sigaction(number, stands_in ? &reporting : wanted, before);
    if (result == 0 && before && before->sa_sigaction == __tenon_crash) *before = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags) {
    struct sigaction wanted = {.sa_handler = handler, .sa_flags = flags}, before;
    if (handler == SIG_ERR) return ssignal(number, handler); /* which refuses it */
    return set_action(number, &wanted, &before) == 0 ? before.sa_handler : SIG_ERR;
}

INTERPOSER int sigaction(int number, const struct sigaction *wanted, struct sigaction *before) {
    return set_action(number, wanted, before);
}

INTERPOSER sighandler_t signal(int number, sighandler_t handler) {
    return is_crash(number) ? set_handler(number, handler, SA_RESTART) : ssignal(number, handler);
}

INTERPOSER sighandler_t sysv_signal(int number, sighandler_t handler) {
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

INTERPOSER __typeof__(signal) bsd_signal __attribute__((alias("signal"), nothrow, leaf));
INTERPOSER __typeof__(signal) __sysv_signal __attribute__((alias("sysv_signal")));

void __tenon_prepare_process(void) {
    if (!__tenon_remove_folder_at_exit()) return; /* Its crash is for its parent to tell of. */
    __tenon_expect_crash();
    __tenon_guard_first_thread();
    reports = 1;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;
        if (is_crash(number) && __sigaction(number, NULL, &now) == 0 && now.sa_handler == SIG_DFL) __sigaction(number, &reporting, NULL);
    }
}

/*
 * The actions of the signals that mean a crash. The program sets and sees its own. The system has those very ones, but
 * for the default, which first reports the crash, and for faults while Java code runs, which are first the JVM's.
 */
#include "crash.h"
#include "unit.h"

int real_sigaction(int, const struct sigaction *, struct sigaction *) REAL(sigaction);
sighandler_t real_signal(int, sighandler_t) REAL(signal);

static struct sigaction jvm_actions[NSIG], program_actions[NSIG];
static jvm_handler *jvm_handles;
/* Java runs while the program is being started, and beside some programs for good. */
static int java_runs, java_stays;

static int install(int number);

/* The JVM would take a native overflow of one of its threads' stacks for its own, and print about it. */
int __tenon_jvm_takes(int number, siginfo_t *info, void *context) {
    return is_fault(number) && info->si_code > 0 && !__tenon_is_stack_overflow(number, info, context) &&
           jvm_handles(number, info, context, 0);
}

/* A handler that was set behind Tenon's back may pass a signal on to this one, which so must not call that again. */
static void on_default(int number, siginfo_t *info, void *context) {
    if (!__tenon_jvm_takes(number, info, context)) __tenon_crash(number, info, context);
}

static void on_shared(int number, siginfo_t *info, void *context) {
    struct sigaction own = program_actions[number];
    if (__tenon_jvm_takes(number, info, context)) return;
    if (!has_handler(&own)) {
        if (info->si_code > 0 || own.sa_handler == SIG_DFL) __tenon_crash(number, info, context);
        return;
    }
    if (own.sa_flags & SA_RESETHAND) {
        program_actions[number].sa_handler = SIG_DFL;
        install(number);
    }
    own.sa_sigaction(number, info, context);
}

static int install(int number) {
    struct sigaction action = program_actions[number];
    if (action.sa_handler == SIG_DFL) {
        action = (struct sigaction){.sa_sigaction = on_default, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    } else if (is_fault(number) && (java_runs || java_stays)) {
        action.sa_sigaction = on_shared;
        action.sa_flags = (action.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    }
    return real_sigaction(number, &action, NULL);
}

/* Takes an action that the C library, the system or a shared library has set for the program's. Says if it is final. */
static int adopt(int number) {
    struct sigaction now;
    real_sigaction(number, NULL, &now);
    if (now.sa_sigaction == on_default) program_actions[number].sa_handler = SIG_DFL;
    else if (now.sa_sigaction != on_shared) program_actions[number] = now;
    return now.sa_sigaction == on_default;
}

void __tenon_take_crash_signals(jvm_handler *jvm) {
    jvm_handles = jvm;
    java_runs = 1;
    for (int number = 1; number < NSIG; number++) {
        if (!is_crash(number)) continue;
        real_sigaction(number, NULL, &jvm_actions[number]);
        if (jvm_actions[number].sa_handler == SIG_IGN) program_actions[number].sa_handler = SIG_IGN;
        install(number);
    }
}

void __tenon_return_crash_signals(void) {
    for (int number = 1; jvm_handles && number < NSIG; number++)
        if (is_crash(number)) real_sigaction(number, &jvm_actions[number], NULL);
    jvm_handles = NULL;
}

void __tenon_note_java_runs(int runs) {
    java_runs = runs;
    for (int number = 1; jvm_handles && number < NSIG; number++)
        if (is_fault(number) && !adopt(number)) install(number);
}

void __tenon_program_share_faults(void) {
    java_stays = 1;
    __tenon_note_java_runs(java_runs);
}

int __tenon_program_sigaction(int number, const struct sigaction *wanted, struct sigaction *before) {
    if (!is_crash(number) || !jvm_handles) return real_sigaction(number, wanted, before);
    adopt(number);
    struct sigaction own = program_actions[number];
    if (wanted) program_actions[number] = *wanted;
    if (before) *before = own;
    return wanted ? install(number) : 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags) {
    struct sigaction wanted = {.sa_handler = handler, .sa_flags = flags}, before;
    if (handler == SIG_ERR) return real_signal(number, handler); /* which refuses it */
    return __tenon_program_sigaction(number, &wanted, &before) == 0 ? before.sa_handler : SIG_ERR;
}

sighandler_t __tenon_program_signal(int number, sighandler_t handler) {
    return is_crash(number) ? set_handler(number, handler, SA_RESTART) : real_signal(number, handler);
}

sighandler_t __tenon_program_sysv_signal(int number, sighandler_t handler) {
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

/* What the parts of a program's process share to report its crash. */
#ifndef TENON_CRASH_H
#define TENON_CRASH_H

#include <signal.h>
#include <stddef.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

/* The JVM needs these for as long as Java code may run. */
static inline int is_fault(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL;
}

static inline int is_crash(int number) {
    return is_fault(number) || number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

static inline int has_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* The JVM's JVM_handle_linux_signal. */
typedef int jvm_handler(int, siginfo_t *, void *, int);

/* program.c: sends a signal, or 0 for none, to the program's threads but the caller, and says how many there are. */
size_t __tenon_signal_program_threads(int number);

/* crash_actions.c */
void __tenon_take_crash_signals(jvm_handler *jvm);
void __tenon_return_crash_signals(void);
void __tenon_note_java_runs(int runs);
int __tenon_jvm_takes(int number, siginfo_t *info, void *context);

/* crash_report.c */
void __tenon_expect_crash(void);
void __tenon_expect_no_crash(void);
_Noreturn void __tenon_crash(int number, siginfo_t *info, void *context);

/* loader_arguments.c */
void __tenon_give_loader_arguments(char **vector);

/* main_stack.c */
void __tenon_note_main_stack(void);

/* signal_stacks.c */
void __tenon_guard_main_stack(void);
void __tenon_leave_main_stack(void);
int __tenon_is_stack_overflow(int number, const siginfo_t *info, const void *context);

#pragma GCC visibility pop

#endif

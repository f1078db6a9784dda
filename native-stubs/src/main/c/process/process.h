/*
 * What Tenon adds to a program's process: the report of a crash, and the removal of the program's folder. It is linked
 * into an executable by way of start/, and is part of the executor in program/.
 */
#ifndef TENON_PROCESS_H
#define TENON_PROCESS_H

#include <signal.h>
#include <stddef.h>
#include <stdint.h>

/* Takes the C library's place for the whole process. */
#define INTERPOSER __attribute__((visibility("default")))

/* The C library's second name for it. */
int __sigaction(int, const struct sigaction *, struct sigaction *);

#pragma GCC visibility push(hidden)

static inline int is_crash(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL || number == SIGABRT ||
           number == SIGTRAP || number == SIGSYS;
}

/* Where code is. Any of the names may be missing. */
struct place {
    const char *function, *input;
    uintptr_t function_start, input_start;
    int is_tenons;
    int is_library; /* the input is a path, from whose start an offset is worth showing */
    int is_labelled; /* the function's name has "[library: input]::" in it */
};

/* From start/ or program/. Says whether the address is in the program's own code. */
int __tenon_find_in_program(uintptr_t address, struct place *);

/* crash_actions.c. Runs before every constructor. */
void __tenon_prepare_process(void);

/* crash_report.c */
void __tenon_expect_crash(void);
_Noreturn void __tenon_crash(int number, siginfo_t *info, void *context);

/* folder.c. Returns 0 in a child that runs its parent's executable. */
int __tenon_remove_folder_at_exit(void);

/* signal_stacks.c */
void __tenon_guard_first_thread(void);
int __tenon_is_stack_overflow(int number, const siginfo_t *info, const void *context);

#pragma GCC visibility pop

#endif

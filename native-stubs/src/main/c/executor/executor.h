/*
 * The executor: a process that calls functions for the JVM, and knows nothing of linking. The two share one file, which
 * has this program, then a struct control, then the channels. The package dev.tenon.host.executor has the same layouts.
 */
#ifndef TENON_EXECUTOR_H
#define TENON_EXECUTOR_H

#include "inherited.h"
#include <stddef.h>
#include <stdint.h>

enum { CONTROL_SIZE = 64 << 10, CHANNEL_SIZE = 2 << 10, CHANNELS = 8192, MOST_FRAMES = 32, FAILED_TO_START = 125 };

/* The channels from here on are for threads that linked code has started. */
enum { FIRST_UPCALL_CHANNEL = CHANNELS / 2 };

/* Whose turn it is to write a channel. The other side adds SLEEPING before it waits on the futex. */
enum turn { JVMS_TURN, EXECUTORS_TURN, SLEEPING };

enum message { CALL = 1, CALL_KEEPING_MODES, UPCALL, RETURN, QUIT, GREETING };

enum channel_state { FREE, CLAIMED, UNSERVED, SERVED };

/*
 * Joins one thread on each side. The words of a call are the function and then as many general registers, vector
 * registers and words of stack as it counts, so that a usual call lies in one cache line. Those of an upcall are its
 * number and a struct registers, and those of a return are a struct results.
 */
struct channel {
    uint32_t turn;
    uint8_t message, generals, vectors, unused;
    uint32_t stack_words;
    int32_t error; /* errno after a call */
    uint64_t words[CHANNEL_SIZE / 8 - 3];
    uint32_t state;
    int32_t thread;
};

/* The ninth general register is AArch64's x8. Of a vector register only the low half is passed. */
struct registers {
    uint64_t general[9], vector[8];
    const uint64_t *stack;
};

struct results {
    uint64_t general[2], vector[4];
};

enum cause { NO_CAUSE, SIGNAL, STACK_OVERFLOW, EXIT, THREAD_EXIT, TOO_MANY_THREADS };

struct frame {
    uint64_t address, offset;
    char file[240], name[1024];
};

struct control {
    /* What the JVM calls. */
    void *find_function, *start_thread, *new_file, *map_window, *forget_window, *measure, *upcall_entry;

    uint32_t bell;            /* a futex, rung for a report and for a channel that wants a Java thread */
    uint32_t upcall_channels; /* how many have ever been in use */
    uint32_t spins;           /* set by the JVM: 0 where there is one core */

    /* The report of the end. */
    uint32_t cause;
    int32_t number, code; /* of the signal; or the status of the exit */
    uint64_t fault_address;
    uint64_t frame_count;
    struct frame frames[MOST_FRAMES];
};

_Static_assert(sizeof(struct channel) == CHANNEL_SIZE && sizeof(struct control) <= CONTROL_SIZE, "the layout");

extern struct control *control;

/* Set in a child of the executor, which has its memory but must not speak for it. */
extern int is_fork;

static inline struct channel *channel_at(size_t index) {
    return (struct channel *)((char *)control + CONTROL_SIZE) + index;
}

/* Set in the executor of a program, which the JVM may not outlive, and whose floating-point modes are its own. */
extern int programs_jvm;

/* services.c */
int join_jvm(int file, long offset);

/* channels.c */
void release_caller(void);
void prepare_channels(void);
void serve_thread(struct channel *);
long start_thread(size_t index);
void ring_bell(void);

/* calls.S */
void call_with(const struct registers *, size_t stack_words, uint64_t function, struct results *);
void upcall_entry(void);
uint64_t float_modes(void);
void set_float_modes(uint64_t);

/* ending.c, or for a program program/main.c */
void prepare_reports(void);
void report_and_end(enum cause) __attribute__((noreturn));
void give_up(const char *reason) __attribute__((noreturn));
void finish(void) __attribute__((noreturn));

/* windows.c */
void prepare_windows(void);
long new_file(size_t size);
long map_window(void *address, size_t size, int protection, int file);
void forget_window(void *address);
void make_windows_private(void);

#endif

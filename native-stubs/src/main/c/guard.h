/* A call that stops an exception before it reaches a frame of the JVM's, where it would end the process. */
#ifndef TENON_GUARD_H
#define TENON_GUARD_H

#include <stddef.h>

/* What a guard has stopped. CaughtExceptions.java has the same layout, and frees the strings. */
struct thrown {
    struct _Unwind_Exception *exception; /* still to be ended; null if the strings say all */
    char *type, *what;
};

/*
 * Passed as the first thing on the stack, and in no register, so the target's own arguments are where it expects them.
 * GuardedCalls.java and each guard_frame.S have the same layout.
 */
struct guard {
    void *target;
    size_t stack_bytes; /* no less than the target's stack arguments; a multiple of 16, and not 0 */
    void (*report)(const struct thrown *, void *context);
    void *context;
};

/* The language's runtime that threw, as far as it is known. A process may have several for one language. */
struct thrower {
    const unsigned char *code, *code_end;
    void *(*get_globals)(void); /* its __cxa_get_globals */
};

static inline void copy_thrown(const struct thrown *thrown, void *context) { *(struct thrown *)context = *thrown; }

#endif

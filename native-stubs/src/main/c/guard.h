/* A call that stops a C++ exception before it reaches a frame of the JVM's, where it would end the process. */
#ifndef TENON_GUARD_H
#define TENON_GUARD_H

#include <stddef.h>

/*
 * Passed as the first thing on the stack, and in no register, so the target's own arguments are where it expects them.
 * GuardedCalls.java and each guard_frame.S have the same layout.
 */
struct guard {
    void *target;
    size_t stack_bytes; /* no less than the target's stack arguments; a multiple of 16, and not 0 */
    void (*report)(const char *type, const char *what, void *context);
    void *context;
    void *(*begin_catch)(void *); /* of the C++ runtime that the target uses */
    void (*end_catch)(void);
};

#endif

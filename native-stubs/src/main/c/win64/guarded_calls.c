/*
 * A guarded call of COFF code. Nothing here can unwind that code's frames, so a failure that would throw on Windows jumps
 * past them. The caller then has an exception, which says so, where the process would otherwise end.
 */
#include "guard.h"
#include "win64.h"
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

/* Returned in rax and xmm0, and so is whatever the function returns. */
struct result {
    uint64_t integer;
    double floating;
};

struct frame {
    jmp_buf landing;
    struct thrown thrown;
};

typedef uint64_t java_function(void *slots, void *floats);

/* In crossings.S. */
struct result win64_call(void *function, size_t count, const uint64_t *slots);
extern uint64_t (*win64_call_java)(void *slots, void *floats, java_function *);

static __thread struct frame *innermost;

/* No jump may pass the JVM's frames. */
static uint64_t call_java(void *slots, void *floats, java_function *function) {
    struct frame *outer = innermost;
    innermost = NULL;
    uint64_t result = function(slots, floats);
    innermost = outer;
    return result;
}

/* Called as win64_enter is, with the slots on the stack. */
struct result win64_enter_guarded(void *function, size_t count, void (*report)(const struct thrown *, void *)) {
    struct frame own, *outer = innermost;
    struct result result;
    if (_setjmp(own.landing) == 0) {
        innermost = &own;
        result = win64_call(function, count, (const uint64_t *)__builtin_frame_address(0) + 2);
        innermost = outer;
        return result;
    }
    const struct thrown *thrown = &innermost->thrown;
    innermost = outer;
    report(thrown, NULL);
    return (struct result){0};
}

static void end_call(const char *type, const char *what) {
    struct frame *frame = innermost;
    if (!frame) return;
    char reason[1024];
    snprintf(reason, sizeof reason, "%s%s(no catch was tried, and no destructor has run)", what ? what : "", what ? " " : "");
    frame->thrown = (struct thrown){.type = strdup(type), .what = strdup(reason)};
    _longjmp(frame->landing, 1);
}

/* By way of pointers, so that a session with no guarded call needs no thread-local. */
__attribute__((constructor)) static void install(void) {
    win64_call_java = call_java;
    end_guarded_call = end_call;
}

/*
 * Darwin's C runtime, on glibc. A function or variable darwin_NAME is what a Mach-O object gets for NAME.
 * Names that mean the same on both systems need none: DarwinNames.java lists them. On arm64 a function that is
 * variadic, or uses long double, cannot be called: ArmCalls.java must list it.
 */
#ifndef TENON_DARWIN_H
#define TENON_DARWIN_H

#include <errno.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ALSO(name, original)                                                                                           \
    extern __typeof__(darwin_##original) darwin_##name __attribute__((alias("darwin_" #original)))
#define DARWIN_PATH_MAX 1024

/* The body of a variadic function, given a call that takes `arguments`. */
#define WITH_ARGUMENTS(last, call)                                                                                     \
    va_list arguments;                                                                                                 \
    va_start(arguments, last);                                                                                         \
    int count = call;                                                                                                  \
    va_end(arguments);                                                                                                 \
    return count

/* A flag as Darwin and as Linux spell it. */
struct flag {
    int darwin, host;
};

/* What follows the microseconds is padding, which Linux would read. */
struct darwin_timeval {
    int64_t seconds;
    int32_t microseconds;
};

int error_to_darwin(int error);
int error_from_darwin(int error);
int signal_to_darwin(int number);
int status_to_darwin(int status);
int *darwin___error(void);

static inline int fail(int error) {
    errno = error;
    return -1;
}

/* Returns -1, with errno set, if a flag has no counterpart. */
static inline int flags_from_darwin(int flags, const struct flag *table, size_t count) {
    int host = 0;
    for (size_t i = 0; i < count; i++) {
        if (flags & table[i].darwin) host |= table[i].host;
        flags &= ~table[i].darwin;
    }
    return flags ? fail(EINVAL) : host;
}

static inline int flags_to_darwin(int host, const struct flag *table, size_t count) {
    int flags = 0;
    for (size_t i = 0; i < count; i++)
        if ((host & table[i].host) == table[i].host) flags |= table[i].darwin;
    return flags;
}

#endif

#ifndef TENON_DARWIN_FILE_H
#define TENON_DARWIN_FILE_H

#include "darwin.h"
#include <stdio.h>

enum { DARWIN_AT_END = 0x20, DARWIN_FAILED = 0x40 };

/*
 * Darwin's FILE, as far as the macros of its stdio.h read it. Its buffer is always empty, so getc_unlocked and
 * putc_unlocked call __srget and __swbuf.
 */
struct file {
    unsigned char *position;
    int readable, writable;
    short flags, descriptor;
    void *buffer[2];
    int line_size;
    /* From here on, no macro reads it. */
    short shown_flags;
    FILE **host;
    FILE *own;
};

extern struct file *darwin___stdinp, *darwin___stdoutp, *darwin___stderrp;

static inline FILE *enter(struct file *file) {
    if (file->shown_flags && !file->flags) clearerr(*file->host); /* clearerr_unlocked is a macro too */
    return *file->host;
}

static inline void leave(struct file *file) {
    short flags = (feof_unlocked(*file->host) ? DARWIN_AT_END : 0) | (ferror_unlocked(*file->host) ? DARWIN_FAILED : 0);
    if (flags != file->shown_flags) {
        file->flags = flags;
        __atomic_store_n(&file->shown_flags, flags, __ATOMIC_RELEASE);
    }
}

/* Evaluates a call that names glibc's stream as `host`. */
#define ON(chosen, call)                                                                                               \
    ({                                                                                                                 \
        struct file *stream = (chosen);                                                                                \
        FILE *host = enter(stream);                                                                                    \
        __auto_type result = (call);                                                                                   \
        leave(stream);                                                                                                 \
        result;                                                                                                        \
    })

#endif

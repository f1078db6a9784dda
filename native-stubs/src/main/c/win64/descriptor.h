/*
 * As on Windows, a stream is built on a descriptor, and a descriptor on a handle. The C runtime numbers its descriptors
 * itself, so code that closes or replaces one can never touch one of the JVM's.
 */
#ifndef TENON_WIN64_DESCRIPTOR_H
#define TENON_WIN64_DESCRIPTOR_H

#include "file.h"
#include "object.h"

enum {
    WIN_O_ACCESS = 3, /* the values are Linux's */
    WIN_O_APPEND = 8,
    WIN_O_HINTS = 0x10 | 0x20 | 0x1000, /* random, sequential, short-lived */
    WIN_O_TEMPORARY = 0x40,
    WIN_O_NOINHERIT = 0x80,
    WIN_O_CREAT = 0x100,
    WIN_O_TRUNC = 0x200,
    WIN_O_EXCL = 0x400,
    WIN_O_TEXT = 0x4000,
    WIN_O_BINARY = 0x8000,
    WIN_S_IWRITE = 0x80,
    WIN_S_IREAD = 0x100,
    END_OF_TEXT = 0x1a,
    STANDARD_COUNT = 3
};

/* What a file's HANDLE points to. */
struct open_file {
    struct object object;
    int host; /* Linux's descriptor */
};

extern struct open_file standard_files[STANDARD_COUNT];

/* Takes over Linux's descriptor. */
struct open_file *new_open_file(int host);
/* Linux's descriptor; -1, which Linux refuses, if this is no file's handle. */
int host_of(const struct open_file *handle);
/* As open, but it refuses a folder. With `temporary`, the file loses its name at once, and so cannot be left behind. */
int open_file_at(const char *path, int flags, bool writable, bool temporary);

struct descriptor {
    struct open_file *handle; /* null if the number is free */
    struct file *stream;      /* which then owns Linux's descriptor */
    bool is_text, is_at_end, has_next;
    bool is_linux_stream; /* one that the process was started with, whose line ends are never translated */
    char next;            /* what was read from a pipe to see whether a CR ends a line */
};

static inline bool is_translated(const struct descriptor *it) { return it->is_text && !it->is_linux_stream; }

/* Null, with errno set, if it is not open. */
struct descriptor *descriptor_at(int number);
static inline int host_at(int number) { return descriptor_at(number) ? descriptor_at(number)->handle->host : -1; }
/* Frees the number of a stream's descriptor, after glibc has closed Linux's. */
void forget_descriptor(int number);
/* Brings the descriptor of a stream that was reopened up to date, or makes one if it has none. */
bool describe_stream(struct file *file, bool is_text);
bool opens_as_text(int flags);
int open_descriptor(const char *name, int flags, int permission);
WIN64 int win64__close(int) __asm__("win64._close");

#endif

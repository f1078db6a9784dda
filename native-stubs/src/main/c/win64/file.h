#ifndef TENON_WIN64_FILE_H
#define TENON_WIN64_FILE_H

#include "win64.h"
#include <stdio.h>

/* Windows' FILE. Old headers index an array of the standard three, so it has the size that it has there. */
struct file {
    char unused[28];
    int descriptor; /* -1 once that is closed */
    FILE *stream; /* what the program reads and writes; null in the standard three until they are reopened */
    FILE *bytes;  /* the file itself, which is another stream if line ends are translated */
};

extern struct file win64__iob[3] __asm__("win64._iob");
#define WIN_STDIN (win64__iob + 0)
#define WIN_STDOUT (win64__iob + 1)
#define WIN_STDERR (win64__iob + 2)

/* Other code in the process may assign to glibc's stdout, so it is read each time. */
static inline FILE *stream_of(const struct file *file) {
    return file->stream ? file->stream : file == WIN_STDIN ? stdin : file == WIN_STDOUT ? stdout : stderr;
}

static inline FILE *bytes_of(const struct file *file) { return file->stream ? file->bytes : stream_of(file); }

bool set_stream(struct file *, FILE *bytes, const char *mode, bool text);
FILE *detach_stream(struct file *);

#endif

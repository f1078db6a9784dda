#ifndef TENON_WIN64_FORMAT_H
#define TENON_WIN64_FORMAT_H

#include "win64.h"
#include <stdio.h>

/* How a format is read. With none of these it is narrow, and means what it does to the Universal C Runtime. */
enum dialect {
    MINGW = 1,      /* MinGW's own functions, whose long double has 80 bits */
    WIDE = 2,       /* the format and the result are wide */
    WIDE_PLAIN = 4, /* %s and %c are wide, and %S and %C narrow */
    SIZED = 8       /* in a scan, each buffer is followed by its size */
};

/* Each returns the length of the whole result, or -1. A buffer gets as much as fits, and no terminator. */
int print_to_stream(FILE *stream, int dialect, const void *format, arguments rest);
int print_to_buffer(void *buffer, size_t room, int dialect, const void *format, arguments rest);

/* The size in bytes that a length modifier gives an integer, or one of these. */
enum { NO_LENGTH = 0, LENGTH_L = -1, LENGTH_CAPITAL_L = -2 };

static inline unsigned letter_at(const void *format, int dialect, size_t at) {
    return dialect & WIDE ? ((const wide *)format)[at] : ((const unsigned char *)format)[at];
}

static inline int read_length(const void *format, int dialect, size_t *at) {
    unsigned first = letter_at(format, dialect, *at), second = first ? letter_at(format, dialect, *at + 1) : 0;
    unsigned third = second ? letter_at(format, dialect, *at + 2) : 0;
    switch (first) {
    case 'h': return second == 'h' ? (*at += 2, 1) : (*at += 1, 2);
    case 'l': return second == 'l' ? (*at += 2, 8) : (*at += 1, LENGTH_L);
    case 'w': return *at += 1, LENGTH_L;
    case 'L': return *at += 1, LENGTH_CAPITAL_L;
    case 'I':
        if (second == '3' && third == '2') return *at += 3, 4;
        return *at += second == '6' && third == '4' ? 3 : 1, 8;
    case 'j':
    case 'z':
    case 't': return *at += 1, 8;
    default: return NO_LENGTH;
    }
}

#endif

/* The Universal C Runtime has these only inline, in its headers. They are here for code that declares them itself. */
#include "support.h"
#include <stdarg.h>

/* The options that the headers pass. */
enum { OLD_TERMINATION = 1, STANDARD_LENGTH = 2, PRINT_OPTIONS = 4 | 32, SCAN_OPTIONS = 2 };

void *__acrt_iob_func(unsigned);
int __stdio_common_vfprintf(uint64_t, void *stream, const char *format, void *locale, va_list);
int __stdio_common_vsprintf(uint64_t, char *text, size_t size, const char *format, void *locale, va_list);
int __stdio_common_vfscanf(uint64_t, void *stream, const char *format, void *locale, va_list);
int __stdio_common_vsscanf(uint64_t, const char *text, size_t size, const char *format, void *locale, va_list);

static int print(int options, char *text, size_t size, const char *format, va_list list) {
    int length = __stdio_common_vsprintf(PRINT_OPTIONS | options, text, size, format, NULL, list);
    return length < 0 ? -1 : length;
}

/* Defines both forms of a function whose last named parameter is its format. */
#define FORMATTED(name, list_name, call, ...)                                                                          \
    STATIC(int, list_name, __VA_ARGS__, va_list list) { return call; }                                                 \
    STATIC(int, name, __VA_ARGS__, ...) {                                                                              \
        va_list list;                                                                                                  \
        va_start(list, format);                                                                                        \
        int result = call;                                                                                             \
        va_end(list);                                                                                                  \
        return result;                                                                                                 \
    }

FORMATTED(printf, vprintf, __stdio_common_vfprintf(PRINT_OPTIONS, __acrt_iob_func(1), format, NULL, list), const char *format)
FORMATTED(fprintf, vfprintf, __stdio_common_vfprintf(PRINT_OPTIONS, stream, format, NULL, list), void *stream, const char *format)
FORMATTED(sprintf, vsprintf, print(OLD_TERMINATION, text, SIZE_MAX, format, list), char *text, const char *format)
FORMATTED(snprintf, vsnprintf, print(STANDARD_LENGTH, text, size, format, list), char *text, size_t size, const char *format)
FORMATTED(_snprintf, _vsnprintf, print(OLD_TERMINATION, text, size, format, list), char *text, size_t size, const char *format)
FORMATTED(scanf, vscanf, __stdio_common_vfscanf(SCAN_OPTIONS, __acrt_iob_func(0), format, NULL, list), const char *format)
FORMATTED(fscanf, vfscanf, __stdio_common_vfscanf(SCAN_OPTIONS, stream, format, NULL, list), void *stream, const char *format)
FORMATTED(sscanf, vsscanf, __stdio_common_vsscanf(SCAN_OPTIONS, text, SIZE_MAX, format, NULL, list), const char *text, const char *format)

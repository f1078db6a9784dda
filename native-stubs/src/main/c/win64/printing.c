/* The printf family: the standard names, MinGW's own, and those behind the inline functions of Microsoft's headers. */
#include "file.h"
#include "format.h"
#include <stdlib.h>

/* The options of the Universal C Runtime. The other two ask for the output of an older one. */
enum { OLD_TERMINATION = 1, STANDARD_SNPRINTF = 2, OLD_WIDE_SPECIFIERS = 4, KNOWN_OPTIONS = 7 | 32 };

#define UNLIMITED SIZE_MAX
#define MICROSOFT_WIDE (WIDE | WIDE_PLAIN)

static void end_at(void *buffer, size_t index, int dialect) {
    if (dialect & WIDE) ((wide *)buffer)[index] = 0;
    else ((char *)buffer)[index] = 0;
}

/* As snprintf: always terminated, and the result is the whole length. */
static int print_standard(void *buffer, size_t room, int dialect, const void *format, arguments rest) {
    int length = print_to_buffer(buffer, room, dialect, format, rest);
    if (buffer && room > 0) end_at(buffer, length < 0 ? 0 : (size_t)length < room ? (size_t)length : room - 1, dialect);
    return length;
}

/* As swprintf: always terminated, and -1 if it does not fit. */
static int print_whole(void *buffer, size_t room, int dialect, const void *format, arguments rest) {
    int length = print_standard(buffer, room, dialect, format, rest);
    return buffer && (size_t)length >= room ? -1 : length;
}

/* As _snprintf: terminated only if there is room, and -1 if it does not fit. */
static int print_old(void *buffer, size_t room, int dialect, const void *format, arguments rest) {
    int length = print_to_buffer(buffer, room, dialect, format, rest);
    if (buffer && (size_t)length < room) end_at(buffer, length, dialect);
    return buffer && (size_t)length > room ? -1 : length;
}

/* As _snprintf_s: at most so many characters, which must fit unless there is no limit. */
static int print_secure(void *buffer, size_t room, size_t limit, int dialect, const void *format, arguments rest) {
    int length = print_whole(buffer, limit < room ? limit + 1 : room, dialect, format, rest);
    REQUIRE(length >= 0 || limit < room || limit == UNLIMITED);
    return length;
}

static int print_allocated(char **text, const char *format, arguments rest) {
    int length = print_to_buffer(NULL, 0, MINGW, format, rest);
    *text = length < 0 ? NULL : win64_malloc(length + 1u);
    return *text ? print_standard(*text, length + 1u, MINGW, format, rest) : -1;
}

/* Defines a function and its twin that takes a va_list. The format is the last of the parameters. */
#define TWINS(name, twin, call, ...)                                                \
    ADAPT(int, twin, __VA_ARGS__, arguments rest) { return call; }                  \
    ADAPT(int, name, __VA_ARGS__, ...) {                                            \
        arguments rest = ARGUMENTS_AFTER(format);                                   \
        return call;                                                                \
    }
#define TO_STDOUT(name, twin, dialect) \
    TWINS(name, twin, print_to_stream(stream_of(WIN_STDOUT), dialect, format, rest), const void *format)
#define TO_FILE(name, twin, dialect) \
    TWINS(name, twin, print_to_stream(stream_of(file), dialect, format, rest), struct file *file, const void *format)
#define TO_BUFFER(name, twin, dialect) \
    TWINS(name, twin, print_standard(buffer, UNLIMITED, dialect, format, rest), void *buffer, const void *format)
#define TO_SIZED(name, twin, how, dialect) \
    TWINS(name, twin, how(buffer, room, dialect, format, rest), void *buffer, size_t room, const void *format)

TO_STDOUT(printf, vprintf, 0)
TO_STDOUT(wprintf, vwprintf, MICROSOFT_WIDE)
TO_STDOUT(__mingw_printf, __mingw_vprintf, MINGW)
TO_STDOUT(__mingw_wprintf, __mingw_vwprintf, MINGW | WIDE)
TO_FILE(fprintf, vfprintf, 0)
TO_FILE(fwprintf, vfwprintf, MICROSOFT_WIDE)
TO_FILE(__mingw_fprintf, __mingw_vfprintf, MINGW)
TO_FILE(__mingw_fwprintf, __mingw_vfwprintf, MINGW | WIDE)
TO_BUFFER(sprintf, vsprintf, 0)
TO_BUFFER(__mingw_sprintf, __mingw_vsprintf, MINGW)
TO_SIZED(snprintf, vsnprintf, print_standard, 0)
TO_SIZED(_snprintf, _vsnprintf, print_old, 0)
TO_SIZED(_snwprintf, _vsnwprintf, print_old, MICROSOFT_WIDE)
TO_SIZED(__mingw_snprintf, __mingw_vsnprintf, print_standard, MINGW)
TO_SIZED(__mingw_snwprintf, __mingw_vsnwprintf, print_standard, MINGW | WIDE)
TWINS(_scprintf, _vscprintf, print_to_buffer(NULL, 0, 0, format, rest), const char *format)
TWINS(__mingw_asprintf, __mingw_vasprintf, print_allocated(text, format, rest), char **text, const char *format)
TWINS(sprintf_s, vsprintf_s, print_secure(buffer, room, room, 0, format, rest), char *buffer, size_t room,
      const char *format)
TWINS(_snprintf_s, _vsnprintf_s, print_secure(buffer, room, limit, 0, format, rest), char *buffer, size_t room,
      size_t limit, const char *format)

ALSO(printf_s, printf);
ALSO(fprintf_s, fprintf);
ALSO(__ms_snprintf, snprintf);
ALSO(__ms_vsnprintf, vsnprintf);

static int dialect_of(uint64_t options, bool is_wide, const void *locale) {
    REQUIRE(!(options & ~KNOWN_OPTIONS) && !locale);
    return !is_wide ? 0 : options & OLD_WIDE_SPECIFIERS ? MICROSOFT_WIDE : WIDE;
}

#define UNIVERSAL(to_file, to_buffer, secure, limited, is_wide)                                                       \
    ADAPT(int, to_file, uint64_t options, struct file *file, const void *format, void *locale, arguments rest) {      \
        return print_to_stream(stream_of(file), dialect_of(options, is_wide, locale), format, rest);                  \
    }                                                                                                                 \
    ADAPT(int, to_buffer, uint64_t options, void *buffer, size_t room, const void *format, void *locale,              \
          arguments rest) {                                                                                           \
        return (options & OLD_TERMINATION ? print_old : options & STANDARD_SNPRINTF ? print_standard : print_whole)(  \
            buffer, room, dialect_of(options, is_wide, locale), format, rest);                                        \
    }                                                                                                                 \
    ADAPT(int, secure, uint64_t options, void *buffer, size_t room, const void *format, void *locale,                 \
          arguments rest) {                                                                                           \
        return print_secure(buffer, room, room, dialect_of(options, is_wide, locale), format, rest);                  \
    }                                                                                                                 \
    ADAPT(int, limited, uint64_t options, void *buffer, size_t room, size_t limit, const void *format, void *locale,  \
          arguments rest) {                                                                                           \
        return print_secure(buffer, room, limit, dialect_of(options, is_wide, locale), format, rest);                 \
    }

UNIVERSAL(__stdio_common_vfprintf, __stdio_common_vsprintf, __stdio_common_vsprintf_s, __stdio_common_vsnprintf_s, false)
UNIVERSAL(__stdio_common_vfwprintf, __stdio_common_vswprintf, __stdio_common_vswprintf_s, __stdio_common_vsnwprintf_s, true)
ALSO(__stdio_common_vfprintf_s, __stdio_common_vfprintf);
ALSO(__stdio_common_vfwprintf_s, __stdio_common_vfwprintf);

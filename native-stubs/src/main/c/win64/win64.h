/*
 * The C runtime of Windows, over glibc. Each function that COFF code may call is defined here in the Win64 calling
 * convention, as "win64." and its name; in a C++ name '$' stands for '?' and '.' for '@'. What is not defined is refused.
 *
 * A long has 32 bits there and a wchar_t 16, so neither type appears in an adapter's signature.
 */
#ifndef TENON_WIN64_H
#define TENON_WIN64_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define WIN64 __attribute__((ms_abi))
#define UNUSED __attribute__((unused))

/* Begins the definition of an adapter, which other adapters call as win64_NAME. */
#define ADAPT(result, name, ...)                                 \
    WIN64 result win64_##name(__VA_ARGS__) __asm__("win64." #name); \
    WIN64 result win64_##name(__VA_ARGS__)

/* The same for a name that is no identifier. */
#define ADAPT_AS(spelling, result, name, ...)                       \
    WIN64 result win64_##name(__VA_ARGS__) __asm__("win64." spelling); \
    WIN64 result win64_##name(__VA_ARGS__)

#define VARIABLE(name) win64_##name __asm__("win64." #name)

/* Another name for an adapter of the same file. */
#define ALSO(name, adapter) ALSO_AS(#name, #adapter)
#define ALSO_AS(name, adapter) __asm__(".globl win64." name "\n.set win64." name ", win64." adapter)

typedef uint16_t wide;
enum { WIDE_EOF = 0xffff };

struct win_timespec {
    int64_t seconds;
    int32_t nanoseconds;
};

/* A FILETIME counts ticks from the year 1601, in two halves that need not be aligned as one. */
typedef int64_t __attribute__((aligned(4))) file_time;
#define TICKS_PER_SECOND 10000000LL
#define SECONDS_BEFORE_1970 11644473600LL

/* Variable arguments are an array of these, since a callee stores its four register arguments beside the others. */
typedef const uint64_t *arguments;

#define ARGUMENTS_AFTER(last)                   \
    ({                                          \
        __builtin_ms_va_list list_;             \
        __builtin_ms_va_start(list_, last);     \
        (arguments) list_;                      \
    })

/* The numbers that are not those of Linux. Those up to ERANGE are. */
enum { WIN_EDEADLK = 36, WIN_ENAMETOOLONG = 38, WIN_ENOTEMPTY = 41, WIN_EILSEQ = 42, WIN_STRUNCATE = 80, WIN_ETIMEDOUT = 138 };

/* errno is glibc's own variable. After a call that failed, this gives it the number that Windows has. */
void translate_errno(void);

static inline int translated(int result) { return result < 0 ? translate_errno(), result : result; }

enum {
    ERROR_FILE_NOT_FOUND = 2,
    ERROR_PATH_NOT_FOUND = 3,
    ERROR_ACCESS_DENIED = 5,
    ERROR_INVALID_HANDLE = 6,
    ERROR_NOT_ENOUGH_MEMORY = 8,
    ERROR_NOT_SUPPORTED = 50,
    ERROR_INVALID_PARAMETER = 87,
    ERROR_INSUFFICIENT_BUFFER = 122,
    ERROR_ALREADY_EXISTS = 183,
    ERROR_INVALID_ADDRESS = 487,
    ERROR_TIMEOUT = 1460
};
WIN64 void win64_SetLastError(uint32_t error) __asm__("win64.SetLastError");
static inline bool fail_with(uint32_t error) { return win64_SetLastError(error), false; }

/* After a call of glibc's that failed, this sets the last error from errno. Returns false. */
bool fail_with_errno(void);

/* For a block that the program gets, so that _msize knows it. */
WIN64 void *win64_malloc(size_t size) __asm__("win64.malloc");

/* Says why on standard error, and aborts. */
_Noreturn void give_up(const char *reason);

/* For a failure that throws on Windows: ends the thread's guarded call, or else gives up. `what` may be null. */
_Noreturn void cannot_throw(const char *type, const char *what);

/* Set by guarded_calls.c. Returns if the thread is in no such call. */
extern void (*end_guarded_call)(const char *type, const char *what);

static inline void *allocate(size_t size) {
    void *block = calloc(1, size);
    if (!block) give_up("no memory for a record of the C runtime");
    return block;
}

/* What the secure functions do about a buffer that is too small. */
#define REQUIRE(condition) ((condition) ? (void)0 : give_up("invalid parameter passed to a C runtime function"))

#endif

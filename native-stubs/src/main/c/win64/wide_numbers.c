/* Numbers from wide text. Each function gives the characters that could belong to one to its narrow twin. */
#include "win64.h"
#include <string.h>

WIN64 int win64_iswspace(wide) __asm__("win64.iswspace");
WIN64 int32_t win64_strtol(const char *, char **, int) __asm__("win64.strtol");
WIN64 uint32_t win64_strtoul(const char *, char **, int) __asm__("win64.strtoul");
WIN64 int64_t win64_strtoll(const char *, char **, int) __asm__("win64.strtoll");
WIN64 uint64_t win64_strtoull(const char *, char **, int) __asm__("win64.strtoull");
WIN64 double win64_strtod(const char *, char **) __asm__("win64.strtod");
WIN64 float win64_strtof(const char *, char **) __asm__("win64.strtof");

static bool may_be_in_number(wide letter) {
    return (letter >= '0' && letter <= '9') || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z') ||
           (letter > 0 && letter < 128 && strchr("+-._()", letter));
}

/* Microsoft's functions know the digits of these scripts, each given by its zero. MinGW's own do not. */
static wide plain_digit(wide letter) {
    static const wide zeros[] = {0x660, 0x6f0, 0x966, 0x9e6, 0xa66,  0xae6,  0xb66,  0xc66, 0xce6,
                                 0xd66, 0xe50, 0xed0, 0xf20, 0x1040, 0x17e0, 0x1810, 0xff10};
    for (size_t i = 0; i < sizeof zeros / sizeof *zeros && letter >= zeros[i]; i++)
        if (letter < zeros[i] + 10) return '0' + (letter - zeros[i]);
    return letter;
}

static wide as_it_is(wide letter) { return letter; }

static char *narrowed_number(const wide *text, wide (*read)(wide)) {
    size_t spaces = 0;
    while (win64_iswspace(text[spaces])) spaces++;
    size_t length = spaces;
    while (may_be_in_number(read(text[length]))) length++;
    char *narrow = allocate(length + 1);
    while (length-- > 0) narrow[length] = length < spaces ? ' ' : read(text[length]);
    return narrow;
}

#define READ_WITH(twin, ...) READ_AS(plain_digit, twin, ##__VA_ARGS__)
#define READ_AS(digits, twin, ...)                            \
    char *narrow = narrowed_number(text, digits), *stop = narrow; \
    __auto_type value = twin(narrow, &stop, ##__VA_ARGS__);   \
    if (end) *end = text + (stop - narrow);                   \
    free(narrow);                                             \
    return value

ADAPT(int32_t, wcstol, const wide *text, const wide **end, int base) { READ_WITH(win64_strtol, base); }
ADAPT(uint32_t, wcstoul, const wide *text, const wide **end, int base) { READ_WITH(win64_strtoul, base); }
ADAPT(int64_t, wcstoll, const wide *text, const wide **end, int base) { READ_WITH(win64_strtoll, base); }
ALSO(_wcstoi64, wcstoll);
ADAPT(uint64_t, wcstoull, const wide *text, const wide **end, int base) { READ_WITH(win64_strtoull, base); }
ALSO(_wcstoui64, wcstoull);
ADAPT(double, wcstod, const wide *text, const wide **end) { READ_WITH(win64_strtod); }
ADAPT(double, __mingw_wcstod, const wide *text, const wide **end) { READ_AS(as_it_is, win64_strtod); }
ADAPT(float, wcstof, const wide *text, const wide **end) { READ_WITH(win64_strtof); }
ADAPT(float, __mingw_wcstof, const wide *text, const wide **end) { READ_AS(as_it_is, win64_strtof); }

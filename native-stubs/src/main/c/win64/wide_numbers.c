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

/* Microsoft's functions know the digits from Arabic's to Mongolian's, and the full-width ones. MinGW's own do not. */
static bool may_be_foreign_digit(wide letter) {
    return (letter >= 0x660 && letter <= 0x1819) || (letter >= 0xff10 && letter <= 0xff19);
}

static char *narrowed_number(const wide *text) {
    size_t length = 0;
    while (win64_iswspace(text[length])) length++;
    while (may_be_in_number(text[length])) length++;
    if (may_be_foreign_digit(text[length])) give_up("a wide number may go on with digits that only Windows can read");
    char *narrow = allocate(length + 1);
    while (length-- > 0) narrow[length] = text[length];
    return narrow;
}

#define READ_WITH(twin, ...)                                  \
    char *narrow = narrowed_number(text), *stop = narrow;     \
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
ALSO(__mingw_wcstod, wcstod);
ADAPT(float, wcstof, const wide *text, const wide **end) { READ_WITH(win64_strtof); }
ALSO(__mingw_wcstof, wcstof);

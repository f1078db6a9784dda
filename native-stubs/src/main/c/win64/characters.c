/* ctype.h and locale.h. There is only the "C" locale, and a test gives the bits of Windows' table. */
#include "classes.h"
#include <limits.h>
#include <string.h>

/* From EOF on. */
#define AT(letter) ((letter) + 1)
#define RUN(first, last) [AT(first)... AT(last)]
static const uint16_t table[AT(256)] = {
    RUN(0, 8) = CONTROL,         RUN(9, 13) = CONTROL | SPACE, RUN(14, 31) = CONTROL,       [AT(' ')] = SPACE | BLANK,
    RUN('!', '/') = PUNCT,       RUN('0', '9') = DIGIT | HEX,  RUN(':', '@') = PUNCT,       RUN('A', 'F') = UPPER | HEX,
    RUN('G', 'Z') = UPPER,       RUN('[', '`') = PUNCT,        RUN('a', 'f') = LOWER | HEX, RUN('g', 'z') = LOWER,
    RUN('{', '~') = PUNCT,       [AT(127)] = CONTROL};

const uint16_t *const VARIABLE(_pctype) = table + AT(0);
ADAPT(const uint16_t *, __pctype_func, void) { return table + AT(0); }

ADAPT(int, _isctype, int letter, int mask) { return letter >= 0 && letter < 256 ? table[AT(letter)] & mask : 0; }

#define TEST(class, mask)                                             \
    WIN64 int win64_is##class(int letter) __asm__("win64.is" #class); \
    WIN64 int win64_is##class(int letter) { return win64__isctype(letter, mask); }

EACH_CLASS(TEST)

ADAPT(int, isblank, int letter) { return letter == '\t' || letter == ' ' ? BLANK : 0; }
ADAPT(int, __isascii, unsigned letter) { return letter < 128; }
ALSO(isascii, __isascii);
ADAPT(int, tolower, int letter) { return win64_isupper(letter) ? letter + ('a' - 'A') : letter; }
ADAPT(int, toupper, int letter) { return win64_islower(letter) ? letter - ('a' - 'A') : letter; }
ADAPT(wide, towlower, wide letter) { return win64_tolower(letter); }
ADAPT(wide, towupper, wide letter) { return win64_toupper(letter); }

ADAPT(int, iswascii, wide letter) { return win64___isascii(letter); }

ADAPT(int, ___mb_cur_max_func, void) { return 1; }

/* An empty name asks for the user's locale, which Windows always has. */
ADAPT(const char *, setlocale, UNUSED int category, const char *name) {
    return !name || !*name || strcmp(name, "C") == 0 ? "C" : NULL;
}

struct conventions {
    const char *texts[10];
    char numbers[8];
    const wide *wide_texts[8];
};

ADAPT(const struct conventions *, localeconv, void) {
    static const struct conventions plain = {
        {[0] = ".", [1 ... 9] = ""}, {[0 ... 7] = CHAR_MAX}, {[0] = u".", [1 ... 7] = u""}};
    return &plain;
}

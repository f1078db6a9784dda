/* ctype.h and locale.h. There is only the "C" locale, and a test gives the bits of Windows' table. */
#include "win64.h"
#include <limits.h>
#include <string.h>

enum { UPPER = 1, LOWER = 2, DIGIT = 4, SPACE = 8, PUNCT = 16, CONTROL = 32, BLANK = 64, HEX = 128, LETTER = 256 };
enum { ALPHA = LETTER | UPPER | LOWER, GRAPH = ALPHA | DIGIT | PUNCT };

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

/* In every locale, Windows classifies the other wide characters by tables of its own. */
ADAPT(int, iswctype, wide letter, uint16_t mask) {
    if (letter == WIDE_EOF) return 0;
    if (letter >= 128) give_up("only Windows knows the class of a wide character beyond ASCII");
    return (table[AT(letter)] | (table[AT(letter)] & ALPHA ? LETTER : 0)) & mask;
}

#define TEST(class, mask)                                                          \
    WIN64 int win64_is##class(int letter) __asm__("win64.is" #class);              \
    WIN64 int win64_is##class(int letter) { return win64__isctype(letter, mask); } \
    WIN64 int win64_isw##class(wide letter) __asm__("win64.isw" #class);           \
    WIN64 int win64_isw##class(wide letter) { return win64_iswctype(letter, mask); }

TEST(alpha, ALPHA)
TEST(upper, UPPER)
TEST(lower, LOWER)
TEST(digit, DIGIT)
TEST(xdigit, HEX)
TEST(space, SPACE)
TEST(punct, PUNCT)
TEST(alnum, ALPHA | DIGIT)
TEST(print, GRAPH | BLANK)
TEST(graph, GRAPH)
TEST(cntrl, CONTROL)

ADAPT(int, isblank, int letter) { return letter == '\t' || letter == ' ' ? BLANK : 0; }
ADAPT(int, __isascii, unsigned letter) { return letter < 128; }
ALSO(isascii, __isascii);
ADAPT(int, tolower, int letter) { return win64_isupper(letter) ? letter + ('a' - 'A') : letter; }
ADAPT(int, toupper, int letter) { return win64_islower(letter) ? letter - ('a' - 'A') : letter; }
ADAPT(wide, towlower, wide letter) { return win64_tolower(letter); }
ADAPT(wide, towupper, wide letter) { return win64_toupper(letter); }

ADAPT(int, iswblank, wide letter) { return letter == '\t' ? BLANK : win64_iswctype(letter, BLANK); }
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

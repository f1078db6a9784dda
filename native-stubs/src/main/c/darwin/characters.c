/* The tables that the inline functions of Darwin's ctype.h read, and the locale. */
#include "darwin.h"
#include <ctype.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { CACHED = 256, ASCII = 128, WIDTH_SHIFT = 30 };

struct rune_locale {
    char magic[8], encoding[32];
    void *get_rune, *put_rune;
    int invalid_rune;
    uint32_t type[CACHED];
    int lower[CACHED], upper[CACHED];
    void *ranges_and_classes[9];
} darwin__DefaultRuneLocale = {.magic = {'R', 'u', 'n', 'e', 'M', 'a', 'g', 'A'}, .encoding = "NONE", .invalid_rune = 0xfffd};

struct rune_locale *darwin__CurrentRuneLocale = &darwin__DefaultRuneLocale;
int darwin___mb_cur_max = 1;

/* The low byte is the value of a hexadecimal digit. */
static uint32_t type_of(wint_t c) {
    uint32_t type = (iswalpha(c) ? 0x100 : 0) | (iswcntrl(c) ? 0x200 : 0) | (iswdigit(c) ? 0x400 : 0) |
                    (iswgraph(c) ? 0x800 : 0) | (iswlower(c) ? 0x1000 : 0) | (iswpunct(c) ? 0x2000 : 0) |
                    (iswspace(c) ? 0x4000 : 0) | (iswupper(c) ? 0x8000 : 0) | (iswblank(c) ? 0x20000 : 0) |
                    (iswprint(c) ? 0x40000 : 0);
    if (iswxdigit(c)) type |= 0x10000 | (c <= '9' ? c - '0' : (c | ' ') - 'a' + 10);
    return wcwidth(c) > 1 ? type | 2u << WIDTH_SHIFT : type;
}

__attribute__((constructor)) static void fill_tables(void) {
    for (int c = 0; c < CACHED; c++) {
        darwin__DefaultRuneLocale.type[c] = c < ASCII ? type_of(c) : 0;
        darwin__DefaultRuneLocale.lower[c] = c >= 'A' && c <= 'Z' ? c + ' ' : c;
        darwin__DefaultRuneLocale.upper[c] = c >= 'a' && c <= 'z' ? c - ' ' : c;
    }
}

int darwin___maskrune(int c, unsigned long mask) { return c < 0 ? 0 : type_of(c) & mask; }
int darwin___tolower(int c) { return towlower(c); }
int darwin___toupper(int c) { return towupper(c); }
int darwin____mb_cur_max(void) { return MB_CUR_MAX; }

/* A class is a mask, which the inline iswctype gives to __maskrune. */
uint32_t darwin_wctype(const char *name) {
    static const struct {
        char name[8];
        uint32_t mask;
    } classes[] = {{"alnum", 0x500},  {"alpha", 0x100},  {"blank", 0x20000}, {"cntrl", 0x200},
                   {"digit", 0x400},  {"graph", 0x800},  {"lower", 0x1000},  {"print", 0x40000},
                   {"punct", 0x2000}, {"space", 0x4000}, {"upper", 0x8000},  {"xdigit", 0x10000}};
    for (size_t i = 0; i < COUNT(classes); i++)
        if (strcmp(name, classes[i].name) == 0) return classes[i].mask;
    return 0;
}

int darwin_iswctype(int c, uint32_t mask) { return darwin___maskrune(c, mask) != 0; }

enum { TO_LOWER = 1, TO_UPPER = 2 };

int darwin_wctrans(const char *name) {
    return strcmp(name, "tolower") == 0 ? TO_LOWER : strcmp(name, "toupper") == 0 ? TO_UPPER : (errno = EINVAL, 0);
}

wint_t darwin_towctrans(wint_t c, int mapping) {
    return mapping == TO_LOWER ? towlower(c) : mapping == TO_UPPER ? towupper(c) : (errno = EINVAL, c);
}

char *darwin_setlocale(int category, const char *name) {
    static const int categories[] = {LC_ALL, LC_COLLATE, LC_CTYPE, LC_MONETARY, LC_NUMERIC, LC_TIME, LC_MESSAGES};
    char *chosen = (size_t)category < COUNT(categories) ? setlocale(categories[category], name) : NULL;
    darwin___mb_cur_max = MB_CUR_MAX;
    return chosen;
}

struct lconv *darwin_localeconv(void) {
    static struct lconv conventions;
    conventions = *localeconv();
    /* Darwin has these two in the other order. */
    char second = conventions.int_p_sep_by_space;
    conventions.int_p_sep_by_space = conventions.int_n_cs_precedes;
    conventions.int_n_cs_precedes = second;
    return &conventions;
}

/* wchar.h, for characters of 16 bits. In the "C" locale a byte and a wide character below 256 are the same. */
#include "win64.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ADAPT(size_t, wcsnlen, const wide *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length]) length++;
    return length;
}

ADAPT(size_t, wcslen, const wide *text) { return win64_wcsnlen(text, SIZE_MAX); }

ADAPT(wide *, wmemmove, wide *to, const wide *from, size_t count) { return memmove(to, from, count * sizeof *to); }
ALSO(wmemcpy, wmemmove);

ADAPT(wide *, wmemset, wide *to, wide letter, size_t count) {
    for (size_t i = 0; i < count; i++) to[i] = letter;
    return to;
}

ADAPT(int, wmemcmp, const wide *a, const wide *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
    return 0;
}

ADAPT(const wide *, wmemchr, const wide *text, wide letter, size_t count) {
    for (; count > 0; count--, text++)
        if (*text == letter) return text;
    return NULL;
}

ADAPT(wide *, wcscpy, wide *to, const wide *from) { return win64_wmemmove(to, from, win64_wcslen(from) + 1); }
ADAPT(wide *, wcscat, wide *to, const wide *from) { return win64_wcscpy(to + win64_wcslen(to), from), to; }

ADAPT(wide *, wcsncpy, wide *to, const wide *from, size_t count) {
    size_t length = win64_wcsnlen(from, count);
    win64_wmemset(to + length, 0, count - length);
    return win64_wmemmove(to, from, length);
}

ADAPT(wide *, wcsncat, wide *to, const wide *from, size_t limit) {
    size_t length = win64_wcsnlen(from, limit);
    win64_wmemmove(to + win64_wcslen(to), from, length)[length] = 0;
    return to;
}

ADAPT(int, wcsncmp, const wide *a, const wide *b, size_t limit) {
    size_t length = win64_wcsnlen(a, limit);
    return win64_wmemcmp(a, b, length < limit ? length + 1 : limit);
}

ADAPT(int, wcscmp, const wide *a, const wide *b) { return win64_wcsncmp(a, b, SIZE_MAX); }
ADAPT(const wide *, wcschr, const wide *text, wide letter) { return win64_wmemchr(text, letter, win64_wcslen(text) + 1); }

ADAPT(const wide *, wcsrchr, const wide *text, wide letter) {
    for (size_t i = win64_wcslen(text) + 1; i-- > 0;)
        if (text[i] == letter) return text + i;
    return NULL;
}

ADAPT(const wide *, wcsstr, const wide *text, const wide *part) {
    for (size_t length = win64_wcslen(part); win64_wcsncmp(text, part, length) != 0; text++)
        if (!*text) return NULL;
    return text;
}

ADAPT(size_t, wcsspn, const wide *text, const wide *set) {
    size_t length = 0;
    while (text[length] && win64_wcschr(set, text[length])) length++;
    return length;
}

ADAPT(size_t, wcscspn, const wide *text, const wide *set) {
    size_t length = 0;
    while (!win64_wcschr(set, text[length])) length++;
    return length;
}

ADAPT(const wide *, wcspbrk, const wide *text, const wide *set) {
    text += win64_wcscspn(text, set);
    return *text ? text : NULL;
}

/* wcstok itself has this third parameter in the Universal C Runtime, and not in msvcrt.dll. */
ADAPT(wide *, wcstok_s, wide *text, const wide *set, wide **rest) {
    REQUIRE(text || *rest);
    wide *token = text ? text : *rest;
    token += win64_wcsspn(token, set);
    *rest = token + win64_wcscspn(token, set);
    if (**rest) *(*rest)++ = 0;
    return *token ? token : NULL;
}

ADAPT(wide *, _wcsdup, const wide *text) {
    wide *copy = text ? win64_malloc((win64_wcslen(text) + 1) * sizeof *copy) : NULL;
    return copy ? win64_wcscpy(copy, text) : NULL;
}
ALSO(wcsdup, _wcsdup);

ADAPT(size_t, mbstowcs, wide *to, const unsigned char *from, size_t limit) {
    size_t length = 0;
    for (; !to || length < limit; length++) {
        if (to) to[length] = from[length];
        if (!from[length]) break;
    }
    return length;
}

ADAPT(size_t, wcstombs, unsigned char *to, const wide *from, size_t limit) {
    size_t length = 0;
    for (; !to || length < limit; length++) {
        if (from[length] > UINT8_MAX) return errno = WIN_EILSEQ, SIZE_MAX;
        if (to) to[length] = from[length];
        if (!from[length]) break;
    }
    return length;
}

ADAPT(int, mbtowc, wide *to, const unsigned char *from, size_t limit) {
    if (!from || limit == 0) return 0;
    if (to) *to = *from;
    return *from != 0;
}

ADAPT(int, wctomb, unsigned char *to, wide letter) {
    if (!to) return 0;
    return letter > UINT8_MAX ? (errno = WIN_EILSEQ, -1) : (*to = letter, 1);
}

ADAPT(int, mblen, const unsigned char *text, size_t limit) { return win64_mbtowc(NULL, text, limit); }
ADAPT(wide, btowc, int byte) { return byte == EOF ? WIDE_EOF : (unsigned char)byte; }

/* No character has several bytes, so these have no state to keep. */
ADAPT(size_t, mbrtowc, wide *to, const unsigned char *from, size_t limit, UNUSED void *state) {
    return from && limit == 0 ? (size_t)-2 : (size_t)win64_mbtowc(to, from, limit);
}

ADAPT(size_t, wcrtomb, unsigned char *to, wide letter, UNUSED void *state) { return to ? win64_wctomb(to, letter) : 1; }

/* Microsoft's secure functions for wide text, and its comparisons that ignore case. */
#include "checked_strings.h"
#include "unicode.h"
#include <errno.h>
#include <string.h>

WIN64 size_t win64_wcsnlen(const wide *, size_t) __asm__("win64.wcsnlen");
WIN64 size_t win64_mbstowcs(wide *, const char *, size_t) __asm__("win64.mbstowcs");
WIN64 size_t win64_wcstombs(char *, const wide *, size_t) __asm__("win64.wcstombs");
WIN64 wide win64_towlower(wide) __asm__("win64.towlower");

ADAPT(int, wcsncpy_s, wide *to, size_t room, const wide *from, size_t limit) {
    size_t length = win64_wcsnlen(from, limit < room ? limit : room), copied = part_that_fits(length, room, limit);
    memmove(to, from, copied * sizeof *to);
    to[copied] = 0;
    return copied < length ? WIN_STRUNCATE : 0;
}

ADAPT(int, wcsncat_s, wide *to, size_t room, const wide *from, size_t limit) {
    size_t used = win64_wcsnlen(to, room);
    return win64_wcsncpy_s(to + used, room - used, from, limit);
}

ADAPT(int, wcscpy_s, wide *to, size_t room, const wide *from) { return win64_wcsncpy_s(to, room, from, TRUNCATE - 1); }
ADAPT(int, wcscat_s, wide *to, size_t room, const wide *from) { return win64_wcsncat_s(to, room, from, TRUNCATE - 1); }

/* The count includes the terminator. With no buffer, it is that of the whole text. */
ADAPT(int, mbstowcs_s, size_t *count, wide *to, size_t room, const char *from, size_t limit) {
    size_t length = to ? strnlen(from, limit) : strlen(from), copied = to ? part_that_fits(length, room, limit) : length;
    if (to) win64_mbstowcs(to, from, copied), to[copied] = 0;
    if (count) *count = copied + 1;
    return copied < length ? WIN_STRUNCATE : 0;
}

ADAPT(int, wcstombs_s, size_t *count, char *to, size_t room, const wide *from, size_t limit) {
    size_t length = win64_wcsnlen(from, to ? limit : SIZE_MAX), copied = to ? part_that_fits(length, room, limit) : length;
    bool failed = win64_wcstombs(to, from, copied) == SIZE_MAX;
    if (to) to[failed ? 0 : copied] = 0;
    if (count) *count = failed ? 0 : copied + 1;
    return failed ? WIN_EILSEQ : copied < length ? WIN_STRUNCATE : 0;
}

ADAPT(int, _wcsnicmp, const wide *a, const wide *b, size_t limit) {
    for (; limit > 0; limit--, a++, b++)
        if (!*a || win64_towlower(*a) != win64_towlower(*b)) return win64_towlower(*a) - win64_towlower(*b);
    return 0;
}
ALSO(wcsnicmp, _wcsnicmp);

ADAPT(int, _wcsicmp, const wide *a, const wide *b) { return win64__wcsnicmp(a, b, SIZE_MAX); }
ALSO(wcsicmp, _wcsicmp);

ADAPT(int, lstrlenW, const wide *text) { return text ? win64_wcslen(text) : 0; }

#include "unicode.h"
#include <string.h>

enum { REPLACEMENT = 0xfffd, CP_THREAD_ACP = 3, CP_MACCP = 2, CP_UTF8 = 65001 };
enum { MB_PRECOMPOSED = 1, MB_ERR_INVALID_CHARS = 8, WC_ERR_INVALID_CHARS = 0x80, WC_NO_BEST_FIT_CHARS = 0x400 };
enum { ERROR_INVALID_FLAGS = 1004, ERROR_NO_UNICODE_TRANSLATION = 1113 };

/* A malformed sequence ends before the first byte that cannot belong to it. */
static uint32_t decode(const unsigned char **at, const unsigned char *end, bool *lossy) {
    unsigned first = *(*at)++;
    if (first < 0x80) return first;
    if (first < 0xc2 || first > 0xf4) return *lossy = true, REPLACEMENT;
    int more = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : 1;
    unsigned low = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80, high = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
    uint32_t point = first & (0x3f >> more);
    for (; more > 0; more--, low = 0x80, high = 0xbf) {
        if (*at == end || **at < low || **at > high) return *lossy = true, REPLACEMENT;
        point = point << 6 | (*(*at)++ & 0x3f);
    }
    return point;
}

#define PUT(unit) (length < room ? (void)(to[length] = (unit)) : (void)0, length++)

size_t to_utf16(wide *to, size_t room, const char *from, size_t count, bool *lossy) {
    size_t length = 0;
    for (const unsigned char *at = (const void *)from, *end = at + count; at < end;) {
        uint32_t point = decode(&at, end, lossy);
        if (point > 0xffff) PUT(0xd7c0 + (point >> 10)), point = 0xdc00 | (point & 0x3ff);
        PUT(point);
    }
    return length;
}

size_t to_utf8(char *to, size_t room, const wide *from, size_t count, bool *lossy) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t point = from[i];
        if (point >> 10 == 0x36 && i + 1 < count && from[i + 1] >> 10 == 0x37) point = (point - 0xd7c0) << 10 | (from[++i] & 0x3ff);
        else if (point >> 11 == 0x1b) *lossy = true, point = REPLACEMENT;
        int more = point > 0xffff ? 3 : point > 0x7ff ? 2 : point > 0x7f;
        PUT((more ? 0xff80 >> more : 0) | point >> 6 * more);
        while (more-- > 0) PUT(0x80 | (point >> 6 * more & 0x3f));
    }
    return length;
}

wide *wide_copy(const char *text) {
    if (!text) return NULL;
    size_t count = strlen(text) + 1;
    wide *copy = allocate(count * sizeof *copy);
    return to_utf16(copy, count, text, count, &(bool){false}), copy;
}

char *narrow_copy(const wide *text) {
    if (!text) return NULL;
    size_t count = win64_wcslen(text) + 1;
    char *copy = allocate(3 * count);
    return to_utf8(copy, 3 * count, text, count, &(bool){false}), copy;
}

/* A name with half a surrogate pair becomes the empty one, so that it cannot stand for another file. */
const char *narrow_name(const wide *name, char buffer[PATH_MAX + 1]) {
    bool lossy = false;
    if (name) to_utf8(buffer, PATH_MAX, name, win64_wcslen(name), &lossy);
    return !name ? NULL : lossy ? "" : buffer;
}

uint32_t hand_out(const char *text, void *buffer, uint32_t room, bool as_wide) {
    size_t count = strlen(text) + 1, needed = as_wide ? to_utf16(NULL, 0, text, count, &(bool){false}) : count;
    if (needed > room) return needed;
    if (as_wide) to_utf16(buffer, room, text, count, &(bool){false});
    else memcpy(buffer, text, count);
    return needed - 1;
}

ADAPT(uint32_t, GetACP, void) { return CP_UTF8; }
ALSO(GetOEMCP, GetACP);
ADAPT(int, AreFileApisANSI, void) { return true; }
ADAPT(int, IsValidCodePage, uint32_t page) { return page == CP_UTF8; }

static bool can_convert(uint32_t page, uint32_t other_flags, const void *from, int count, const void *to, int room) {
    bool is_utf8 = page == CP_UTF8 || (page <= CP_THREAD_ACP && page != CP_MACCP);
    if (!is_utf8 || !from || count == 0 || room < 0 || (room > 0 && !to)) return fail_with(ERROR_INVALID_PARAMETER);
    return !other_flags || fail_with(ERROR_INVALID_FLAGS);
}

static int converted(size_t length, int room, bool refused) {
    if (refused) return fail_with(ERROR_NO_UNICODE_TRANSLATION);
    return length > (size_t)(room ? room : INT_MAX) ? fail_with(ERROR_INSUFFICIENT_BUFFER) : (int)length;
}

ADAPT(int, MultiByteToWideChar, uint32_t page, uint32_t flags, const char *from, int count, wide *to, int room) {
    if (!can_convert(page, flags & ~(MB_PRECOMPOSED | MB_ERR_INVALID_CHARS), from, count, to, room)) return 0;
    bool lossy = false;
    size_t length = to_utf16(to, room, from, count < 0 ? strlen(from) + 1 : (size_t)count, &lossy);
    return converted(length, room, lossy && flags & MB_ERR_INVALID_CHARS);
}

ADAPT(int, WideCharToMultiByte, uint32_t page, uint32_t flags, const wide *from, int count, char *to, int room,
      UNUSED const char *substitute, int *substituted) {
    if (!can_convert(page, flags & ~(WC_NO_BEST_FIT_CHARS | WC_ERR_INVALID_CHARS), from, count, to, room)) return 0;
    bool lossy = false;
    size_t length = to_utf8(to, room, from, count < 0 ? win64_wcslen(from) + 1 : (size_t)count, &lossy);
    if (substituted) *substituted = lossy;
    return converted(length, room, lossy && flags & WC_ERR_INVALID_CHARS);
}

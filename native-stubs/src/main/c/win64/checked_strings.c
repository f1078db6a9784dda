/* The functions that are told how much room they have: Microsoft's secure ones, and those of _FORTIFY_SOURCE. */
#include "checked_strings.h"
#include <string.h>

ADAPT(int, memmove_s, void *to, size_t room, const void *from, size_t size) {
    REQUIRE(size <= room);
    return memmove(to, from, size), 0;
}
ALSO(memcpy_s, memmove_s);

ADAPT(int, strncpy_s, char *to, size_t room, const char *from, size_t limit) {
    size_t length = strnlen(from, limit < room ? limit : room), copied = part_that_fits(length, room, limit);
    memmove(to, from, copied);
    to[copied] = 0;
    return copied < length ? WIN_STRUNCATE : 0;
}

ADAPT(int, strncat_s, char *to, size_t room, const char *from, size_t limit) {
    size_t used = strnlen(to, room);
    return win64_strncpy_s(to + used, room - used, from, limit);
}

ADAPT(int, strcpy_s, char *to, size_t room, const char *from) { return win64_strncpy_s(to, room, from, TRUNCATE - 1); }
ADAPT(int, strcat_s, char *to, size_t room, const char *from) { return win64_strncat_s(to, room, from, TRUNCATE - 1); }

ADAPT(size_t, strnlen_s, const char *text, size_t room) { return text ? strnlen(text, room) : 0; }

ADAPT(void *, __memmove_chk, void *to, const void *from, size_t size, size_t room) {
    return __builtin___memmove_chk(to, from, size, room);
}
ALSO(__memcpy_chk, __memmove_chk);

ADAPT(void *, __memset_chk, void *to, int byte, size_t size, size_t room) {
    return __builtin___memset_chk(to, byte, size, room);
}

ADAPT(char *, __strcpy_chk, char *to, const char *from, size_t room) { return __builtin___strcpy_chk(to, from, room); }
ADAPT(char *, __strcat_chk, char *to, const char *from, size_t room) { return __builtin___strcat_chk(to, from, room); }

ADAPT(char *, __strncpy_chk, char *to, const char *from, size_t size, size_t room) {
    return __builtin___strncpy_chk(to, from, size, room);
}

ADAPT(char *, __strncat_chk, char *to, const char *from, size_t limit, size_t room) {
    return __builtin___strncat_chk(to, from, limit, room);
}

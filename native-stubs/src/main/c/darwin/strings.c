#include "darwin.h"
#include <stdlib.h>
#include <string.h>

static void fill(char *target, const void *pattern, size_t period, size_t size) {
    for (; size >= period; size -= period, target += period) memcpy(target, pattern, period);
    memcpy(target, pattern, size);
}

void darwin_memset_pattern4(void *target, const void *pattern, size_t size) { fill(target, pattern, 4, size); }
void darwin_memset_pattern8(void *target, const void *pattern, size_t size) { fill(target, pattern, 8, size); }
void darwin_memset_pattern16(void *target, const void *pattern, size_t size) { fill(target, pattern, 16, size); }

int darwin_memset_s(void *target, size_t room, int value, size_t size) {
    enum { DARWIN_E2BIG = 7, DARWIN_EOVERFLOW = 84 };
    if (!target) return EINVAL;
    if (room > SIZE_MAX / 2) return DARWIN_E2BIG;
    memset(target, value, size < room ? size : room);
    return size > SIZE_MAX / 2 ? DARWIN_E2BIG : size > room ? DARWIN_EOVERFLOW : 0;
}

int darwin_timingsafe_bcmp(const volatile unsigned char *left, const volatile unsigned char *right, size_t size) {
    unsigned difference = 0;
    for (size_t i = 0; i < size; i++) difference |= left[i] ^ right[i];
    return (difference + 0xff) >> 8;
}

size_t darwin_strlcpy(char *target, const char *source, size_t room) {
    size_t length = strlen(source);
    if (room) *(char *)mempcpy(target, source, length < room ? length : room - 1) = 0;
    return length;
}

size_t darwin_strlcat(char *target, const char *source, size_t room) {
    size_t used = strnlen(target, room);
    return used + darwin_strlcpy(target + used, source, room - used);
}

size_t darwin___strlcpy_chk(char *target, const char *source, size_t room, size_t known_room) {
    if (room > known_room) abort();
    return darwin_strlcpy(target, source, room);
}

size_t darwin___strlcat_chk(char *target, const char *source, size_t room, size_t known_room) {
    if (room > known_room) abort();
    return darwin_strlcat(target, source, room);
}

void *darwin___memccpy_chk(void *target, const void *source, int last, size_t size, size_t known_room) {
    if (size > known_room) abort();
    return memccpy(target, source, last, size);
}

char *darwin_strnstr(const char *text, const char *wanted, size_t size) {
    return memmem(text, strnlen(text, size), wanted, strlen(wanted));
}

int darwin_flsl(long bits) { return bits ? 64 - __builtin_clzl(bits) : 0; }
int darwin_fls(int bits) { return darwin_flsl((unsigned)bits); }
ALSO(flsll, flsl);

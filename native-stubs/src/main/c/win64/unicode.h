/* Text from and to UTF-16. The system's code page is UTF-8, since that is how Linux spells paths and variables. */
#ifndef TENON_WIN64_UNICODE_H
#define TENON_WIN64_UNICODE_H

#include "win64.h"
#include <limits.h>

/* Each returns the length of the whole result, of which it stores what fits. What is malformed becomes U+FFFD, and sets *lossy. */
size_t to_utf16(wide *to, size_t room, const char *from, size_t count, bool *lossy);
size_t to_utf8(char *to, size_t room, const wide *from, size_t count, bool *lossy);

/* Copies that the caller frees. Null gives null. */
wide *wide_copy(const char *text);
char *narrow_copy(const wide *text);

/* For a path, a name or a mode, in a buffer that lasts to the end of the block. One that is cut short is too long for Linux. */
const char *narrow_name(const wide *name, char buffer[PATH_MAX + 1]);
#define NARROW(name) narrow_name(name, (char[PATH_MAX + 1]){0})

/* How kernel32 hands out text: the result is its length if it fits, and else the room that it needs. */
uint32_t hand_out(const char *text, void *buffer, uint32_t room, bool as_wide);

WIN64 size_t win64_wcslen(const wide *) __asm__("win64.wcslen");

#endif

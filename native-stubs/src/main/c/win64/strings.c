/* string.h. The locale is always "C", whatever the JVM has set, and a comparison gives only its sign. */
#include "win64.h"
#include <string.h>

static int sign(int difference) { return (difference > 0) - (difference < 0); }
static int lower(unsigned char letter) { return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter; }

/* Overlap is undefined, but Windows copies as memmove does, and programs have come to rely on it. */
ADAPT(void *, memmove, void *to, const void *from, size_t size) { return memmove(to, from, size); }
ALSO(memcpy, memmove);
ADAPT(void *, mempcpy, char *to, const void *from, size_t size) { return memmove(to, from, size), to + size; }
ADAPT(void *, memset, void *to, int byte, size_t size) { return memset(to, byte, size); }
ADAPT(int, memcmp, const void *a, const void *b, size_t size) { return sign(memcmp(a, b, size)); }
ADAPT(void *, memchr, const void *bytes, int byte, size_t size) { return memchr(bytes, byte, size); }
ADAPT(void *, _memccpy, void *to, const void *from, int last, size_t size) { return memccpy(to, from, last, size); }
ALSO(memccpy, _memccpy);

ADAPT(size_t, strlen, const char *text) { return strlen(text); }
ADAPT(size_t, strnlen, const char *text, size_t limit) { return strnlen(text, limit); }
ADAPT(char *, strcpy, char *to, const char *from) { return strcpy(to, from); }
ADAPT(char *, strncpy, char *to, const char *from, size_t size) { return strncpy(to, from, size); }
ADAPT(char *, strcat, char *to, const char *from) { return strcat(to, from); }
ADAPT(char *, strncat, char *to, const char *from, size_t limit) { return strncat(to, from, limit); }
ADAPT(int, strcmp, const char *a, const char *b) { return sign(strcmp(a, b)); }
ALSO(strcoll, strcmp);
ADAPT(int, strncmp, const char *a, const char *b, size_t limit) { return sign(strncmp(a, b, limit)); }
ADAPT(char *, strchr, const char *text, int letter) { return strchr(text, letter); }
ADAPT(char *, strrchr, const char *text, int letter) { return strrchr(text, letter); }
ADAPT(char *, strstr, const char *text, const char *part) { return strstr(text, part); }
ADAPT(char *, strpbrk, const char *text, const char *set) { return strpbrk(text, set); }
ADAPT(size_t, strspn, const char *text, const char *set) { return strspn(text, set); }
ADAPT(size_t, strcspn, const char *text, const char *set) { return strcspn(text, set); }
ADAPT(char *, strtok_s, char *text, const char *set, char **rest) { return strtok_r(text, set, rest); }
ALSO(strtok_r, strtok_s);
ADAPT(char *, _strdup, const char *text) {
    char *copy = text ? win64_malloc(strlen(text) + 1) : NULL;
    return copy ? strcpy(copy, text) : NULL;
}
ALSO(strdup, _strdup);

ADAPT(size_t, strxfrm, char *to, const char *from, size_t size) {
    if (size > 0) strncpy(to, from, size);
    return strlen(from);
}

ADAPT(int, _strnicmp, const char *a, const char *b, size_t limit) {
    for (; limit > 0; limit--, a++, b++)
        if (!*a || lower(*a) != lower(*b)) return lower(*a) - lower(*b);
    return 0;
}
ALSO(strnicmp, _strnicmp);
ALSO(strncasecmp, _strnicmp);

ADAPT(int, _stricmp, const char *a, const char *b) { return win64__strnicmp(a, b, SIZE_MAX); }
ALSO(stricmp, _stricmp);
ALSO(strcasecmp, _stricmp);

ADAPT(char *, _strlwr, char *text) {
    for (char *at = text; *at; at++) *at = lower(*at);
    return text;
}
ALSO(strlwr, _strlwr);

ADAPT(char *, _strupr, char *text) {
    for (char *at = text; *at; at++) *at -= *at >= 'a' && *at <= 'z' ? 'a' - 'A' : 0;
    return text;
}
ALSO(strupr, _strupr);

ADAPT(char *, _strrev, char *text) {
    for (size_t first = 0, end = strlen(text); first + 1 < end; first++, end--) {
        char letter = text[first];
        text[first] = text[end - 1];
        text[end - 1] = letter;
    }
    return text;
}
ALSO(strrev, _strrev);

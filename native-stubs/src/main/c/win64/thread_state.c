/* What Windows' C runtime and kernel keep for each thread. */
#include "win64.h"
#include <string.h>

static __thread uint32_t seed = 1, last_error;
static __thread char *tokens;

ADAPT(void, srand, uint32_t first) { seed = first; }

/* Programs get the same numbers as on Windows, up to its RAND_MAX. */
ADAPT(int, rand, void) {
    seed = seed * 214013 + 2531011;
    return seed >> 16 & 0x7fff;
}

ADAPT(char *, strtok, char *text, const char *set) { return text || tokens ? strtok_r(text, set, &tokens) : NULL; }

ADAPT(uint32_t, GetLastError, void) { return last_error; }
ADAPT(void, SetLastError, uint32_t error) { last_error = error; }

/* How a program begins and ends. */
#include "exits.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int real_cxa_atexit(void (*)(void *), void *, void *) REAL(__cxa_atexit);
int __tenon_cxa_atexit(void *function, void *argument, void *handle, struct unit *caller);
int __tenon_win64_atexit(void *function, void *argument, struct unit *caller);

struct call {
    win64_function function;
    void *argument;
};

bool is_exiting;

int when_unit_goes(void (*function)(void *), void *argument, struct unit *unit) {
    return unit ? __tenon_cxa_atexit(function, argument, NULL, unit) : real_cxa_atexit(function, argument, NULL);
}

static void make_call(void *stored) {
    struct call call = *(struct call *)stored;
    free(stored);
    call.function(call.argument);
}

ADAPT(int, __cxa_atexit, win64_function function, void *argument, UNUSED_3, struct unit *caller) {
    if (caller) return __tenon_win64_atexit(function, argument, caller);
    struct call *call = malloc(sizeof *call);
    return call ? *call = (struct call){function, argument}, real_cxa_atexit(make_call, call, NULL) : -1;
}

ADAPT(int, atexit, win64_function function, UNUSED_2, UNUSED_3, struct unit *caller) {
    return win64___cxa_atexit(function, NULL, NULL, caller);
}

ADAPT(void *, _onexit, win64_function function, UNUSED_2, UNUSED_3, struct unit *caller) {
    return win64___cxa_atexit(function, NULL, NULL, caller) == 0 ? function : NULL;
}

ADAPT(void, exit, int status) {
    is_exiting = true;
    exit(status);
}

ADAPT(void, _exit, int status) { _exit(status); }
ALSO(_Exit, _exit);

/* Windows' C runtime flushes as it is unloaded, but runs none of the program's handlers. */
ADAPT(void, ExitProcess, int status) {
    fflush(NULL);
    _exit(status);
}

static WIN64 int (*entry)(int, void *, void *);
static bool entry_is_wide;

/* From UTF-8. */
static wide *widened(const unsigned char *text) {
    wide *result = calloc(2 * strlen((const char *)text) + 1, sizeof *result), *end = result;
    while (*text) {
        int more = *text >= 0xf0 ? 3 : *text >= 0xe0 ? 2 : *text >= 0xc0;
        uint32_t point = *text++ & (more ? 0x3f >> more : 0xff);
        for (; more > 0 && (*text & 0xc0) == 0x80; more--) point = point << 6 | (*text++ & 0x3f);
        if (point > 0xffff) *end++ = 0xd7c0 + (point >> 10), point = 0xdc00 | (point & 0x3ff);
        *end++ = point;
    }
    return result;
}

static void *for_entry(char **texts) {
    if (!entry_is_wide) return texts;
    size_t count = 0;
    while (texts[count]) count++;
    wide **all = calloc(count + 1, sizeof *all);
    while (count-- > 0) all[count] = widened((unsigned char *)texts[count]);
    return all;
}

static int run_entry(int count, char **texts, char **environment) {
    int status = entry(count, for_entry(texts), for_entry(environment));
    is_exiting = true;
    return status;
}

/* Returns a main of System V's that calls this main or wmain. */
void *win64_adapt_main(void *function, long is_wide) {
    entry = function;
    entry_is_wide = is_wide;
    return run_entry;
}

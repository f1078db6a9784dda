/* How a program begins and ends. */
#include "exits.h"
#include "unicode.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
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

/* signal is not adapted, so each has its default action. They are INT, ILL, both of ABRT, FPE, SEGV, TERM and BREAK. */
ADAPT(int, raise, int number) {
    enum { SIGNALS = 1 << 2 | 1 << 4 | 1 << 6 | 1 << 22 | 1 << 8 | 1 << 11 | 1 << 15 | 1 << 21, RAISED = 3 };
    if ((unsigned)number < 32 && SIGNALS >> number & 1) _exit(RAISED);
    return errno = EINVAL, -1;
}

/* Windows' C runtime flushes as it is unloaded, but runs none of the program's handlers. */
ADAPT(void, ExitProcess, int status) {
    fflush(NULL);
    _exit(status);
}

static WIN64 int (*entry)(int, void *, void *);
static bool entry_is_wide;

static void *for_entry(char **texts) {
    if (!entry_is_wide) return texts;
    size_t count = 0;
    while (texts[count]) count++;
    wide **all = calloc(count + 1, sizeof *all);
    while (count-- > 0) all[count] = wide_copy(texts[count]);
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

/* The environment. A variable is found in any letter case, as on Windows. */
#include "unicode.h"
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { ERROR_ENVVAR_NOT_FOUND = 203 };

/* Linux may have a name in several spellings, of which the exact one comes first. */
ADAPT(char *, getenv, const char *name) {
    char *value = getenv(name);
    size_t length = strlen(name);
    for (char **entry = environ; !value && entry && *entry; entry++)
        if (strncasecmp(*entry, name, length) == 0 && (*entry)[length] == '=') value = *entry + length + 1;
    return value;
}

struct kept {
    struct kept *next;
    char *text;
    wide *copy;
};

/* Each value is converted once, and then kept, since nobody frees the result. */
ADAPT(wide *, _wgetenv, const wide *name) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct kept *all;
    const char *value = win64_getenv(NARROW(name));
    if (!value) return NULL;
    pthread_mutex_lock(&lock);
    struct kept *it = all;
    while (it && strcmp(it->text, value) != 0) it = it->next;
    if (!it) {
        it = allocate(sizeof *it);
        *it = (struct kept){all, strcpy(allocate(strlen(value) + 1), value), wide_copy(value)};
        all = it;
    }
    pthread_mutex_unlock(&lock);
    return it->copy;
}

/* With no room, it only tells how much is needed. */
static int copy_value(size_t *needed, void *buffer, size_t room, const char *name, bool as_wide) {
    REQUIRE(needed && name && !buffer == !room);
    const char *value = win64_getenv(name);
    *needed = value ? hand_out(value, NULL, 0, as_wide) : 0;
    if (room > 0) hand_out(value && *needed <= room ? value : "", buffer, UINT32_MAX, as_wide);
    return room > 0 && *needed > room ? ERANGE : 0;
}

ADAPT(int, getenv_s, size_t *needed, char *buffer, size_t room, const char *name) { return copy_value(needed, buffer, room, name, false); }
ADAPT(int, _wgetenv_s, size_t *needed, wide *buffer, size_t room, const wide *name) { return copy_value(needed, buffer, room, NARROW(name), true); }

static int duplicate_value(void **copy, size_t *count, const char *name, bool as_wide) {
    REQUIRE(copy && name);
    const char *value = win64_getenv(name);
    uint32_t needed = value ? hand_out(value, NULL, 0, as_wide) : 0;
    *copy = value ? win64_malloc(needed * (as_wide ? sizeof(wide) : 1)) : NULL;
    if (*copy) hand_out(value, *copy, needed, as_wide);
    if (count) *count = *copy ? needed : 0;
    return value && !*copy ? ENOMEM : 0;
}

ADAPT(int, _dupenv_s, void **copy, size_t *count, const char *name) { return duplicate_value(copy, count, name, false); }
ADAPT(int, _wdupenv_s, void **copy, size_t *count, const wide *name) { return duplicate_value(copy, count, NARROW(name), true); }

/* A variable that exists keeps its spelling. A null value removes it. */
static bool set(const char *name, const char *value) {
    const char *known = win64_getenv(name);
    if (known) name = strndupa(known - 1 - strlen(name), strlen(name));
    return (value ? setenv(name, value, true) : unsetenv(name)) == 0;
}

/* To the C runtime, an empty value is none. */
ADAPT(int, _putenv_s, const char *name, const char *value) { return set(name, *value ? value : NULL) ? 0 : errno; }

ADAPT(int, _putenv, const char *setting) {
    const char *equals = strchr(setting, '=');
    return equals && win64__putenv_s(strndupa(setting, equals - setting), equals + 1) == 0 ? 0 : -1;
}
ALSO(putenv, _putenv);

#define WITH_NARROW(original, call)           \
    char *narrow = narrow_copy(original);     \
    int result = call;                        \
    return free(narrow), result

ADAPT(int, _wputenv_s, const wide *name, const wide *value) { WITH_NARROW(value, win64__putenv_s(NARROW(name), narrow)); }
ADAPT(int, _wputenv, const wide *setting) { WITH_NARROW(setting, win64__putenv(narrow)); }

static uint32_t get(const char *name, void *buffer, uint32_t room, bool as_wide) {
    const char *value = name ? win64_getenv(name) : NULL;
    if (value && !*value) win64_SetLastError(0); /* Only that tells it from one that is missing. */
    return value ? hand_out(value, buffer, room, as_wide) : fail_with(ERROR_ENVVAR_NOT_FOUND);
}

ADAPT(uint32_t, GetEnvironmentVariableA, const char *name, char *buffer, uint32_t room) { return get(name, buffer, room, false); }
ADAPT(uint32_t, GetEnvironmentVariableW, const wide *name, wide *buffer, uint32_t room) { return get(NARROW(name), buffer, room, true); }
ADAPT(int, SetEnvironmentVariableA, const char *name, const char *value) { return set(name, value) || fail_with_errno(); }
ADAPT(int, SetEnvironmentVariableW, const wide *name, const wide *value) { WITH_NARROW(value, win64_SetEnvironmentVariableA(NARROW(name), narrow)); }

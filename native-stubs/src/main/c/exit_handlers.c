/*
 * What a unit asks to have done when it goes: exit handlers, destructors and thread-specific keys.
 *
 * glibc can run one handle's handlers, but only by reading its whole list, and not several handles' in the order in
 * which they were registered. So they are kept here, and glibc has one handler that runs them all. None of this calls
 * Java, which a forked child cannot.
 */
#include "machine.h"
#include "unit.h"
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

int real_cxa_atexit(void (*)(void *, int), void *, void *) REAL(__cxa_atexit);
int real_key_create(pthread_key_t *, void (*)(void *)) REAL(pthread_key_create);
int real_key_delete(pthread_key_t) REAL(pthread_key_delete);

extern struct unit __dso_handle;

enum kind { TAKES_ARGUMENT, TAKES_STATUS, IS_WIN64, KEY };

/* UnitRecord.java knows the first three fields. */
struct handler {
    struct handler *next; /* the unit's next older one */
    void *function;
    void *argument;
    void *handle;
    struct unit *unit;
    struct handler *older, *newer;
    uint64_t sequence;
    enum kind kind;
    int postponed; /* runs when the unit's memory goes, rather than when it closes */
};

/* The functions that Java calls. */
struct registry {
    void (*finalize)(struct unit **units, size_t count, int postponed_too);
    void (*hand_over)(struct handler *handler, struct unit *heir, int postponed);
};

static const struct registry registry;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct handler *newest;
static struct handler *keys[PTHREAD_KEYS_MAX];
static uint64_t changes;

static void leave_unit(struct handler *handler) {
    struct handler **link = &handler->unit->handlers;
    while (*link != handler) link = &(*link)->next;
    *link = handler->next;
}

static void join_unit(struct handler *handler, struct unit *unit) {
    handler->unit = unit;
    handler->next = unit->handlers;
    unit->registry = &registry;
    __atomic_store_n(&unit->handlers, handler, __ATOMIC_RELEASE);
}

/* Apart, since gcc takes two calls that differ only in their convention for one. */
__attribute__((noinline)) static void call_win64(WIN64_ABI void (*function)(void *), void *argument) {
    function(argument);
}

/* Takes a handler off its lists and runs it, letting go of the lock meanwhile. */
static void run(struct handler *handler, int status) {
    struct handler taken = *handler;
    leave_unit(handler);
    if (taken.older) taken.older->newer = taken.newer;
    if (taken.newer) taken.newer->older = taken.older;
    if (newest == handler) newest = taken.older;
    if (taken.kind == KEY) keys[(uintptr_t)taken.argument] = NULL;
    changes++;
    free(handler);
    pthread_mutex_unlock(&lock);
    switch (taken.kind) {
    case TAKES_ARGUMENT: ((void (*)(void *))taken.function)(taken.argument); break;
    case TAKES_STATUS: ((void (*)(int, void *))taken.function)(status, taken.argument); break;
    case IS_WIN64: call_win64(taken.function, taken.argument); break;
    case KEY: real_key_delete((uintptr_t)taken.argument); break;
    }
    pthread_mutex_lock(&lock);
}

static void run_matching(void *handle, int status) {
    pthread_mutex_lock(&lock);
    for (struct handler *handler = newest; handler;) {
        if (handler->kind != KEY && (!handle || handler->handle == handle)) {
            run(handler, status);
            handler = newest;
        } else {
            handler = handler->older;
        }
    }
    pthread_mutex_unlock(&lock);
}

/* When HotSpot itself exits, as for Runtime.halt, it does so on this thread, and an upcall would abort it. */
static void run_at_exit(__attribute__((unused)) void *nothing, int status) {
    char thread[16] = "";
    prctl(PR_GET_NAME, thread);
    /* With no handler left, this may also be the unloading of this very helper. */
    if (__tenon_hookless && newest) __tenon_jvm_gone = 1;
    if (__tenon_hookless || strcmp(thread, "VM Thread") != 0) run_matching(NULL, status);
}

static int add(enum kind kind, void *function, void *argument, void *handle, struct unit *unit) {
    struct handler *handler = malloc(sizeof *handler);
    if (!handler) return -1;
    pthread_mutex_lock(&lock);
    if (!__dso_handle.known_to_libc) {
        __dso_handle.known_to_libc = 1;
        real_cxa_atexit(run_at_exit, NULL, &__dso_handle);
    }
    *handler = (struct handler){.function = function, .argument = argument, .handle = handle, .older = newest,
                                .sequence = ++changes, .kind = kind, .postponed = kind == KEY};
    if (newest) newest->newer = handler;
    if (kind == KEY) keys[(uintptr_t)argument] = handler;
    newest = handler;
    join_unit(handler, unit);
    pthread_mutex_unlock(&lock);
    return 0;
}

/* Destructors may still use their keys, so those go last. */
static int runs_earlier(const void *first, const void *second) {
    const struct handler *a = *(struct handler *const *)first, *b = *(struct handler *const *)second;
    if ((a->kind == KEY) != (b->kind == KEY)) return a->kind == KEY ? 1 : -1;
    return a->sequence < b->sequence ? 1 : -1;
}

static size_t gather(struct unit **units, size_t count, int postponed_too, struct handler **into) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        for (struct handler *handler = units[i]->handlers; handler; handler = handler->next)
            if (postponed_too || !handler->postponed) {
                if (into) into[found] = handler;
                found++;
            }
    return found;
}

static void finalize(struct unit **units, size_t count, int postponed_too) {
    pthread_mutex_lock(&lock);
    for (size_t found; (found = gather(units, count, postponed_too, NULL)) > 0;) {
        struct handler **due = malloc(found * sizeof *due);
        if (!due) abort();
        gather(units, count, postponed_too, due);
        qsort(due, found, sizeof *due, runs_earlier);
        /* A handler may add or remove others, and then the list is made again. */
        uint64_t expected = changes;
        for (size_t i = 0; i < found && changes == expected++; i++) run(due[i], 0);
        free(due);
    }
    pthread_mutex_unlock(&lock);
}

static void hand_over(struct handler *handler, struct unit *heir, int postponed) {
    pthread_mutex_lock(&lock);
    if (handler->kind != KEY) {
        handler->postponed = postponed;
        if (heir != handler->unit) {
            leave_unit(handler);
            join_unit(handler, heir);
        }
    }
    pthread_mutex_unlock(&lock);
}

static const struct registry registry = {finalize, hand_over};

/* Stops all of the session's units, for Afterlife.java. */
long __tenon_run_handlers(void) {
    run_matching(NULL, 0);
    pthread_mutex_lock(&lock);
    while (newest) run(newest, 0);
    pthread_mutex_unlock(&lock);
    return 0;
}

int __tenon_cxa_atexit(void *function, void *argument, void *handle, struct unit *caller) {
    return add(TAKES_ARGUMENT, function, argument, handle, owner_of(handle, caller));
}

int __tenon_win64_atexit(void *function, void *argument, struct unit *caller) {
    return add(IS_WIN64, function, argument, caller, caller);
}

void __tenon_cxa_finalize(void *handle) { run_matching(handle, 0); }

int __tenon_atexit(void *function, UNUSED_2, UNUSED_3, struct unit *caller) {
    return add(TAKES_ARGUMENT, function, NULL, caller, caller);
}

int __tenon_on_exit(void *function, void *argument, UNUSED_3, struct unit *caller) {
    return add(TAKES_STATUS, function, argument, caller, caller);
}

/* A key that outlived its destructor's code would crash the next thread to end. */
int __tenon_key_create(pthread_key_t *key, void (*destructor)(void *), UNUSED_3, struct unit *caller) {
    int error = real_key_create(key, destructor);
    if (!error && destructor) add(KEY, NULL, (void *)(uintptr_t)*key, NULL, caller);
    return error;
}

int __tenon_key_delete(pthread_key_t key) {
    pthread_mutex_lock(&lock);
    struct handler *handler = key < PTHREAD_KEYS_MAX ? keys[key] : NULL;
    if (handler) run(handler, 0);
    pthread_mutex_unlock(&lock);
    return handler ? 0 : real_key_delete(key);
}

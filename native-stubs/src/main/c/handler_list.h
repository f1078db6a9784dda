/* The list of what units ask to have done when they go. Each system's exit_handlers.c includes it, and adds to it. */
#include "lock.h"
#include "unit.h"

#include <stdlib.h>

enum kind { TAKES_ARGUMENT, TAKES_STATUS, IS_WIN64 };

/* When a handler runs. ExitHandler.java has the same numbers. */
enum turn {
    AT_CLOSE,
    WITH_MEMORY,   /* when the unit's memory goes, since others go on using its variable */
    AFTER_THREADS, /* then too, or at exit: other threads have yet to destroy their thread-locals */
};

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
    enum turn turn;
};

/* The functions that Java calls. */
struct registry {
    void (*finalize)(struct unit **units, size_t count, int postponed_too);
    void (*hand_over)(struct handler *handler, struct unit *survivor, enum turn turn);
};

static const struct registry registry;
static lock_t lock;
static struct handler *newest;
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

/* The system's part: runs a handler that is off the lists. It lets go of the lock for that, and takes it again. */
static void call(const struct handler *handler, int status);

static void run(struct handler *handler, int status) {
    struct handler taken = *handler;
    leave_unit(handler);
    if (taken.older) taken.older->newer = taken.newer;
    if (taken.newer) taken.newer->older = taken.older;
    if (newest == handler) newest = taken.older;
    changes++;
    free(handler);
    call(&taken, status);
}

static void run_all(void) {
    acquire(&lock);
    while (newest) run(newest, 0);
    release(&lock);
}

/* Needs the lock. Null if there is no memory. */
static struct handler *enlist(enum kind kind, void *function, void *argument, void *handle, struct unit *unit) {
    struct handler *handler = malloc(sizeof *handler);
    if (!handler) return NULL;
    *handler = (struct handler){.function = function, .argument = argument, .handle = handle, .older = newest,
                                .sequence = ++changes, .kind = kind};
    if (newest) newest->newer = handler;
    newest = handler;
    join_unit(handler, unit);
    return handler;
}

static int runs_earlier(const void *first, const void *second) {
    const struct handler *a = *(struct handler *const *)first, *b = *(struct handler *const *)second;
    return a->sequence < b->sequence ? 1 : -1;
}

static size_t gather(struct unit **units, size_t count, int postponed_too, struct handler **into) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        for (struct handler *handler = units[i]->handlers; handler; handler = handler->next)
            if (postponed_too || handler->turn == AT_CLOSE) {
                if (into) into[found] = handler;
                found++;
            }
    return found;
}

static void finalize(struct unit **units, size_t count, int postponed_too) {
    acquire(&lock);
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
    release(&lock);
}

static void hand_over(struct handler *handler, struct unit *survivor, enum turn turn) {
    acquire(&lock);
    handler->turn = turn;
    if (survivor != handler->unit) {
        leave_unit(handler);
        join_unit(handler, survivor);
    }
    release(&lock);
}

static const struct registry registry = {finalize, hand_over};

/* What a unit asks to have done when it goes. A C runtime's DLL keeps no such list for an image; the image does. */
#include "support.h"

/* UnitRecord.java knows the first three fields. */
struct handler {
    struct handler *next; /* the unit's next older one */
    void *function;
    void *argument;
    struct unit *unit;
    struct handler *older, *newer;
    uint64_t sequence;
    bool postponed; /* runs when the unit's memory goes, rather than when it closes */
};

/* The functions that Java calls. */
struct registry {
    void (*finalize)(struct unit **units, size_t count, int postponed_too);
    void (*hand_over)(struct handler *handler, struct unit *heir, int postponed);
};

void (*volatile destroy_thread_variables)(void);
volatile bool is_exiting;

static const struct registry registry;
static SRWLOCK lock;
static struct handler *newest;
static struct unit program;
static uint64_t registered;

static void leave_unit(struct handler *handler) {
    struct handler **link = &handler->unit->handlers;
    while (*link != handler) link = &(*link)->next;
    *link = handler->next;
}

static void join_unit(struct handler *handler, struct unit *unit) {
    struct handler **link = &unit->handlers;
    while (*link && (*link)->sequence > handler->sequence) link = &(*link)->next;
    handler->unit = unit;
    handler->next = *link;
    unit->registry = &registry;
    __atomic_store_n(link, handler, __ATOMIC_RELEASE);
}

/* Takes a handler off its lists and runs it, letting go of the lock meanwhile. */
static void run(struct handler *handler) {
    struct handler taken = *handler;
    leave_unit(handler);
    if (taken.older) taken.older->newer = taken.newer;
    if (taken.newer) taken.newer->older = taken.older;
    if (newest == handler) newest = taken.older;
    free(handler);
    ReleaseSRWLockExclusive(&lock);
    ((void (*)(void *))taken.function)(taken.argument);
    AcquireSRWLockExclusive(&lock);
}

int when_unit_goes(void *function, void *argument, struct unit *unit, bool postponed) {
    struct handler *handler = malloc(sizeof *handler);
    if (!handler) return -1;
    AcquireSRWLockExclusive(&lock);
    *handler = (struct handler){.function = function, .argument = argument, .older = newest, .sequence = ++registered,
                                .postponed = postponed};
    if (newest) newest->newer = handler;
    newest = handler;
    join_unit(handler, unit ? unit : &program);
    ReleaseSRWLockExclusive(&lock);
    return 0;
}

static struct handler *newest_of(struct unit **units, size_t count, bool postponed_too) {
    struct handler *found = NULL;
    for (size_t i = 0; i < count; i++) {
        struct handler *handler = units[i]->handlers;
        while (handler && handler->postponed && !postponed_too) handler = handler->next;
        if (handler && (!found || handler->sequence > found->sequence)) found = handler;
    }
    return found;
}

static void finalize(struct unit **units, size_t count, int postponed_too) {
    AcquireSRWLockExclusive(&lock);
    for (struct handler *due; (due = newest_of(units, count, postponed_too));) run(due);
    ReleaseSRWLockExclusive(&lock);
}

static void hand_over(struct handler *handler, struct unit *heir, int postponed) {
    AcquireSRWLockExclusive(&lock);
    handler->postponed = postponed;
    leave_unit(handler);
    join_unit(handler, heir);
    ReleaseSRWLockExclusive(&lock);
}

static const struct registry registry = {finalize, hand_over};

void run_at_exit(void) {
    is_exiting = true;
    if (destroy_thread_variables) destroy_thread_variables();
    AcquireSRWLockExclusive(&lock);
    while (newest) run(newest);
    ReleaseSRWLockExclusive(&lock);
}

int __tenon_cxa_atexit(void *function, void *argument, UNUSED_3, struct unit *caller) {
    return when_unit_goes(function, argument, caller, false);
}

int __tenon_atexit(void *function, UNUSED_2, UNUSED_3, struct unit *caller) {
    return when_unit_goes(function, NULL, caller, false);
}

void *__tenon_onexit(void *function, UNUSED_2, UNUSED_3, struct unit *caller) {
    return when_unit_goes(function, NULL, caller, false) == 0 ? function : NULL;
}

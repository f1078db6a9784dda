/* glibc's list cannot hold these handlers, since it passes no argument that could tell a thunk which one to call. */
#include "exits.h"
#include "lock.h"

struct handler {
    struct handler *next;
    win64_function function;
};

static lock_t lock;
static struct handler *handlers;

static void forget(void *leaving) {
    acquire(&lock);
    struct handler **link = &handlers;
    while (*link && *link != leaving) link = &(*link)->next;
    if (*link) *link = (*link)->next;
    release(&lock);
    free(leaving);
}

ADAPT(int, at_quick_exit, win64_function function, UNUSED_2, UNUSED_3, struct unit *caller) {
    struct handler *handler = allocate(sizeof *handler);
    acquire(&lock);
    *handler = (struct handler){handlers, function};
    handlers = handler;
    release(&lock);
    return caller ? when_unit_goes(forget, handler, caller) : 0;
}

static win64_function take_latest(void) {
    acquire(&lock);
    win64_function function = handlers ? handlers->function : NULL;
    if (handlers) handlers = handlers->next;
    release(&lock);
    return function;
}

ADAPT(void, quick_exit, int status) {
    for (win64_function function; (function = take_latest());) function(NULL);
    quick_exit(status);
}

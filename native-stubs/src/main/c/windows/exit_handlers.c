/* What a unit asks to have done when it goes. A C runtime's DLL keeps no such list for an image; the image does. */
#include "handler_list.h"
#include "support.h"

void (*volatile destroy_thread_variables)(void);
volatile bool is_exiting;

static struct unit program;

static void call(const struct handler *handler, UNUSED int status) {
    release(&lock);
    ((void (*)(void *))handler->function)(handler->argument);
    acquire(&lock);
}

int when_unit_goes(void (*function)(void *), void *argument, struct unit *unit) {
    acquire(&lock);
    struct handler *handler = enlist(TAKES_ARGUMENT, function, argument, NULL, unit ? unit : &program);
    release(&lock);
    return handler ? 0 : -1;
}

void run_at_exit(void) {
    is_exiting = true;
    if (destroy_thread_variables) destroy_thread_variables();
    run_all();
}

int __tenon_cxa_atexit(void *function, void *argument, UNUSED_3, struct unit *caller) {
    return when_unit_goes(function, argument, caller);
}

int __tenon_atexit(void *function, UNUSED_2, UNUSED_3, struct unit *caller) {
    return when_unit_goes(function, NULL, caller);
}

void *__tenon_onexit(void *function, UNUSED_2, UNUSED_3, struct unit *caller) {
    return when_unit_goes(function, NULL, caller) == 0 ? function : NULL;
}

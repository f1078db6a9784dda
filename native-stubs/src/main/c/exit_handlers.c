/*
 * What a unit asks to have done when it goes: exit handlers and destructors.
 *
 * glibc can run one handle's handlers, but only by reading its whole list, and not several handles' in the order in
 * which they were registered. So they are kept here, and glibc has one handler that runs them all. None of this calls
 * Java, which a forked child cannot.
 */
#include "handler_list.h"
#include "machine.h"

int real_cxa_atexit(void (*)(void *, int), void *, void *) REAL(__cxa_atexit);

extern struct unit __dso_handle;

/* Apart, since gcc takes two calls that differ only in their convention for one. */
__attribute__((noinline)) static void call_win64(WIN64_ABI void (*function)(void *), void *argument) {
    function(argument);
}

static void call(const struct handler *handler, int status) {
    release(&lock);
    switch (handler->kind) {
    case TAKES_ARGUMENT: ((void (*)(void *))handler->function)(handler->argument); break;
    case TAKES_STATUS: ((void (*)(int, void *))handler->function)(status, handler->argument); break;
    case IS_WIN64: call_win64(handler->function, handler->argument); break;
    }
    acquire(&lock);
}

static void run_matching(void *handle, enum turn earliest, int status) {
    acquire(&lock);
    for (struct handler *handler = newest; handler;) {
        if (handler->turn >= earliest && (!handle || handler->handle == handle)) {
            run(handler, status);
            handler = newest;
        } else {
            handler = handler->older;
        }
    }
    release(&lock);
}

static void run_at_exit(__attribute__((unused)) void *nothing, int status) {
    switch (__tenon_exit_policy) {
    case SHUTDOWN_HOOK_RUNS_HANDLERS:
        run_matching(NULL, is_vm_thread() ? AFTER_THREADS : AT_CLOSE, status);
        break;
    case EXIT_RUNS_HANDLERS:
        /* With no handler left, this may also be the unloading of this very helper. */
        if (newest) __tenon_jvm_gone = 1;
        run_matching(NULL, AT_CLOSE, status);
        break;
    case HANDLERS_ARE_ABANDONED: break;
    }
}

static int add(enum kind kind, void *function, void *argument, void *handle, struct unit *unit) {
    acquire(&lock);
    if (!__dso_handle.known_to_libc) {
        __dso_handle.known_to_libc = 1;
        real_cxa_atexit(run_at_exit, NULL, &__dso_handle);
    }
    struct handler *handler = enlist(kind, function, argument, handle, unit);
    release(&lock);
    return handler ? 0 : -1;
}

/* Stops all of the session's units, for HelperSetup.java. */
long __tenon_run_handlers(void) {
    run_all();
    return 0;
}

int __tenon_cxa_atexit(void *function, void *argument, void *handle, struct unit *caller) {
    return add(TAKES_ARGUMENT, function, argument, handle, owner_of(handle, caller));
}

int __tenon_win64_atexit(void *function, void *argument, struct unit *caller) {
    return add(IS_WIN64, function, argument, caller, caller);
}

void __tenon_cxa_finalize(void *handle) { run_matching(handle, AT_CLOSE, 0); }

int __tenon_atexit(void *function, UNUSED_2, UNUSED_3, struct unit *caller) {
    return add(TAKES_ARGUMENT, function, NULL, caller, caller);
}

int __tenon_on_exit(void *function, void *argument, UNUSED_3, struct unit *caller) {
    return add(TAKES_STATUS, function, argument, caller, caller);
}

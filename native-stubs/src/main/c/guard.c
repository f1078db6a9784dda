/*
 * Stops an exception of any language at the frame of a guarded call. Only the unwinder that is running can work on its
 * context, and that may be a hidden copy in any library. So the personality routine leaves the context alone: the frame
 * resumes as if the call had returned, and finds its exception in a list.
 */
#include "guard.h"
#include "lock.h"
#include "machine.h"
#include <unwind.h>

/* Those that are on their way from the personality routine to a frame, linked through the unwinder's private words. */
__attribute__((visibility("hidden"))) struct _Unwind_Exception *__tenon_guard_stopped;
static lock_t lock;

_Unwind_Reason_Code __tenon_guard_personality(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                              struct _Unwind_Exception *exception, struct _Unwind_Context *context) {
    (void)class, (void)context;
    if (version != 1 || actions & _UA_FORCE_UNWIND) return _URC_CONTINUE_UNWIND;
    if (actions & _UA_SEARCH_PHASE) return _URC_HANDLER_FOUND;
    if (!(actions & _UA_HANDLER_FRAME)) return _URC_CONTINUE_UNWIND;
    acquire(&lock);
    exception->private_1 = (uintptr_t)__tenon_guard_stopped;
    exception->private_2 = pthread_self();
    __atomic_store_n(&__tenon_guard_stopped, exception, __ATOMIC_RELAXED);
    release(&lock);
    return _URC_INSTALL_CONTEXT;
}

/* Called by a frame that finds the list not empty, which may be for other threads' sake. */
void __tenon_guard_resumed(const struct guard *guard) {
    acquire(&lock);
    struct _Unwind_Exception *before = NULL, *own = __tenon_guard_stopped;
    while (own && own->private_2 != pthread_self()) before = own, own = (void *)own->private_1;
    if (own && before) before->private_1 = own->private_1;
    else if (own) __atomic_store_n(&__tenon_guard_stopped, (void *)own->private_1, __ATOMIC_RELAXED);
    release(&lock);
    if (own) {
        own->private_1 = own->private_2 = 0; /* Anything else would mean a forced unwind, were it thrown again. */
        guard->report(&(struct thrown){.exception = own}, guard->context);
    }
}

/* Calls a function without an upcall. If it throws, the guard's context, a struct thrown, is filled in. */
void __tenon_guard_call(struct guard *guard, long first, long second, long third) {
    guard->report = copy_thrown;
    call_guarded(guard, first, second, third);
}

/* Stops any C++ exception at the frame of a guarded call. */
#include "guard.h"
#include "machine.h"
#include <stdint.h>
#include <string.h>
#include <unwind.h>

void __tenon_guard_landing(void);

static int is_cxx(_Unwind_Exception_Class class) { return (class >> 8 & 0xffffff) == ('C' << 16 | '+' << 8 | '+'); }

_Unwind_Reason_Code __tenon_guard_personality(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                              struct _Unwind_Exception *exception, struct _Unwind_Context *context) {
    if (version != 1 || actions & _UA_FORCE_UNWIND || !is_cxx(class)) return _URC_CONTINUE_UNWIND;
    if (actions & _UA_SEARCH_PHASE) return _URC_HANDLER_FOUND;
    if (!(actions & _UA_HANDLER_FRAME)) return _URC_CONTINUE_UNWIND;
    /* Not in a register: _Unwind_SetGR needs a table that only the unwinder which is running has set up. */
    *(struct _Unwind_Exception **)_Unwind_GetCFA(context) = exception;
    _Unwind_SetIP(context, (uintptr_t)__tenon_guard_landing);
    return _URC_INSTALL_CONTEXT;
}

static void copy_out(const char *type, const char *what, void *context) {
    ((char **)context)[0] = strdup(type);
    ((char **)context)[1] = strdup(what);
}

/* Calls an initializer. If it throws, the guard's context gets copies of the type's name and of what(). */
void __tenon_guard_initializer(struct guard *guard, long count, long arguments, long environment) {
    guard->report = copy_out;
    call_guarded(guard, count, arguments, environment);
}

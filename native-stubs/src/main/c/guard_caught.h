/* Ends an exception that a guard has stopped, as a handler in its own language would, and says what it was. */
#ifndef TENON_GUARD_CAUGHT_H
#define TENON_GUARD_CAUGHT_H

#include "guard.h"
#include <stdbool.h>
#include <unwind.h>

static inline bool is_cxx(const struct _Unwind_Exception *exception) {
    return (exception->exception_class >> 8 & 0xffffff) == ('C' << 16 | '+' << 8 | '+');
}

/* The header of the object that was thrown, to which one from std::rethrow_exception only refers. */
struct _Unwind_Exception *primary_of(struct _Unwind_Exception *cxx);
void end_cxx(struct thrown *, const struct thrower *);

bool is_rust(const struct _Unwind_Exception *);
void end_rust(struct thrown *, const struct thrower *);

#endif

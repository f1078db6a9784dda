/* Ends a C++ exception by the Itanium C++ ABI alone, so with any C++ runtime. */
#include "guard_caught.h"
#include <stdint.h>
#include <string.h>

struct type_info {
    const struct type_info *const *vtable; /* the word before its first is the type of this very description */
    const char *name;
    union {
        const struct type_info *only_base;
        struct {
            unsigned flags, count;
            struct {
                const struct type_info *type;
                intptr_t offset_and_flags;
            } bases[];
        };
    };
};

/* A thread's __cxa_eh_globals. */
struct globals {
    void *caught;
    unsigned uncaught;
};

enum { VIRTUAL_BASE = 1, PUBLIC_BASE = 2, OFFSET_SHIFT = 8 };
/* In pointers back from the unwinder's header, within the C++ runtime's. */
enum { HANDLERS_FIELD = 5, TYPE_FIELD = 10, GNU_PRIMARY_FIELD = 10, LLVM_PRIMARY_FIELD = 11 };
enum { WHAT_SLOT = 2 };

/* The part of an object that is a std::exception, or null. */
static char *as_exception(const struct type_info *type, char *object) {
    const char *kind = type->vtable[-1]->name;
    if (strcmp(type->name, "St9exception") == 0) return object;
    if (strstr(kind, "__si_class_type_info")) return as_exception(type->only_base, object);
    for (unsigned i = 0; strstr(kind, "__vmi_class_type_info") && i < type->count; i++) {
        intptr_t flags = type->bases[i].offset_and_flags, offset = flags >> OFFSET_SHIFT;
        if (flags & VIRTUAL_BASE) offset = *(intptr_t *)(*(char **)object + offset);
        char *found = flags & PUBLIC_BASE ? as_exception(type->bases[i].type, object + offset) : NULL;
        if (found) return found;
    }
    return NULL;
}

struct _Unwind_Exception *primary_of(struct _Unwind_Exception *cxx) {
    if (!(cxx->exception_class & 1)) return cxx;
    int field = cxx->exception_class >> 56 == 'G' ? GNU_PRIMARY_FIELD : LLVM_PRIMARY_FIELD;
    return ((struct _Unwind_Exception **)cxx)[-field] - 1;
}

/* Has the effect of __cxa_begin_catch and __cxa_end_catch, which a library that hides its runtime has no names for. */
void end_cxx(struct thrown *thrown, const struct thrower *thrower) {
    struct _Unwind_Exception *exception = thrown->exception, *primary = primary_of(exception);
    struct globals *globals = thrower->get_globals ? thrower->get_globals() : NULL;
    if (globals && globals->uncaught) globals->uncaught--;

    const struct type_info *type = ((const struct type_info **)primary)[-TYPE_FIELD];
    char *standard = as_exception(type, (char *)(primary + 1));
    const char *what = standard ? (*(const char *(***)(void *))standard)[WHAT_SLOT](standard) : NULL;
    thrown->type = strdup(type->name + (type->name[0] == '*'));
    thrown->what = strdup(what ? what : "");

    /* Negative if it was thrown again under a handler that is still running, and that will destroy it. */
    int *handlers = (int *)((void **)exception - HANDLERS_FIELD);
    if (*handlers < 0) *handlers = -*handlers;
    else exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}

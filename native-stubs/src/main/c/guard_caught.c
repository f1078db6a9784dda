/* Says what a C++ exception that a guard has stopped was, by the Itanium C++ ABI alone, so with any C++ runtime. */
#include "guard.h"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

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

enum { VIRTUAL_BASE = 1, PUBLIC_BASE = 2, OFFSET_SHIFT = 8 };
/* In pointers back from the unwinder's header, within the C++ runtime's. */
enum { TYPE_FIELD = 10, GNU_PRIMARY_FIELD = 10, LLVM_PRIMARY_FIELD = 11 };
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

void __tenon_guard_caught(struct _Unwind_Exception *exception, const struct guard *guard) {
    struct _Unwind_Exception *primary = exception;
    if (exception->exception_class & 1) { /* from std::rethrow_exception */
        int field = exception->exception_class >> 56 == 'G' ? GNU_PRIMARY_FIELD : LLVM_PRIMARY_FIELD;
        primary = ((struct _Unwind_Exception **)exception)[-field] - 1;
    }
    const struct type_info *type = ((const struct type_info **)primary)[-TYPE_FIELD];
    if (guard->begin_catch) guard->begin_catch(exception);
    char *standard = as_exception(type, (char *)(primary + 1));
    const char *what = standard ? (*(const char *(***)(void *))standard)[WHAT_SLOT](standard) : NULL;
    /* Destroying the exception runs code that may make guarded calls of its own, so the report comes last. */
    char *type_name = strdup(type->name + (type->name[0] == '*')), *message = strdup(what ? what : "");
    if (guard->end_catch) guard->end_catch();
    else if (exception->exception_cleanup) exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
    guard->report(type_name, message, guard->context);
    free(type_name);
    free(message);
}

/* MinGW's run-time type information has the layout of Linux's, and its records get their vtables from libstdc++. */
#include "win64.h"
#include <string.h>

struct type {
    const void *vtable;
    const char *name;
};

void *__dynamic_cast(const void *object, const struct type *from, const struct type *to, ptrdiff_t hint);

ADAPT(void *, __dynamic_cast, const void *object, const struct type *from, const struct type *to, ptrdiff_t hint) {
    return __dynamic_cast(object, from, to, hint);
}

/* A name that begins with '*' is that of a local type, which equals only itself. */
ADAPT(bool, _ZNKSt9type_infoeqERKS_, const struct type *a, const struct type *b) {
    return a->name == b->name || (*a->name != '*' && strcmp(a->name, b->name) == 0);
}
ALSO(_ZNKSt9type_info7__equalERKS_, _ZNKSt9type_infoeqERKS_);

ADAPT(void, __cxa_bad_cast, void) { cannot_throw("std::bad_cast", "a dynamic_cast failed"); }
ADAPT(void, __cxa_bad_typeid, void) { cannot_throw("std::bad_typeid", "typeid of a null pointer"); }

/*
 * operator new and delete, as MSVC and as MinGW spell them. The linker gives a form that a program does not replace to
 * the simpler one that it does: see Operators.java.
 */
#include "win64.h"
#include <malloc.h>
#include <stdlib.h>

static void *checked(void *block) {
    if (!block) cannot_throw("std::bad_alloc", "operator new is out of memory");
    return block;
}

ADAPT(void *, _Znwy, size_t size) { return checked(win64_malloc(size)); }
ALSO(_Znay, _Znwy);
ALSO_AS("$$2.YAPEAX_K.Z", "_Znwy");
ALSO_AS("$$_U.YAPEAX_K.Z", "_Znwy");

ADAPT(void *, _ZnwyRKSt9nothrow_t, size_t size) { return win64_malloc(size); }
ALSO(_ZnayRKSt9nothrow_t, _ZnwyRKSt9nothrow_t);
ALSO_AS("$$2.YAPEAX_KAEBUnothrow_t.std...Z", "_ZnwyRKSt9nothrow_t");
ALSO_AS("$$_U.YAPEAX_KAEBUnothrow_t.std...Z", "_ZnwyRKSt9nothrow_t");

ADAPT(void *, _ZnwySt11align_val_t, size_t size, size_t alignment) { return checked(memalign(alignment, size)); }
ALSO(_ZnaySt11align_val_t, _ZnwySt11align_val_t);
ALSO_AS("$$2.YAPEAX_KW4align_val_t.std...Z", "_ZnwySt11align_val_t");
ALSO_AS("$$_U.YAPEAX_KW4align_val_t.std...Z", "_ZnwySt11align_val_t");

ADAPT(void, _ZdlPv, void *block) { free(block); }
ALSO(_ZdaPv, _ZdlPv);
ALSO(_ZdlPvy, _ZdlPv);
ALSO(_ZdaPvy, _ZdlPv);
ALSO(_ZdlPvRKSt9nothrow_t, _ZdlPv);
ALSO(_ZdaPvRKSt9nothrow_t, _ZdlPv);
ALSO(_ZdlPvSt11align_val_t, _ZdlPv);
ALSO(_ZdaPvSt11align_val_t, _ZdlPv);
ALSO(_ZdlPvySt11align_val_t, _ZdlPv);
ALSO(_ZdaPvySt11align_val_t, _ZdlPv);
ALSO_AS("$$3.YAXPEAX.Z", "_ZdlPv");
ALSO_AS("$$_V.YAXPEAX.Z", "_ZdlPv");
ALSO_AS("$$3.YAXPEAX_K.Z", "_ZdlPv");
ALSO_AS("$$_V.YAXPEAX_K.Z", "_ZdlPv");
ALSO_AS("$$3.YAXPEAXAEBUnothrow_t.std...Z", "_ZdlPv");
ALSO_AS("$$_V.YAXPEAXAEBUnothrow_t.std...Z", "_ZdlPv");
ALSO_AS("$$3.YAXPEAXW4align_val_t.std...Z", "_ZdlPv");
ALSO_AS("$$_V.YAXPEAXW4align_val_t.std...Z", "_ZdlPv");
ALSO_AS("$$3.YAXPEAX_KW4align_val_t.std...Z", "_ZdlPv");
ALSO_AS("$$_V.YAXPEAX_KW4align_val_t.std...Z", "_ZdlPv");

const char VARIABLE(_ZSt7nothrow) = 0;
ALSO_AS("$nothrow.std..3Unothrow_t.1.B", "_ZSt7nothrow");

ADAPT(void, __cxa_throw_bad_array_new_length, void) { cannot_throw("std::bad_array_new_length", NULL); }

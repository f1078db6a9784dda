/* MSVC's default operator new and operator delete, and the table of its std::type_info. */
#include "support.h"
#include <malloc.h>

int _callnewh(size_t);

static void throw_bad_alloc(void) {
    HMODULE library = LoadLibraryW(L"msvcp140.dll");
    void (*throw)(void) = library ? (void *)GetProcAddress(library, "?_Xbad_alloc@std@@YAXXZ") : NULL;
    if (throw) throw();
    abort();
}

NAMED(void *, "static.$$2.YAPEAX_KAEBUnothrow_t.std...Z", new_or_null, size_t size) {
    void *block;
    while (!(block = malloc(size)) && _callnewh(size)) {}
    return block;
}

NAMED(void *, "static.$$2.YAPEAX_K.Z", new, size_t size) {
    void *block = new_or_null(size);
    if (!block) throw_bad_alloc();
    return block;
}

NAMED(void *, "static.$$2.YAPEAX_KW4align_val_t.std...Z", new_aligned, size_t size, size_t alignment) {
    void *block;
    while (!(block = _aligned_malloc(size ? size : 1, alignment)))
        if (!_callnewh(size)) throw_bad_alloc();
    return block;
}

NAMED(void, "static.$$3.YAXPEAX.Z", delete, void *block) { free(block); }

NAMED(void, "static.$$3.YAXPEAXW4align_val_t.std...Z", delete_aligned, void *block) { _aligned_free(block); }

ALSO("static.$$_U.YAPEAX_K.Z", "static.$$2.YAPEAX_K.Z");
ALSO("static.$$_U.YAPEAX_KAEBUnothrow_t.std...Z", "static.$$2.YAPEAX_KAEBUnothrow_t.std...Z");
ALSO("static.$$_U.YAPEAX_KW4align_val_t.std...Z", "static.$$2.YAPEAX_KW4align_val_t.std...Z");
ALSO("static.$$3.YAXPEAX_K.Z", "static.$$3.YAXPEAX.Z");
ALSO("static.$$3.YAXPEAXAEBUnothrow_t.std...Z", "static.$$3.YAXPEAX.Z");
ALSO("static.$$_V.YAXPEAX.Z", "static.$$3.YAXPEAX.Z");
ALSO("static.$$_V.YAXPEAX_K.Z", "static.$$3.YAXPEAX.Z");
ALSO("static.$$_V.YAXPEAXAEBUnothrow_t.std...Z", "static.$$3.YAXPEAX.Z");
ALSO("static.$$3.YAXPEAX_KW4align_val_t.std...Z", "static.$$3.YAXPEAXW4align_val_t.std...Z");
ALSO("static.$$_V.YAXPEAXW4align_val_t.std...Z", "static.$$3.YAXPEAXW4align_val_t.std...Z");
ALSO("static.$$_V.YAXPEAX_KW4align_val_t.std...Z", "static.$$3.YAXPEAXW4align_val_t.std...Z");

const char nothrow __asm__("static.$nothrow.std..3Unothrow_t.1.B") = 0;

/* Its one virtual function is a destructor, and no program may destroy one. */
void (*const type_info_table[])(void) __asm__("static.$$_7type_info..6B.") = {abort};

SLIST_HEADER type_names __asm__("static.$__type_info_root_node..3U__type_info_node..A");

/* Stops a C++ exception of either toolchain at the frame of a guarded call. */
#include "guard_caught.h"
#include "support.h"
#include <string.h>

/* MSVC's ThrowInfo, CatchableType and TypeDescriptor. Each int that names something is relative to an image. */
struct throw_info {
    int attributes, destructor, compatibility, catchable_types;
};
struct catchable_type {
    int properties, descriptor;
    int offset, table_offset, offset_in_table;
};
enum { NAME_IN_DESCRIPTOR = 16, WHAT_SLOT = 1, TYPE_ONLY = 0x2800 };

/* What the frame's handler leaves for where it lands. */
struct caught {
    struct _Unwind_Exception *gnu;
    char *type, *what;
};

char *__unDName(char *, const char *decorated, int, void *allocate, void *release, unsigned short flags);
void __tenon_guard(const struct guard *, intptr_t, intptr_t, intptr_t);
void guard_landing(void);

/* The object lies in the thrower's frame, so this is done before that is overwritten. */
static void describe(struct caught *caught, char *object, const struct throw_info *info, char *image) {
    const int *types = (const int *)(image + info->catchable_types);
    const char *what = "";
    for (int i = 1; i <= types[0]; i++) {
        const struct catchable_type *type = (const void *)(image + types[i]);
        const char *name = image + type->descriptor + NAME_IN_DESCRIPTOR;
        if (i == 1) caught->type = __unDName(NULL, name + 1, 0, malloc, free, TYPE_ONLY);
        if (strcmp(name, ".?AVexception@std@@") == 0) {
            char *base = object + type->offset;
            if (type->table_offset >= 0)
                base += type->table_offset + *(int *)(*(char **)(object + type->table_offset) + type->offset_in_table);
            what = (*(const char *(***)(void *))base)[WHAT_SLOT](base);
        }
    }
    caught->what = _strdup(what ? what : "");
    if (info->destructor) ((void (*)(void *))(image + info->destructor))(object);
}

/* The frame has its struct caught at its start. */
EXCEPTION_DISPOSITION guard_handler(EXCEPTION_RECORD *record, void *frame, CONTEXT *context, DISPATCHER_CONTEXT *dispatch) {
    struct caught *caught = frame;
    ULONG_PTR *parameters = record->ExceptionInformation;
    bool is_microsofts = record->ExceptionCode == MICROSOFT_THROW && record->NumberParameters == 4 && parameters[2];
    if (record->ExceptionFlags & (EXCEPTION_UNWINDING | EXCEPTION_EXIT_UNWIND)) {
        if (is_microsofts && record->ExceptionFlags & EXCEPTION_TARGET_UNWIND)
            describe(caught, (char *)parameters[1], (const void *)parameters[2], (char *)parameters[3]);
        return ExceptionContinueSearch;
    }
    struct _Unwind_Exception *gnu = record->ExceptionCode == GCC_THROW ? (void *)parameters[0] : NULL;
    if (gnu && is_cxx(gnu)) {
        /* After each cleanup on the way, libgcc resumes towards what these say. */
        record->NumberParameters = 4;
        parameters[1] = gnu->private_[1] = (ULONG_PTR)frame;
        parameters[2] = gnu->private_[2] = (ULONG_PTR)guard_landing;
        parameters[3] = gnu->private_[3] = 0;
    } else if (!is_microsofts) {
        return ExceptionContinueSearch;
    }
    *caught = (struct caught){.gnu = gnu};
    RtlUnwindEx(frame, guard_landing, record, NULL, context, dispatch->HistoryTable);
    abort();
}

static const char *without(const char *keyword, const char *type) {
    return strncmp(type, keyword, strlen(keyword)) == 0 ? type + strlen(keyword) : type;
}

void guard_landed(const struct caught *caught, const struct guard *guard) {
    struct thrown thrown = {.exception = caught->gnu, .what = caught->what};
    if (caught->type) thrown.type = _strdup(without("class ", without("struct ", caught->type)));
    free(caught->type);
    guard->report(&thrown, guard->context);
}

/* This and the next two are as on Linux: see guard.c and guard_thrower.c. */
void __tenon_guard_call(struct guard *guard, intptr_t first, intptr_t second, intptr_t third) {
    guard->report = copy_thrown;
    __tenon_guard(guard, first, second, third);
}

const void *__tenon_guard_find_thrower(struct _Unwind_Exception *exception, struct thrower *thrower) {
    const void *code = primary_of(exception)->exception_cleanup;
    HMODULE dll;
    if (!GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, code, &dll))
        return code;
    thrower->get_globals = (void *)GetProcAddress(dll, "__cxa_get_globals");
    return NULL;
}

void __tenon_guard_end(struct thrown *thrown, struct thrower *thrower) { end_cxx(thrown, thrower); }

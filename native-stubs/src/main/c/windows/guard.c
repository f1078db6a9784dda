/* Stops a C++ exception of either toolchain at the frame of a guarded call. */
#include "guard.h"
#include "support.h"
#include <string.h>
#include <unwind.h>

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
void __tenon_guard_caught(struct _Unwind_Exception *, const struct guard *);
void __tenon_guard(const struct guard *);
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
    if (gnu && (gnu->exception_class >> 8 & 0xffffff) == ('C' << 16 | '+' << 8 | '+')) {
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
    if (caught->gnu) return __tenon_guard_caught(caught->gnu, guard);
    guard->report(without("class ", without("struct ", caught->type ? caught->type : "")), caught->what, guard->context);
    free(caught->type);
    free(caught->what);
}

static void copy_out(const char *type, const char *what, void *context) {
    ((char **)context)[0] = _strdup(type);
    ((char **)context)[1] = _strdup(what);
}

/* Calls an initializer. If it throws, the guard's context gets copies of the type's name and of what(). */
void __tenon_guard_initializer(struct guard *guard) {
    guard->report = copy_out;
    __tenon_guard(guard);
}

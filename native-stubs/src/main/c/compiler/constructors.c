/*
 * Lays out a module's constructors and destructors as clang's objects have them. A machine made through the C API
 * writes them backwards, and on ELF into the obsolete .ctors and .dtors. That is right for MinGW alone, and there is no
 * option for it.
 */
#include "compiler.h"
#include <stdlib.h>

#define AT_START "llvm.global_ctors"
#define AT_EXIT "llvm.global_dtors"

enum { DEFAULT_PRIORITY = 65535 };
enum field { PRIORITY, FUNCTION, DATA };

static Value defined_list(Module module, const char *name) {
    Value list = LLVMGetNamedGlobal(module, name);
    return list && !LLVMIsDeclaration(list) ? list : NULL;
}

/* A null function ends the list. */
static int count_entries(Value elements) {
    int count = 0;
    for (; count < LLVMGetNumOperands(elements); count++) {
        Value entry = LLVMGetOperand(elements, count);
        Value function = LLVMGetNumOperands(entry) ? LLVMGetOperand(entry, FUNCTION) : NULL;
        if (!function || (!LLVMIsAGlobalValue(function) && !LLVMGetNumOperands(function))) break;
    }
    return count;
}

struct place {
    int priority, index;
};

static int compare_places(const void *first, const void *second) {
    const struct place *a = first, *b = second;
    return a->priority != b->priority ? a->priority - b->priority : a->index - b->index;
}

static void spell_out(struct job *job, Module module, const char *name, const char *section, bool has_priorities) {
    Value list = defined_list(module, name);
    if (!list) return;
    Value elements = LLVMGetOperand(list, 0);
    int count = count_entries(elements);
    struct place *order = allocate(job, count, sizeof *order);
    for (int i = 0; i < count; i++) {
        unsigned long long priority = LLVMConstIntGetZExtValue(LLVMGetOperand(LLVMGetOperand(elements, i), PRIORITY));
        order[i] = (struct place){priority < DEFAULT_PRIORITY ? priority : DEFAULT_PRIORITY, i};
    }
    qsort(order, count, sizeof *order, compare_places);
    for (struct place *it = order; it < order + count; it++) {
        Value entry = LLVMGetOperand(elements, it->index), function = LLVMGetOperand(entry, FUNCTION);
        Value data = LLVMIsAGlobalValue(LLVMGetOperand(entry, DATA));
        if (data && (LLVMIsDeclaration(data) || LLVMGetLinkage(data) == AVAILABLE_EXTERNALLY)) continue;
        Value slot = LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(function), "", 0);
        LLVMSetInitializer(slot, function);
        LLVMSetLinkage(slot, PRIVATE);
        LLVMSetSection(slot, has_priorities && it->priority != DEFAULT_PRIORITY ? format(job, "%s.%d", section, it->priority) : section);
        LLVMSetAlignment(slot, strstr(LLVMGetDataLayoutStr(module), "-p:32:") ? 4 : 8);
        LLVMSetComdat(slot, data ? comdat_of(data) : NULL);
    }
    LLVMDeleteGlobal(list);
}

/* Each priority has a section of its own, so only the order within one matters. */
static void reverse(struct job *job, Module module, const char *name) {
    Value list = defined_list(module, name), elements = list ? LLVMGetOperand(list, 0) : NULL;
    int size = list ? LLVMGetNumOperands(elements) : 0;
    if (size < 2) return;
    Value *all = allocate(job, size, sizeof *all);
    for (int i = 0, count = count_entries(elements); i < size; i++) all[i] = LLVMGetOperand(elements, i < count ? count - 1 - i : i);
    LLVMSetInitializer(list, LLVMConstArray(LLVMTypeOf(all[0]), all, size));
}

/* Comes after the optimizer, which understands only the lists. */
void lower_constructors(struct job *job, Module module, Machine machine) {
    if (is_elf(module)) {
        spell_out(job, module, AT_START, ".init_array", true);
        spell_out(job, module, AT_EXIT, ".fini_array", true);
    } else if (is_macho(module)) {
        run_passes(job, module, machine, "lower-global-dtors"); /* to constructors that call __cxa_atexit */
        spell_out(job, module, AT_START, "__DATA,__mod_init_func,mod_init_funcs", false);
    } else if (is_microsoft(module)) {
        reverse(job, module, AT_START);
        reverse(job, module, AT_EXIT);
    }
}

/*
 * Lends a module the bodies of the helpers that it uses. They come as available_externally, so a call that is not
 * inlined, and every address, still goes to the helper's own unit. The first helper to define a name supplies it.
 */
#include "compiler.h"

struct import {
    struct job *job;
    Module module;
    struct suppliers suppliers;
    /* The names that each helper was asked for. */
    struct map *asked;
    size_t helpers_read;
};

/* A weak reference is left alone, since importing would make it strong. */
static bool is_reference(Value global) { return LLVMIsDeclaration(global) && LLVMGetLinkage(global) == EXTERNAL; }

static Module read_helper(struct job *job, size_t helper) {
    return read_file(job, job->request.helpers[helper], job->request.module_count + helper);
}

static Module read_first(struct import *import) {
    size_t helper = import->helpers_read++;
    Module source = read_helper(import->job, helper);
    if (!equal(LLVMGetDataLayoutStr(source), LLVMGetDataLayoutStr(import->module)) || !have_same_abi(source, import->module))
        return source;
    struct list globals = globals_of(import->job, source);
    EACH(global, globals)
        if (is_linker_definition(global) && !lookup(&import->suppliers.own_names, name_of(global)))
            insert(import->job, &import->suppliers.by_name, name_of(global), helper);
    return source;
}

/* Returns whether the helper was asked for anything. Importing consumes its module, so it may be read again. */
static bool import_from(struct import *import, size_t helper) {
    struct job *job = import->job;
    Module source = helper == import->helpers_read ? read_first(import) : NULL;
    struct list globals = globals_of(job, import->module);
    struct map wanted = {0};
    EACH(global, globals) {
        size_t *supplier = is_reference(global) ? lookup(&import->suppliers.by_name, name_of(global)) : NULL;
        if (supplier && *supplier == helper && !lookup(&import->asked[helper], name_of(global))) insert(job, &wanted, name_of(global), 0);
    }
    if (!wanted.count) return false;
    if (!source) source = read_helper(job, helper);
    reduce_helper(job, source, helper, &import->suppliers, &wanted, &import->asked[helper]);
    const char *error = absorb(job, import->module, source);
    if (error) fail(job, "UNIT_FAILED", job->request.module_count + helper, format(job, "cannot be inlined: %s", error));
    return true;
}

void import_helpers(struct job *job, Module module) {
    size_t count = job->request.helper_count;
    if (!count) return;
    struct import import = {.job = job, .module = module, .asked = allocate(job, count, sizeof *import.asked)};
    struct list globals = globals_of(job, module);
    EACH(global, globals) {
        if (is_linker_definition(global)) insert(job, &import.suppliers.own_names, name_of(global), 0);
        if (is_reference(global)) insert(job, &import.suppliers.own_references, name_of(global), 0);
        if (LLVMIsAFunction(global) && !LLVMIsDeclaration(global)) insert(job, &import.suppliers.own_processors, processor_of(job, global), 0);
    }
    /* A body may use what an earlier helper defines. */
    for (bool is_growing = true; is_growing;) {
        is_growing = false;
        for (size_t helper = 0; helper < count; helper++) is_growing |= import_from(&import, helper);
    }
}

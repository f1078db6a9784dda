/*
 * Makes one module of a request's, with the definitions that the linker chose. One that lost to a definition outside
 * the request stays, and stays weak: LLVM then inlines it only if it is ODR, and the linker passes it over again.
 */
#include "compiler.h"

/* Adds the names that the modules define and win, or define and lose, unless they are in the other set. */
static void add_names(struct job *job, Module *modules, bool lost, const struct map *unless, struct map *names) {
    for (size_t i = 0; i < job->request.module_count; i++) {
        struct list globals = globals_of(job, modules[i]);
        EACH(global, globals) {
            if (!is_linker_definition(global)) continue;
            struct text name = c_name_of(job, global);
            if ((lookup(&job->request.overridden[i], name) != NULL) == lost && !lookup(unless, name)) insert(job, names, name, 0);
        }
    }
}

/* LLVM would take the first of several weak definitions, and a common one before any. Groups it settles as a linker does. */
static void yield_to_winners(struct job *job, Module module, const struct map *overridden, const struct map *winners) {
    struct list globals = globals_of(job, module);
    EACH(global, globals) {
        bool yields = LLVMGetLinkage(global) == WEAK || (LLVMGetLinkage(global) == COMMON && is_macho(module));
        if (!yields || comdat_of(global)) continue;
        struct text name = c_name_of(job, global);
        if (lookup(overridden, name) && lookup(winners, name)) replace_with_declaration(job, global);
    }
}

/*
 * Consumes the modules. Their lists of constructors are joined in order. The set gets the names that they define, and
 * whose winning definition is in none of them.
 */
Module merge(struct job *job, Module *modules, struct map *defined_elsewhere) {
    struct map winners = {0};
    add_names(job, modules, false, &(struct map){0}, &winners);
    add_names(job, modules, true, &winners, defined_elsewhere);
    for (size_t i = 0; i < job->request.module_count; i++) {
        if (!have_same_abi(modules[i], modules[0]))
            fail(job, "UNSUPPORTED", i, format(job, "is for %s, and cannot be optimized with modules for %s",
                                               LLVMGetTarget(modules[i]), LLVMGetTarget(modules[0])));
        keep_linkonce_definitions(job, modules[i]);
        yield_to_winners(job, modules[i], &job->request.overridden[i], &winners);
        const char *error = i > 0 ? absorb(job, modules[0], modules[i]) : NULL;
        if (error) fail(job, "UNIT_FAILED", i, format(job, "cannot be optimized with the modules before it: %s", error));
    }
    return modules[0];
}

/* The optimized version of a tiered module: local copies of its functions, and one table of them. */
#include "tiers.h"

/* Whether the linker has given its name to another definition, to which the calls that are not inlined must then go. */
static bool is_overridden(struct job *job, Value global) { return lookup(&job->request.overridden[0], c_name_of(job, global)); }

/* Has the direct calls of one function go to another. */
static void redirect_calls(struct job *job, Value from, Value to) {
    struct list calls = {0};
    EACH_USE(use, from) if (is_callee(use)) append(job, &calls, LLVMGetUser(use));
    EACH(call, calls) LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, to);
}

/* The C API cannot delete an alias, so each is left with no user and nothing to stand for. */
static void remove_aliases(struct job *job, struct list globals) {
    EACH(alias, globals) {
        if (!LLVMIsAGlobalAlias(alias)) continue;
        Value aliasee = LLVMGetOperand(alias, 0);
        if (is_local(alias)) LLVMReplaceAllUsesWith(alias, aliasee);
        else if (!is_interposable(alias) && !is_overridden(job, alias) && LLVMIsAFunction(aliasee) && !is_interposable(aliasee))
            redirect_calls(job, alias, aliasee);
    }
    EACH(alias, globals) if (LLVMIsAGlobalAlias(alias) && !is_local(alias)) replace_with_declaration(job, alias);
    EACH(alias, globals) if (LLVMIsAGlobalAlias(alias)) LLVMAliasSetAliasee(alias, LLVMGetUndef(LLVMTypeOf(alias)));
}

/* The optimizer still sees a constant's value. A thread-local is in another object's block, so it must not count as local. */
static void refer_to_variable(struct job *job, Value variable) {
    if (LLVMIsThreadLocal(variable)) {
        int model = LLVMGetThreadLocalMode(variable) >= INITIAL_EXEC ? INITIAL_EXEC : GENERAL_DYNAMIC;
        LLVMSetThreadLocalMode(replace_with_declaration(job, variable), model);
        return;
    }
    bool is_known = LLVMIsGlobalConstant(variable) && !is_interposable(variable);
    if (!is_known) LLVMSetInitializer(variable, NULL);
    LLVMSetLinkage(variable, is_known ? AVAILABLE_EXTERNALLY : EXTERNAL);
}

/*
 * A function's address is the quick version's, so a call through a pointer that the optimizer comes to know is a call of a
 * declaration. A second copy of the module lends those their bodies, so that they can still be inlined. Null if it need not.
 */
static Module lender_of_bodies(struct job *job, Module module, const struct tiers *tiers) {
    bool is_needed = false;
    EACH(function, tiers->doors) is_needed |= is_address_taken(function) || is_overridden(job, function);
    if (!is_needed) return NULL;
    Module lender = LLVMCloneModule(module);
    LLVMStripModuleDebugInfo(lender);
    struct list globals = globals_of(job, lender);
    EACH(function, globals) {
        if (!LLVMIsAFunction(function) || !is_linker_definition(function)) continue;
        if (is_interposable(function) || has_flag(function, "naked")) replace_with_declaration(job, function);
        else LLVMSetLinkage(function, AVAILABLE_EXTERNALLY);
    }
    return lender;
}

/* The name and the address go to a declaration. The body stays for the door, and for the calls that are sure to mean it. */
static void keep_as_copy(struct job *job, Value function) {
    bool may_mean_another = is_interposable(function) || is_overridden(job, function) || has_flag(function, "naked");
    Value declaration = replace_with_declaration(job, function);
    if (!may_mean_another) redirect_calls(job, declaration, function);
    LLVMSetLinkage(function, INTERNAL);
    struct text name = joined(job, name_of(declaration), text_of(".optimized"));
    LLVMSetValueName2(function, name.bytes, name.size);
}

void reduce_to_code(struct job *job, Module module, Machine machine, const struct tiers *tiers) {
    struct list globals = globals_of(job, module);
    remove_aliases(job, globals);
    struct text *own_names = allocate(job, tiers->shared.count, sizeof *own_names);
    for (size_t number = 0; number < tiers->shared.count; number++) {
        Value local = tiers->shared.at[number];
        const char *name = shared_name(job, tiers, number);
        own_names[number] = joined(job, name_of(local), text_of(".optimized"));
        LLVMSetValueName2(local, name, strlen(name));
        LLVMSetLinkage(local, EXTERNAL);
        LLVMSetVisibility(local, HIDDEN);
    }
    EACH(global, globals) {
        leave_comdat(global);
        if (LLVMGetLinkage(global) == APPENDING) LLVMDeleteGlobal(global); /* constructors, destructors and llvm.used */
        else if (LLVMIsAGlobalVariable(global) && is_linker_definition(global)) refer_to_variable(job, global);
    }

    Module lender = lender_of_bodies(job, module, tiers);
    globals = globals_of(job, module);
    EACH(global, globals) if (LLVMIsAFunction(global) && is_linker_definition(global)) keep_as_copy(job, global);
    for (size_t number = 0; number < tiers->shared.count; number++)
        if (LLVMIsAFunction(tiers->shared.at[number]))
            LLVMSetValueName2(tiers->shared.at[number], own_names[number].bytes, own_names[number].size);
    Value entries[] = {LLVMConstInt(LLVMIntTypeInContext(job->context, 64), tiers->doors.count, false),
                       LLVMConstArray(LLVMTypeOf(tiers->doors.at[0]), tiers->doors.at, tiers->doors.count)};
    add_hidden_variable(job, module, "entries", LLVMConstStructInContext(job->context, entries, 2, false));

    run_passes(job, module, machine, "globaldce");
    const char *error = lender ? absorb(job, module, lender) : NULL;
    if (error || (error = verify(job, module))) fail_in_llvm(job, error);
}

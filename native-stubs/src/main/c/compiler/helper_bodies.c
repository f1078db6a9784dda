/*
 * Reduces a helper's module to the definitions that behave the same in another object. A body is lent if all that it
 * refers to can be named from outside, or can be copied without anyone being able to tell.
 */
#include "compiler.h"

struct bodies {
    struct job *job;
    size_t helper;
    const struct suppliers *suppliers;
    bool shares_library, has_names_for_assembly;
    struct list pending;
    struct map needed, lent, copied;
    /* For each definition, a struct list of its references. */
    struct map references;
};

static bool is_supplied_by_another(struct bodies *bodies, Value global) {
    size_t *supplier = lookup(&bodies->suppliers->by_name, name_of(global));
    return lookup(&bodies->suppliers->own_names, name_of(global)) || (supplier && *supplier != bodies->helper);
}

static bool is_worth_lending(struct bodies *bodies, Value definition) {
    if (is_interposable(definition) || is_supplied_by_another(bodies, definition)) return false;
    return LLVMIsAFunction(definition) ? !has_flag(definition, "noinline") : is_constant_variable(definition);
}

static bool is_private_to_helper(struct bodies *bodies, Value global) {
    return is_local(global) || (LLVMGetVisibility(global) == HIDDEN && !bodies->shares_library);
}

static bool only_calls(Value user, Value address) {
    for (int i = 0; i < LLVMGetNumOperands(user) - 1; i++)
        if (LLVMGetOperand(user, i) == address) return false;
    return true;
}

/* A copy has another address, which shows once that is compared, stored or handed on. */
static bool is_only_read_or_called(struct job *job, Value address, struct map *seen) {
    EACH_USE(use, address) {
        Value user = LLVMGetUser(use), callee = callee_of(user);
        bool is_harmless = LLVMIsALoadInst(user) || (callee == address && only_calls(user, address))
                           || (callee && LLVMIsAGlobalValue(callee) && starts_with(name_of(callee).bytes, "llvm.mem"))
                           || (passes_operand_on(user) && (!add(job, seen, user) || is_only_read_or_called(job, user, seen)));
        if (!is_harmless) return false;
    }
    return true;
}

static bool can_be_copied(struct job *job, Value global) {
    return (LLVMIsAFunction(global) || is_constant_variable(global)) && !LLVMIsDeclaration(global) && !is_interposable(global)
           && !*section_of(global)
           && (LLVMGetUnnamedAddress(global) == GLOBAL_UNNAMED_ADDRESS || is_only_read_or_called(job, global, &(struct map){0}));
}

static void add_references(struct job *job, Value user, struct map *seen, struct list *found) {
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        Value operand = LLVMGetOperand(user, i);
        bool is_reference = LLVMIsAGlobalValue(operand) || LLVMIsABlockAddress(operand) || LLVMIsAInlineAsm(operand);
        if (!is_reference && (!LLVMIsConstant(operand) || !LLVMGetNumOperands(operand))) continue;
        if (!add(job, seen, operand)) continue;
        if (is_reference) append(job, found, operand);
        else add_references(job, operand, seen, found);
    }
}

/* The globals, block addresses and inline assembly in a body or an initializer. */
static struct list *references_of(struct bodies *bodies, Value definition) {
    void *key = definition;
    size_t *known = lookup(&bodies->references, key_of(&key));
    if (known) return (struct list *)*known;
    struct list *found = allocate(bodies->job, 1, sizeof *found);
    struct map seen = {0};
    add_references(bodies->job, definition, &seen, found);
    if (LLVMIsAFunction(definition)) EACH_INSTRUCTION(instruction, definition) add_references(bodies->job, instruction, &seen, found);
    insert(bodies->job, &bodies->references, key_of(&key), (size_t)found);
    return found;
}

static void try_lending(struct bodies *bodies, Value definition) {
    struct job *job = bodies->job;
    /* The definition, and then what would be copied with it. */
    struct list users = {0}, named = {0};
    struct map copies = {0};
    append(job, &users, definition);
    for (size_t next = 0; next < users.count; next++) {
        struct list *references = references_of(bodies, users.at[next]);
        EACH(reference, *references) {
            if (!LLVMIsAGlobalValue(reference)) {
                if (LLVMIsABlockAddress(reference) || bodies->has_names_for_assembly) return;
            } else if (is_private_to_helper(bodies, reference)) {
                if (!add(job, &copies, reference)) continue;
                if (!can_be_copied(job, reference)) return;
                append(job, &users, reference);
            } else if (is_linker_definition(reference)) {
                bool is_odr = LLVMGetLinkage(reference) == LINKONCE_ODR || LLVMGetLinkage(reference) == WEAK_ODR;
                if (!is_odr && is_supplied_by_another(bodies, reference)) return; /* The name would mean another definition. */
                append(job, &named, reference);
            } else if (!LLVMIsDeclaration(reference)) {
                append(job, &named, reference); /* available_externally already, but its body has not been checked */
            }
        }
    }
    add(job, &bodies->lent, definition);
    for (size_t i = 1; i < users.count; i++) add(job, &bodies->copied, users.at[i]);
    EACH(global, named) append(job, &bodies->pending, global);
}

/* LLVM inlines a function only into one whose processor has all of its features, needed or not. */
static void ease_inlining(struct bodies *bodies, Value function) {
    const struct map *own = &bodies->suppliers->own_processors;
    add_flag(bodies->job, function, "inlinehint");
    if (own->count != 1 || !lookup(own, processor_of(bodies->job, function))) use_baseline_if_portable(bodies->job, function);
}

/* What is made internal and is not referred to stays behind when the module is absorbed. */
static void remove_the_rest(struct bodies *bodies, Module helper, struct list globals) {
    LLVMSetModuleInlineAsm2(helper, "", 0);
    LLVMStripModuleDebugInfo(helper);
    EACH(global, globals) {
        bool is_lent = has(&bodies->lent, global);
        if (LLVMGetLinkage(global) == APPENDING) {
            LLVMDeleteGlobal(global); /* constructors, destructors and llvm.used */
        } else if (has(&bodies->needed, global) && !is_lent && !has(&bodies->copied, global)) {
            replace_with_declaration(bodies->job, global);
        } else if (!LLVMIsDeclaration(global)) {
            LLVMSetLinkage(global, is_lent ? AVAILABLE_EXTERNALLY : INTERNAL);
            leave_comdat(global);
        }
    }
}

/* Chooses among the wanted definitions and those that they use in turn. The names of all of these count as asked for. */
void reduce_helper(struct job *job, Module module, size_t helper, const struct suppliers *suppliers, const struct map *wanted,
                   struct map *asked) {
    struct bodies bodies = {.job = job, .helper = helper, .suppliers = suppliers};
    struct list globals = globals_of(job, module);
    struct map used = {0};
    size_t assembly_size;
    mark_used(job, module, &used);
    LLVMGetModuleInlineAsm(module, &assembly_size);
    bodies.has_names_for_assembly = assembly_size || used.count;
    EACH(global, globals) {
        /* Hidden names reach only within a library, and a borrower that uses one shows that it is there. */
        bodies.shares_library |= is_linker_definition(global) && LLVMGetVisibility(global) == HIDDEN
                                 && lookup(&suppliers->own_references, name_of(global));
        if (lookup(wanted, name_of(global))) append(job, &bodies.pending, global);
    }
    for (size_t next = 0; next < bodies.pending.count; next++) {
        Value definition = bodies.pending.at[next];
        if (!add(job, &bodies.needed, definition)) continue;
        insert(job, asked, name_of(definition), 0);
        if (is_worth_lending(&bodies, definition) && !is_private_to_helper(&bodies, definition)) try_lending(&bodies, definition);
    }
    EACH(global, globals)
        if (LLVMIsAFunction(global) && (has(&bodies.lent, global) || has(&bodies.copied, global))) ease_inlining(&bodies, global);
    remove_the_rest(&bodies, module, globals);
}

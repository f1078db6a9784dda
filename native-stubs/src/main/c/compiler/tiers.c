/* What the two versions of a tiered module must agree on. Each works it out from the IR as it was read. */
#include "tiers.h"

enum { PROLOGUE_OPERAND = 2 };

bool is_callee(Use use) {
    Value user = LLVMGetUser(use);
    return callee_of(user) && LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) == use;
}

/* The lists of constructors and of used globals do not count, nor do constants that nothing uses. */
bool is_address_taken(Value value) {
    EACH_USE(use, value) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAGlobalValue(user) ? LLVMGetLinkage(user) != APPENDING
            : LLVMIsConstant(user)   ? is_address_taken(user)
                                     : !LLVMIsAFunction(value) || !is_callee(use))
            return true;
    }
    return false;
}

/* A second copy of such assembly would define things again, or would not find the local that it names. */
static bool has_binding_assembly(struct job *job, Module module, struct list globals) {
    static const char *const directives[] = {".section", ".pushsection", ".data", ".bss", ".comm", ".lcomm", ".globl", ".global", ".weak"};
    size_t outside_functions;
    LLVMGetModuleInlineAsm(module, &outside_functions);
    if (outside_functions) return true;
    struct map words = {0};
    add_assembly_words(job, module, &words);
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++)
        if (lookup(&words, text_of(directives[i]))) return true;
    EACH(global, globals) if (words.count && is_local(global) && lookup(&words, symbol_of(job, global))) return true;
    return false;
}

/* From LLVM 23 on, a label's address is no user of its block, so it is sought among the operands. */
static bool uses_label_address(struct job *job, Value user, struct map *seen) {
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        Value operand = LLVMGetOperand(user, i);
        if (!operand || !LLVMIsConstant(operand) || LLVMIsAGlobalValue(operand)) continue;
        if (LLVMIsABlockAddress(operand)) return true;
        if (LLVMGetNumOperands(operand) && add(job, seen, operand) && uses_label_address(job, operand, seen)) return true;
    }
    return false;
}

/* Whether it matters where some code lies: for a label's address, a section's bounds, or data in front of a function. */
static bool depends_on_place_of_code(struct job *job, Value global, struct map *seen) {
    if (!LLVMIsAFunction(global)) return uses_label_address(job, global, seen);
    if (*section_of(global) && !starts_with(section_of(global), ".text")) return true;
    if (LLVMGetNumOperands(global) > PROLOGUE_OPERAND && !LLVMIsNull(LLVMGetOperand(global, PROLOGUE_OPERAND))) return true;
    EACH_INSTRUCTION(instruction, global) if (uses_label_address(job, instruction, seen)) return true;
    return false;
}

static bool can_be_tiered(struct job *job, Module module, struct list globals) {
    const char *triple = LLVMGetTarget(module);
    if (!is_elf(module) || !(have_same_machine(triple, "x86_64") || have_same_machine(triple, "aarch64"))) return false;
    if (LLVMGetFirstGlobalIFunc(module) || has_binding_assembly(job, module, globals)) return false;
    struct map seen = {0};
    EACH(global, globals) {
        if (depends_on_place_of_code(job, global, &seen)) return false;
        /* The linker may drop a local with its group, so no other object can refer to it. Only a constant can be copied. */
        if (LLVMIsAGlobalVariable(global) && is_local(global) && comdat_of(global) && !is_constant_variable(global)) return false;
    }
    return true;
}

static bool is_shared(Value global) {
    if (!is_local(global) || LLVMIsAGlobalAlias(global) || comdat_of(global)) return false;
    return LLVMIsAFunction(global) ? is_address_taken(global) : !equal(section_of(global), "llvm.metadata");
}

/* Returns false for a module that must be optimized from the start. */
bool plan_tiers(struct job *job, Module module, struct tiers *tiers) {
    struct list globals = globals_of(job, module);
    if (!can_be_tiered(job, module, globals)) return false;
    EACH(global, globals) {
        bool shared = is_shared(global);
        if (shared) append(job, &tiers->shared, global);
        /* A local function that is only called has no door, so that the optimizer may change it as it likes. */
        if (LLVMIsAFunction(global) && (shared || is_linker_definition(global)) && !has_flag(global, "naked"))
            append(job, &tiers->doors, global);
    }
    return tiers->doors.count > 0;
}

/* It ends with the local's own name, since a backtrace may show either. An @ would begin a version. */
const char *shared_name(struct job *job, const struct tiers *tiers, size_t number) {
    const char *own = name_of(tiers->shared.at[number]).bytes;
    return format(job, "%s%zu.%.*s", job->request.tier_prefix, number, (int)strcspn(own, "@"), own);
}

Value add_hidden_variable(struct job *job, Module module, const char *name, Value initializer) {
    Value variable = LLVMAddGlobalInAddressSpace(module, LLVMTypeOf(initializer), format(job, "%s%s", job->request.tier_prefix, name), 0);
    LLVMSetInitializer(variable, initializer);
    LLVMSetVisibility(variable, HIDDEN);
    LLVMSetAlignment(variable, sizeof(uint64_t));
    return variable;
}

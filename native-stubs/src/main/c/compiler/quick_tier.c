/* The quick version of a tiered module: it counts its work, and has doors to the optimized one. */
#include "tiers.h"

/*
 * Work is counted in instructions of IR. A module is hot when it has run for about a tenth of the time that optimizing it
 * would take another core.
 */
enum { LEAST_BUDGET = 10000000, BUDGET_FOR_EACH_INSTRUCTION = 10000, WORK_OF_A_CALL = 20 };

/* Much of a large function or loop is not run each time. */
enum { MOST_WORK_AT_ONCE = 1000 };

/* Function::setPrologueData, which is in the C API from 18 on. */
#define SET_PROLOGUE "_ZN4llvm8Function15setPrologueDataEPNS_8ConstantE"

struct instrumenter {
    struct job *job;
    Builder builder;
    Type word;
    Value state;
};

/* Each gets a second name, and keeps its own for debuggers and profilers. */
void share_locals(struct job *job, Module module, const struct tiers *tiers) {
    for (size_t number = 0; number < tiers->shared.count; number++) {
        Value local = tiers->shared.at[number];
        unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(local));
        Value alias = LLVMAddAlias2(module, LLVMGlobalGetValueType(local), space, local, shared_name(job, tiers, number));
        LLVMSetVisibility(alias, HIDDEN);
    }
}

static Value word_of(struct instrumenter *it, int64_t value) { return LLVMConstInt(it->word, value, true); }

/* Once the budget is spent the store goes to the stack, so that threads in one long loop do not fight over a cache line. */
static void count_work(struct instrumenter *it, Value before, Value spare, size_t instructions) {
    Builder builder = it->builder;
    LLVMPositionBuilderBefore(builder, before);
    Value left = LLVMBuildLoad2(builder, it->word, it->state, "");
    LLVMSetVolatile(left, true);
    Value is_spent = LLVMBuildICmp(builder, SIGNED_LESS, left, word_of(it, 0), "");
    Value target = LLVMBuildSelect(builder, is_spent, spare, it->state, "");
    Value work = word_of(it, instructions < MOST_WORK_AT_ONCE ? instructions : MOST_WORK_AT_ONCE);
    LLVMSetVolatile(LLVMBuildStore(builder, LLVMBuildSub(builder, left, work, ""), target), true);
}

/* Counts at the entry, and at each branch to an earlier block, of which every loop has one. Returns the function's size. */
static size_t count_in(struct instrumenter *it, Value function) {
    Value first = LLVMGetFirstInstruction(LLVMGetFirstBasicBlock(function));
    LLVMPositionBuilderBefore(it->builder, first);
    Value spare = LLVMBuildAlloca(it->builder, it->word, "");
    struct map starts = {0};
    size_t size = 0;
    EACH_BLOCK(block, function) {
        void *key = block;
        insert(it->job, &starts, key_of(&key), size);
        EACH_IN_BLOCK(instruction, block) size++;
        Value branch = LLVMGetBasicBlockTerminator(block);
        size_t *loop = NULL;
        for (unsigned i = 0; !loop && i < LLVMGetNumSuccessors(branch); i++) {
            key = LLVMGetSuccessor(branch, i);
            loop = lookup(&starts, key_of(&key));
        }
        if (loop) count_work(it, branch, spare, size - *loop);
    }
    count_work(it, first, spare, WORK_OF_A_CALL + size);
    return size;
}

/* From a place in the function to its slot. */
static Value distance(struct instrumenter *it, Value function, int place, size_t slot) {
    Value between = LLVMConstSub(LLVMConstPtrToInt(it->state, it->word), LLVMConstPtrToInt(function, it->word));
    return LLVMConstAdd(between, word_of(it, (int64_t)((FIRST_SLOT + slot) * sizeof(uint64_t)) - place));
}

#define CODE(it, bytes) LLVMConstStringInContext((it)->job->context, bytes, sizeof bytes - 1, true)

/*
 * A door is bytes in front of the function's own code. So it costs the code generator nothing, and suits every signature:
 * it changes only the flags, or the registers that a linker's thunk may.
 */
static Value door_for(struct instrumenter *it, Value function, size_t slot, bool is_x64) {
    Context context = it->job->context;
    if (is_x64) {
        Type half = LLVMIntTypeInContext(context, 32);
        Value parts[] = {
            CODE(it, "\x48\x83\x3d"), LLVMConstTrunc(distance(it, function, 8, slot), half), /* cmpq $0, slot(%rip) */
            CODE(it, "\x00" "\x74\x06"),                                                     /* je 16 */
            CODE(it, "\xff\x25"), LLVMConstTrunc(distance(it, function, 16, slot), half),    /* jmp *slot(%rip) */
        };
        return LLVMConstStructInContext(context, parts, sizeof parts / sizeof *parts, true);
    }
    Value parts[] = {
        CODE(it, "\x11\x00\x00\x10"   /* adr x17, 0 */
                 "\xb0\x00\x00\x58"   /* ldr x16, 24 */
                 "\x30\x6a\x70\xf8"   /* ldr x16, [x17, x16] */
                 "\xb0\x00\x00\xb4"   /* cbz x16, 32 */
                 "\x00\x02\x1f\xd6"   /* br x16 */
                 "\x1f\x20\x03\xd5"), /* nop */
        distance(it, function, 0, slot),
    };
    return LLVMConstStructInContext(context, parts, sizeof parts / sizeof *parts, true);
}

/* Comes after the pipeline, which would copy doors into the pieces of a coroutine. */
void instrument(struct job *job, Module module, const struct tiers *tiers) {
    void (*set_prologue)(Value, Value) = require(job, "LLVMSetPrologueData", SET_PROLOGUE);
    struct instrumenter it = {job, LLVMCreateBuilderInContext(job->context), LLVMIntTypeInContext(job->context, 64), NULL};
    size_t count = FIRST_SLOT + tiers->doors.count, size = 0;
    Value *words = allocate(job, count, sizeof *words);
    for (size_t i = 0; i < count; i++) words[i] = word_of(&it, 0);
    it.state = add_hidden_variable(job, module, "state", LLVMConstArray(it.word, words, count));

    EACH_FUNCTION(function, module) if (!LLVMIsDeclaration(function) && !has_flag(function, "naked")) size += count_in(&it, function);
    LLVMDisposeBuilder(it.builder);
    bool is_x64 = have_same_machine(LLVMGetTarget(module), "x86_64");
    for (size_t slot = 0; slot < tiers->doors.count; slot++)
        set_prologue(tiers->doors.at[slot], door_for(&it, tiers->doors.at[slot], slot, is_x64));

    words[0] = word_of(&it, LEAST_BUDGET + BUDGET_FOR_EACH_INSTRUCTION * size);
    words[1] = word_of(&it, tiers->doors.count);
    LLVMSetInitializer(it.state, LLVMConstArray(it.word, words, count));
}

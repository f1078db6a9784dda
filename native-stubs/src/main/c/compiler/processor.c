/* What a function is compiled for: a processor, its features and a tuning. Each is empty where the IR leaves it open. */
#include "compiler.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-"

/* Equal for functions that are compiled for the same. */
struct text processor_of(struct job *job, Value function) {
    return text_of(format(job, "%s\n%s\n%s", attribute_of(job, function, "target-cpu"),
                          attribute_of(job, function, "target-features"), attribute_of(job, function, "tune-cpu")));
}

static void set_processor(struct job *job, Value function, const char *cpu, const char *features) {
    set_attribute(job, function, "target-cpu", cpu);
    set_attribute(job, function, "target-features", features);
    set_attribute(job, function, "tune-cpu", "");
}

/*
 * LLVM ends the process over an unknown name, and the C API cannot list the known ones. But every 64-bit processor
 * has FXSR, so the inliner can tell: it will not move a function that needs FXSR into one for an unknown processor.
 */
static bool is_known_on_x64(struct job *job, const char *cpu, Module like, Machine machine) {
    if (cpu[strspn(cpu, NAME_CHARACTERS)]) return false;
    const char *error, *ir = format(job,
        "define internal void @callee() \"target-cpu\"=\"%s\" \"target-features\"=\"+64bit,+fxsr\" { ret void }\n"
        "define void @caller() \"target-cpu\"=\"%s\" \"target-features\"=\"+64bit\" {\n"
        "  call void @callee()\n"
        "  ret void\n"
        "}\n", cpu, cpu);
    Module probe = parse(job, text_of(ir), &error);
    if (!probe) fail_in_llvm(job, error);
    LLVMSetTarget(probe, LLVMGetTarget(like));
    LLVMSetDataLayout(probe, LLVMGetDataLayoutStr(like));
    run_passes(job, probe, machine, "cgscc(inline),globaldce");
    return !LLVMGetNamedFunction(probe, "callee");
}

/* Asking the processor can take a virtual machine longer than a small module takes LLVM, so it is asked once. */
static const char *asked_once(char **answer, char *(*ask)(void)) {
    char *known = __atomic_load_n(answer, __ATOMIC_ACQUIRE);
    if (!known) __atomic_store_n(answer, known = ask(), __ATOMIC_RELEASE);
    return known;
}

const char *host_triple(void) {
    static char *triple;
    return asked_once(&triple, LLVMGetDefaultTargetTriple);
}

/* Compiles every function for the chosen processor. The features that a function names stay: it may need them. */
void retarget(struct job *job, Module module, Machine machine) {
    static char *host_cpu, *host_features;
    const char *cpu = job->request.cpu, *features = "", *triple = LLVMGetTarget(module);
    if (equal(cpu, "native")) {
        if (!have_same_machine(triple, host_triple())) return;
        cpu = asked_once(&host_cpu, LLVMGetHostCPUName);
        features = asked_once(&host_features, LLVMGetHostCPUFeatures);
    } else if (!*cpu) {
        return;
    } else if (have_same_machine(triple, "x86_64") && !is_known_on_x64(job, cpu, module, machine)) {
        fail(job, "UNSUPPORTED", ANY_FILE, format(job, "LLVM knows no x86-64 processor '%s'", cpu));
    }
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function)) continue;
        const char *own = attribute_of(job, function, "target-features");
        set_processor(job, function, cpu, *own && *features ? format(job, "%s,%s", features, own) : *own ? own : features);
    }
}

/* Whether it is or holds a vector or an integer of more than 64 bits. */
static bool is_wide(struct job *job, Type type) {
    int kind = LLVMGetTypeKind(type);
    if (kind == INTEGER_TYPE) return LLVMGetIntTypeWidth(type) > 64;
    if (kind == VECTOR_TYPE || kind == SCALABLE_VECTOR_TYPE) return true;
    unsigned count = LLVMGetNumContainedTypes(type);
    Type *parts = allocate(job, count, sizeof *parts);
    LLVMGetSubtypes(type, parts);
    for (unsigned i = 0; i < count; i++)
        if (is_wide(job, parts[i])) return true;
    return false;
}

static bool is_atomic_access(Value instruction) {
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) return LLVMGetOrdering(instruction) != NOT_ATOMIC;
    return LLVMIsAAtomicCmpXchgInst(instruction) || LLVMIsAAtomicRMWInst(instruction);
}

static bool needs_features(struct job *job, Value instruction) {
    Value callee = callee_of(instruction);
    if (callee && is_intrinsic(callee))
        return starts_with(name_of(callee).bytes, "llvm.x86.") || starts_with(name_of(callee).bytes, "llvm.aarch64.");
    if (!callee && !is_atomic_access(instruction)) return false;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        Value operand = LLVMGetOperand(instruction, i);
        if (LLVMIsAInlineAsm(operand) || is_wide(job, LLVMTypeOf(operand))) return true;
    }
    return is_wide(job, LLVMTypeOf(instruction));
}

/*
 * A function is portable if it means the same on any processor of its machine. Features decide how wide values are
 * passed, and whether they can be atomic without a lock.
 */
void use_baseline_if_portable(struct job *job, Value function) {
    if (is_wide(job, LLVMGlobalGetValueType(function))) return;
    EACH_INSTRUCTION(instruction, function) if (needs_features(job, instruction)) return;
    set_processor(job, function, "", "");
}

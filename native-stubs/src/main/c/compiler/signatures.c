/*
 * Text that is compiled as it is added never becomes bitcode, so the JVM is told here what it would have read from that.
 * This serves the signatures that a Java method can have, and is spelled as by Bitcode.signatureOf.
 */
#include "tiers.h"

enum { RESULT_INDEX = 0 };

/* Null if it is no scalar that is passed as such. */
static const char *spell(struct job *job, Value function, int index, Type type) {
    static const char *const other_ways[] = {"byval", "byref", "sret", "inalloca", "preallocated", "inreg", "nest",
                                             "swiftself", "swiftasync", "swifterror"};
    for (size_t i = 0; LLVMGetAttributeCountAtIndex(function, index) && i < sizeof other_ways / sizeof *other_ways; i++)
        if (has_flag_at(function, index, other_ways[i])) return NULL;
    switch (LLVMGetTypeKind(type)) {
    case VOID_TYPE: return "void";
    case FLOAT_TYPE: return "float";
    case DOUBLE_TYPE: return "double";
    case POINTER_TYPE: return LLVMGetPointerAddressSpace(type) ? NULL : "ptr";
    case INTEGER_TYPE:
        return format(job, "i%u%s", LLVMGetIntTypeWidth(type),
                      has_flag_at(function, index, "signext") ? " signext" : has_flag_at(function, index, "zeroext") ? " zeroext" : "");
    default: return NULL;
    }
}

static const char *signature_of(struct job *job, Value function) {
    Type type = LLVMGlobalGetValueType(function);
    if (!LLVMIsAFunction(function) || LLVMGetFunctionCallConv(function) || LLVMIsFunctionVarArg(type)) return NULL;
    unsigned count = LLVMGetNumContainedTypes(type);
    Type *parts = allocate(job, count, sizeof *parts); /* the result, then the parameters */
    LLVMGetSubtypes(type, parts);
    const char *result = spell(job, function, RESULT_INDEX, parts[RESULT_INDEX]), *list = "";
    for (unsigned i = 1; i < count; i++) {
        const char *parameter = spell(job, function, i, parts[i]);
        if (!parameter) return NULL;
        list = format(job, "%s%s%s", list, i > 1 ? ", " : "", parameter);
    }
    return result ? format(job, "%s (%s)", result, list) : NULL;
}

static bool is_for_host(const char *triple) {
    const char *host = host_triple(), *system = strstr(triple, "-linux-");
    return equal(triple, host) || (have_same_machine(triple, host) && system && equal(system, "-linux-gnu"));
}

/*
 * Makes what follows the object: each function's name and signature, which end with zero bytes, and then the size of all that.
 * Returns false for a module that must go by way of bitcode.
 */
bool list_signatures(struct job *job, Module module, struct text *listing) {
    if (!is_for_host(LLVMGetTarget(module))) return false;
    struct list globals = globals_of(job, module);
    const char **words = allocate(job, 2 * globals.count, sizeof *words);
    size_t count = 0, size = 0;
    EACH(global, globals) {
        if (LLVMIsAGlobalVariable(global) || !is_linker_definition(global)) continue;
        const char *name = symbol_of(job, global).bytes, *signature = signature_of(job, global);
        if (!signature) return false;
        words[count++] = name, words[count++] = signature;
        size += strlen(name) + strlen(signature) + 2;
    }
    char *at = allocate(job, size + SIZE_BYTES, 1);
    *listing = (struct text){at, size + SIZE_BYTES};
    for (size_t i = 0; i < count; i++) at = stpcpy(at, words[i]) + 1;
    put_number(at, size);
    return true;
}

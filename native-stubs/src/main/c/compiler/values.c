/* Questions about values, and small changes to them, that the C API has no single call for. */
#include "compiler.h"

/* Begins a name that is to get no prefix. */
enum { VERBATIM = 1 };

/* Functions, variables, aliases and ifuncs. It is a copy, so the module may be changed while it is walked. */
struct list globals_of(struct job *job, Module module) {
    struct list all = {0};
    EACH_FUNCTION(it, module) append(job, &all, it);
    for (Value it = LLVMGetFirstGlobal(module); it; it = LLVMGetNextGlobal(it)) append(job, &all, it);
    for (Value it = LLVMGetFirstGlobalAlias(module); it; it = LLVMGetNextGlobalAlias(it)) append(job, &all, it);
    for (Value it = LLVMGetFirstGlobalIFunc(module); it; it = LLVMGetNextGlobalIFunc(it)) append(job, &all, it);
    return all;
}

/* The user of each use, likewise. */
struct list users_of(struct job *job, Value value) {
    struct list users = {0};
    EACH_USE(use, value) append(job, &users, LLVMGetUser(use));
    return users;
}

/* A zero byte follows it. */
struct text name_of(Value value) {
    struct text name;
    name.bytes = LLVMGetValueName2(value, &name.size);
    return name.size ? name : text_of("");
}

/* The spelling in the object, and in assembly. */
struct text symbol_of(struct job *job, Value global) {
    struct text name = name_of(global);
    if (*name.bytes == VERBATIM) return (struct text){name.bytes + 1, name.size - 1};
    return is_macho(LLVMGetGlobalParent(global)) ? joined(job, text_of("_"), name) : name;
}

/* A Mach-O symbol that lacks the underscore has no C name, and is marked as it is in IR. */
struct text c_name_of(struct job *job, Value global) {
    struct text symbol = symbol_of(job, global);
    if (!is_macho(LLVMGetGlobalParent(global))) return symbol;
    return *symbol.bytes == '_' ? (struct text){symbol.bytes + 1, symbol.size - 1} : name_of(global);
}

bool is_elf(Module module) { return strstr(LLVMGetDataLayoutStr(module), "m:e"); }

bool is_macho(Module module) { return strstr(LLVMGetDataLayoutStr(module), "m:o"); }

bool is_local(Value global) { return LLVMGetLinkage(global) == INTERNAL || LLVMGetLinkage(global) == PRIVATE; }

/* Whether the linker may choose another definition that means something else. */
bool is_interposable(Value global) {
    enum linkage linkage = LLVMGetLinkage(global);
    return linkage == LINKONCE || linkage == WEAK || linkage == COMMON;
}

/* Whether an object made of the module defines it, and for others to refer to. */
bool is_linker_definition(Value global) {
    enum linkage linkage = LLVMGetLinkage(global);
    return !LLVMIsDeclaration(global) && !is_local(global) && linkage != AVAILABLE_EXTERNALLY && linkage != APPENDING;
}

bool is_intrinsic(Value value) {
    return LLVMIsAFunction(value) && LLVMIsDeclaration(value) && starts_with(name_of(value).bytes, "llvm.");
}

bool is_constant_variable(Value global) {
    return LLVMIsAGlobalVariable(global) && LLVMIsGlobalConstant(global) && !LLVMIsThreadLocal(global);
}

static Value aliasee_of(Value global) { return LLVMIsAGlobalAlias(global) ? LLVMIsAGlobalValue(LLVMGetOperand(global, 0)) : NULL; }

bool is_thread_local(Value global) {
    if (aliasee_of(global)) return is_thread_local(aliasee_of(global));
    return LLVMIsAGlobalVariable(global) && LLVMIsThreadLocal(global);
}

/* Whether it only picks one of its operands, or computes an address from them. */
bool passes_operand_on(Value value) {
    return LLVMIsAGetElementPtrInst(value) || LLVMIsAPHINode(value) || LLVMIsASelectInst(value) || LLVMIsAConstantExpr(value);
}

/* Whether it has contents of its own, unlike an alias or an ifunc. */
static bool is_object(Value global) { return LLVMIsAFunction(global) || LLVMIsAGlobalVariable(global); }

/* The section that the source named, or empty. */
const char *section_of(Value global) {
    const char *section = is_object(global) ? LLVMGetSection(global) : NULL;
    return section ? section : "";
}

/* An alias is in the group of what it stands for. */
Comdat comdat_of(Value global) {
    return is_object(global) ? LLVMGetComdat(global) : aliasee_of(global) ? comdat_of(aliasee_of(global)) : NULL;
}

void leave_comdat(Value global) {
    if (is_object(global)) LLVMSetComdat(global, NULL);
}

/* Null if it is no call. */
Value callee_of(Value value) {
    bool calls = LLVMIsACallInst(value) || LLVMIsAInvokeInst(value) || LLVMIsACallBrInst(value);
    return calls ? LLVMGetOperand(value, LLVMGetNumOperands(value) - 1) : NULL;
}

static unsigned kind_of_flag(const char *name) { return LLVMGetEnumAttributeKindForName(name, strlen(name)); }

bool has_flag_at(Value function, int index, const char *name) { return LLVMGetEnumAttributeAtIndex(function, index, kind_of_flag(name)); }

void add_flag(struct job *job, Value function, const char *name) {
    LLVMAddAttributeAtIndex(function, FUNCTION_INDEX, LLVMCreateEnumAttribute(job->context, kind_of_flag(name), 0));
}

/* Empty if there is no such string. */
const char *attribute_of(struct job *job, Value function, const char *key) {
    Attribute found = LLVMGetStringAttributeAtIndex(function, FUNCTION_INDEX, key, strlen(key));
    if (!found) return "";
    unsigned size;
    const char *value = LLVMGetStringAttributeValue(found, &size);
    return string_of(job, (struct text){value, size});
}

/* An empty value removes the string. */
void set_attribute(struct job *job, Value function, const char *key, const char *value) {
    LLVMRemoveStringAttributeAtIndex(function, FUNCTION_INDEX, key, strlen(key));
    if (!*value) return;
    Attribute attribute = LLVMCreateStringAttribute(job->context, key, strlen(key), value, strlen(value));
    LLVMAddAttributeAtIndex(function, FUNCTION_INDEX, attribute);
}

static void copy_attributes(struct job *job, Value from, Value to) {
    for (int index = FUNCTION_INDEX; index <= (int)LLVMCountParams(from); index++) {
        unsigned count = LLVMGetAttributeCountAtIndex(from, index);
        Attribute *attributes = allocate(job, count, sizeof *attributes);
        LLVMGetAttributesAtIndex(from, index, attributes);
        for (unsigned i = 0; i < count; i++) LLVMAddAttributeAtIndex(to, index, attributes[i]);
    }
}

/* A new declaration with no name. */
Value declare_alike(struct job *job, Value global) {
    Module module = LLVMGetGlobalParent(global);
    Type type = LLVMGlobalGetValueType(global);
    if (LLVMGetTypeKind(type) == FUNCTION_TYPE) {
        Value function = LLVMAddFunction(module, "", type);
        if (LLVMIsAFunction(global)) {
            LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(global));
            copy_attributes(job, global, function);
        }
        return function;
    }
    Value variable = LLVMAddGlobalInAddressSpace(module, type, "", LLVMGetPointerAddressSpace(LLVMTypeOf(global)));
    LLVMSetThreadLocal(variable, is_thread_local(global));
    if (is_object(global)) LLVMSetAlignment(variable, LLVMGetAlignment(global));
    return variable;
}

/*
 * Hands the name and the uses to a new declaration, and returns that; the C API cannot delete a body. The definition
 * stays behind, private, for the sake of its aliases.
 */
Value replace_with_declaration(struct job *job, Value global) {
    struct list users = users_of(job, global), aliases = {0};
    EACH(user, users) if (LLVMIsAGlobalAlias(user)) append(job, &aliases, user);
    Value declaration = declare_alike(job, global);
    LLVMReplaceAllUsesWith(global, declaration);
    EACH(alias, aliases) LLVMAliasSetAliasee(alias, global);
    struct text name = joined(job, name_of(global), text_of(""));
    LLVMSetValueName2(global, "", 0);
    LLVMSetValueName2(declaration, name.bytes, name.size);
    LLVMSetLinkage(global, PRIVATE);
    leave_comdat(global);
    return declaration;
}

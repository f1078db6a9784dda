/* The part of LLVM's C API that Tenon calls, declared here so that building needs no LLVM. All of it is in 15 and later. */
#ifndef TENON_LLVM_H
#define TENON_LLVM_H

#include <stddef.h>

typedef struct opaque_attribute *Attribute;
typedef struct opaque_block *Block;
typedef struct opaque_buffer *Buffer;
typedef struct opaque_builder *Builder;
typedef struct opaque_comdat *Comdat;
typedef struct opaque_context *Context;
typedef struct opaque_machine *Machine;
typedef struct opaque_module *Module;
typedef struct opaque_type *Type;
typedef struct opaque_use *Use;
typedef struct opaque_value *Value;

/* Kinds of values and opcodes are not here: their numbers differ between versions, so LLVMIsA... tells them. */
enum linkage {
    EXTERNAL, AVAILABLE_EXTERNALLY, LINKONCE, LINKONCE_ODR, WEAK = 5, WEAK_ODR, APPENDING, INTERNAL, PRIVATE, COMMON = 14
};
enum { VOID_TYPE, FLOAT_TYPE = 2, DOUBLE_TYPE, INTEGER_TYPE = 8, FUNCTION_TYPE, POINTER_TYPE = 12, VECTOR_TYPE, SCALABLE_VECTOR_TYPE = 17 };
enum { GENERAL_DYNAMIC = 1, INITIAL_EXEC = 3 };
enum { HIDDEN = 1, GLOBAL_UNNAMED_ADDRESS = 2, NOT_ATOMIC = 0, SIGNED_LESS = 40, SEVERITY_ERROR = 0, OBJECT_FILE = 1 };

/* Among a function's attributes. Index 0 is the result's, and the parameters' follow. */
enum { FUNCTION_INDEX = -1 };

#define LLVM_FUNCTIONS(F) \
    /* Contexts, buffers and messages */ \
    F(Context, ContextCreate, void) \
    F(void, ContextDispose, Context) \
    F(void, ContextSetDiagnosticHandler, Context, void (*)(void *diagnostic, void *argument), void *) \
    F(int, GetDiagInfoSeverity, void *) \
    F(char *, GetDiagInfoDescription, void *) \
    F(void, DisposeMessage, char *) \
    F(Buffer, CreateMemoryBufferWithMemoryRangeCopy, const char *, size_t, const char *name) \
    F(const char *, GetBufferStart, Buffer) \
    F(size_t, GetBufferSize, Buffer) \
    F(void, DisposeMemoryBuffer, Buffer) \
    /* Modules */ \
    F(int, ParseIRInContext, Context, Buffer, Module *, char **message) \
    F(int, VerifyModule, Module, int action, char **message) \
    F(Buffer, WriteBitcodeToMemoryBuffer, Module) \
    F(int, LinkModules2, Module destination, Module source) \
    F(Module, CloneModule, Module) \
    F(int, StripModuleDebugInfo, Module) \
    F(const char *, GetTarget, Module) \
    F(void, SetTarget, Module, const char *) \
    F(const char *, GetDataLayoutStr, Module) \
    F(void, SetDataLayout, Module, const char *) \
    F(const char *, GetModuleInlineAsm, Module, size_t *) \
    F(void, SetModuleInlineAsm2, Module, const char *, size_t) \
    F(void *, GetModuleFlag, Module, const char *, size_t) \
    F(unsigned, GetNamedMetadataNumOperands, Module, const char *) \
    F(Value, MetadataAsValue, Context, void *) \
    F(Value, GetFirstFunction, Module) \
    F(Value, GetNextFunction, Value) \
    F(Value, GetFirstGlobal, Module) \
    F(Value, GetNextGlobal, Value) \
    F(Value, GetFirstGlobalAlias, Module) \
    F(Value, GetNextGlobalAlias, Value) \
    F(Value, GetFirstGlobalIFunc, Module) \
    F(Value, GetNextGlobalIFunc, Value) \
    F(Value, GetNamedFunction, Module, const char *) \
    F(Value, GetNamedGlobal, Module, const char *) \
    F(Value, AddFunction, Module, const char *, Type) \
    F(Value, AddGlobalInAddressSpace, Module, Type, const char *, unsigned) \
    F(Value, AddAlias2, Module, Type, unsigned space, Value aliasee, const char *) \
    /* Types */ \
    F(Type, TypeOf, Value) \
    F(int, GetTypeKind, Type) \
    F(Type, IntTypeInContext, Context, unsigned) \
    F(unsigned, GetIntTypeWidth, Type) \
    F(unsigned, GetPointerAddressSpace, Type) \
    F(int, IsFunctionVarArg, Type) \
    F(unsigned, GetNumContainedTypes, Type) \
    F(void, GetSubtypes, Type, Type *) \
    /* Values */ \
    F(Value, IsAAtomicCmpXchgInst, Value) \
    F(Value, IsAAtomicRMWInst, Value) \
    F(Value, IsABlockAddress, Value) \
    F(Value, IsACallBrInst, Value) \
    F(Value, IsACallInst, Value) \
    F(Value, IsAConstantAggregateZero, Value) \
    F(Value, IsAConstantExpr, Value) \
    F(Value, IsAFunction, Value) \
    F(Value, IsAGetElementPtrInst, Value) \
    F(Value, IsAGlobalAlias, Value) \
    F(Value, IsAGlobalValue, Value) \
    F(Value, IsAGlobalVariable, Value) \
    F(Value, IsAInlineAsm, Value) \
    F(Value, IsAInvokeInst, Value) \
    F(Value, IsALoadInst, Value) \
    F(Value, IsAPHINode, Value) \
    F(Value, IsASelectInst, Value) \
    F(Value, IsAStoreInst, Value) \
    F(int, IsConstant, Value) \
    F(int, IsNull, Value) \
    F(const char *, GetValueName2, Value, size_t *) \
    F(void, SetValueName2, Value, const char *, size_t) \
    F(char *, PrintValueToString, Value) \
    F(int, GetNumOperands, Value) \
    F(Value, GetOperand, Value, unsigned) \
    F(Use, GetOperandUse, Value, unsigned) \
    F(void, SetOperand, Value, unsigned, Value) \
    F(Use, GetFirstUse, Value) \
    F(Use, GetNextUse, Use) \
    F(Value, GetUser, Use) \
    F(void, ReplaceAllUsesWith, Value, Value) \
    /* Constants */ \
    F(Value, GetUndef, Type) \
    F(Value, ConstAllOnes, Type) \
    F(Value, ConstInt, Type, unsigned long long, int is_signed) \
    F(unsigned long long, ConstIntGetZExtValue, Value) \
    F(Value, ConstArray, Type, Value *, unsigned) \
    F(Value, ConstStructInContext, Context, Value *, unsigned, int is_packed) \
    F(Value, ConstStringInContext, Context, const char *, unsigned, int has_no_terminator) \
    F(Value, ConstPtrToInt, Value, Type) \
    F(Value, ConstTrunc, Value, Type) \
    F(Value, ConstAdd, Value, Value) \
    F(Value, ConstSub, Value, Value) \
    /* Globals */ \
    F(Module, GetGlobalParent, Value) \
    F(Type, GlobalGetValueType, Value) \
    F(int, IsDeclaration, Value) \
    F(enum linkage, GetLinkage, Value) \
    F(void, SetLinkage, Value, enum linkage) \
    F(int, GetVisibility, Value) \
    F(void, SetVisibility, Value, int) \
    F(int, GetUnnamedAddress, Value) \
    F(const char *, GetSection, Value) \
    F(void, SetSection, Value, const char *) \
    F(unsigned, GetAlignment, Value) \
    F(void, SetAlignment, Value, unsigned) \
    F(Comdat, GetComdat, Value) \
    F(void, SetComdat, Value, Comdat) \
    F(int, IsGlobalConstant, Value) \
    F(int, IsThreadLocal, Value) \
    F(void, SetThreadLocal, Value, int) \
    F(int, GetThreadLocalMode, Value) \
    F(void, SetThreadLocalMode, Value, int) \
    F(void, SetInitializer, Value, Value) \
    F(void, DeleteGlobal, Value) \
    F(void, AliasSetAliasee, Value, Value) \
    /* Functions and their attributes */ \
    F(unsigned, CountParams, Value) \
    F(const char *, GetGC, Value) \
    F(unsigned, GetFunctionCallConv, Value) \
    F(void, SetFunctionCallConv, Value, unsigned) \
    F(unsigned, GetEnumAttributeKindForName, const char *, size_t) \
    F(Attribute, CreateEnumAttribute, Context, unsigned, unsigned long long) \
    F(Attribute, CreateStringAttribute, Context, const char *, unsigned, const char *, unsigned) \
    F(const char *, GetStringAttributeValue, Attribute, unsigned *) \
    F(unsigned, GetAttributeCountAtIndex, Value, int) \
    F(void, GetAttributesAtIndex, Value, int, Attribute *) \
    F(Attribute, GetEnumAttributeAtIndex, Value, int, unsigned) \
    F(Attribute, GetStringAttributeAtIndex, Value, int, const char *, unsigned) \
    F(void, AddAttributeAtIndex, Value, int, Attribute) \
    F(void, RemoveStringAttributeAtIndex, Value, int, const char *, unsigned) \
    /* Instructions */ \
    F(Block, GetFirstBasicBlock, Value) \
    F(Block, GetNextBasicBlock, Block) \
    F(Value, GetBasicBlockTerminator, Block) \
    F(unsigned, GetNumSuccessors, Value) \
    F(Block, GetSuccessor, Value, unsigned) \
    F(Value, GetFirstInstruction, Block) \
    F(Value, GetNextInstruction, Value) \
    F(int, GetOrdering, Value) \
    F(void, SetVolatile, Value, int) \
    F(void, InstructionEraseFromParent, Value) \
    F(Builder, CreateBuilderInContext, Context) \
    F(void, DisposeBuilder, Builder) \
    F(void, PositionBuilderBefore, Builder, Value) \
    F(Value, BuildAlloca, Builder, Type, const char *) \
    F(Value, BuildLoad2, Builder, Type, Value, const char *) \
    F(Value, BuildStore, Builder, Value, Value address) \
    F(Value, BuildSub, Builder, Value, Value, const char *) \
    F(Value, BuildICmp, Builder, int, Value, Value, const char *) \
    F(Value, BuildSelect, Builder, Value, Value, Value, const char *) \
    /* Machines and passes */ \
    F(char *, GetDefaultTargetTriple, void) \
    F(char *, GetHostCPUName, void) \
    F(char *, GetHostCPUFeatures, void) \
    F(int, GetTargetFromTriple, const char *, void **target, char **message) \
    F(Machine, CreateTargetMachine, void *, const char *, const char *cpu, const char *, int level, int, int model) \
    F(void, DisposeTargetMachine, Machine) \
    F(void *, CreateTargetDataLayout, Machine) \
    F(char *, CopyStringRepOfTargetData, void *) \
    F(void, DisposeTargetData, void *) \
    F(int, TargetMachineEmitToMemoryBuffer, Machine, Module, int kind, char **message, Buffer *) \
    F(void *, CreatePassBuilderOptions, void) \
    F(void, PassBuilderOptionsSetLoopVectorization, void *, int) \
    F(void, PassBuilderOptionsSetSLPVectorization, void *, int) \
    F(void, DisposePassBuilderOptions, void *) \
    F(void *, RunPasses, Module, const char *, Machine, void *options) \
    F(char *, GetErrorMessage, void *) \
    F(void, DisposeErrorMessage, char *)

#define DECLARE(result, name, ...) extern result (*LLVM##name)(__VA_ARGS__);
LLVM_FUNCTIONS(DECLARE)
#undef DECLARE

#define EACH_FUNCTION(it, module) for (Value it = LLVMGetFirstFunction(module); it; it = LLVMGetNextFunction(it))
#define EACH_BLOCK(it, function) for (Block it = LLVMGetFirstBasicBlock(function); it; it = LLVMGetNextBasicBlock(it))
#define EACH_IN_BLOCK(it, block) for (Value it = LLVMGetFirstInstruction(block); it; it = LLVMGetNextInstruction(it))
#define EACH_INSTRUCTION(it, function) EACH_BLOCK(it##_block, function) EACH_IN_BLOCK(it, it##_block)
#define EACH_USE(it, value) for (Use it = LLVMGetFirstUse(value); it; it = LLVMGetNextUse(it))

#endif

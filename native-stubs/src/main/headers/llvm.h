/*
 * The part of LLVM's C API that Tenon calls. All of it is in LLVM 15 and later.
 *
 * As in libc.h, every parameter and result is one machine word, so that there are few signatures. Where the real
 * result is an int, an enumeration or an LLVMBool, only its low 32 bits count.
 */
typedef long long word;

typedef void (*LLVMDiagnosticHandler)(word diagnostic, word argument);

/* A function that is known only by its address. It ignores the arguments that it does not have. */
typedef word (*AnyFunction)(word a, word b, word c, word d, word e, word f, word g, word h);

/* PassPlugin.h. The last callback came with version 2; the spare words are for what later versions write. */
struct PassPluginInfo {
    int api_version;
    word name;
    word version;
    word register_callbacks;
    word before_code_generation;
    word spare[11];
};
typedef struct PassPluginInfo (*GetPassPluginInfo)(void);

/* Core.h: contexts, buffers and messages */
word LLVMContextCreate(void);
void LLVMContextDispose(word context);
void LLVMContextSetDiagnosticHandler(word context, word handler, word argument);
word LLVMGetDiagInfoSeverity(word diagnostic);
word LLVMGetDiagInfoDescription(word diagnostic);
void LLVMDisposeMessage(word message);
word LLVMCreateMemoryBufferWithMemoryRangeCopy(word bytes, word length, word name);
word LLVMGetBufferStart(word buffer);
word LLVMGetBufferSize(word buffer);
void LLVMDisposeMemoryBuffer(word buffer);

/* Core.h: modules */
word LLVMGetModuleContext(word module);
word LLVMGetTarget(word module);
void LLVMSetTarget(word module, word triple);
word LLVMGetDataLayoutStr(word module);
void LLVMSetDataLayout(word module, word layout);
word LLVMGetModuleInlineAsm(word module, word length_out);
void LLVMSetModuleInlineAsm2(word module, word text, word length);
word LLVMGetModuleFlag(word module, word key, word length);
word LLVMMetadataAsValue(word context, word metadata);
word LLVMGetFirstFunction(word module);
word LLVMGetNextFunction(word function);
word LLVMGetFirstGlobal(word module);
word LLVMGetNextGlobal(word variable);
word LLVMGetFirstGlobalAlias(word module);
word LLVMGetNextGlobalAlias(word alias);
word LLVMGetFirstGlobalIFunc(word module);
word LLVMGetNextGlobalIFunc(word ifunc);
word LLVMGetNamedFunction(word module, word name);
word LLVMGetNamedGlobal(word module, word name);
word LLVMAddFunction(word module, word name, word type);
word LLVMAddGlobalInAddressSpace(word module, word type, word name, word space);

/* Core.h: types and values */
word LLVMTypeOf(word value);
word LLVMGetTypeKind(word type);
word LLVMGetIntTypeWidth(word type);
word LLVMGetPointerAddressSpace(word type);
word LLVMGetNumContainedTypes(word type);
void LLVMGetSubtypes(word type, word types_out);
word LLVMGetValueKind(word value);
word LLVMIsConstant(word value);
word LLVMGetValueName2(word value, word length_out);
void LLVMSetValueName2(word value, word name, word length);
word LLVMPrintValueToString(word value);
word LLVMGetNumOperands(word value);
word LLVMGetOperand(word value, word index);
word LLVMGetFirstUse(word value);
word LLVMGetNextUse(word use);
word LLVMGetUser(word use);
void LLVMReplaceAllUsesWith(word value, word replacement);
word LLVMConstAllOnes(word type);
word LLVMConstArray(word element_type, word elements, word count);
word LLVMConstIntGetZExtValue(word constant);
word LLVMGetInstructionOpcode(word value);
word LLVMGetOrdering(word access);
void LLVMInstructionEraseFromParent(word instruction);

/* Core.h and Comdat.h: global values */
word LLVMGetGlobalParent(word global);
word LLVMGlobalGetValueType(word global);
word LLVMIsDeclaration(word global);
word LLVMGetLinkage(word global);
void LLVMSetLinkage(word global, word linkage);
word LLVMGetVisibility(word global);
word LLVMGetUnnamedAddress(word global);
word LLVMGetSection(word global);
void LLVMSetSection(word global, word section);
word LLVMGetAlignment(word global);
void LLVMSetAlignment(word global, word bytes);
word LLVMGetComdat(word global);
void LLVMSetComdat(word global, word comdat);
word LLVMIsGlobalConstant(word variable);
word LLVMIsThreadLocal(word variable);
void LLVMSetThreadLocal(word variable, word is_thread_local);
void LLVMSetInitializer(word variable, word constant);
void LLVMDeleteGlobal(word variable);
void LLVMAliasSetAliasee(word alias, word aliasee);

/* Core.h: functions */
word LLVMGetFirstBasicBlock(word function);
word LLVMGetNextBasicBlock(word block);
word LLVMGetFirstInstruction(word block);
word LLVMGetNextInstruction(word instruction);
word LLVMCountParams(word function);
word LLVMGetFunctionCallConv(word function);
void LLVMSetFunctionCallConv(word function, word convention);
word LLVMGetEnumAttributeKindForName(word name, word length);
word LLVMCreateEnumAttribute(word context, word kind, word value);
word LLVMCreateStringAttribute(word context, word key, word key_length, word value, word value_length);
word LLVMGetStringAttributeValue(word attribute, word length_out);
word LLVMGetAttributeCountAtIndex(word function, word index);
void LLVMGetAttributesAtIndex(word function, word index, word attributes_out);
word LLVMGetEnumAttributeAtIndex(word function, word index, word kind);
word LLVMGetStringAttributeAtIndex(word function, word index, word key, word length);
void LLVMAddAttributeAtIndex(word function, word index, word attribute);
void LLVMRemoveStringAttributeAtIndex(word function, word index, word key, word length);

/* IRReader.h, Analysis.h, BitWriter.h, Linker.h and DebugInfo.h */
word LLVMParseIRInContext(word context, word buffer, word module_out, word message_out);
word LLVMVerifyModule(word module, word action, word message_out);
word LLVMWriteBitcodeToMemoryBuffer(word module);
word LLVMLinkModules2(word destination, word source);
word LLVMStripModuleDebugInfo(word module);

/* Target.h and TargetMachine.h */
word LLVMGetDefaultTargetTriple(void);
word LLVMGetHostCPUName(void);
word LLVMGetHostCPUFeatures(void);
word LLVMGetTargetFromTriple(word triple, word target_out, word message_out);
word LLVMCreateTargetMachine(word target, word triple, word cpu, word features, word level, word relocation, word model);
void LLVMDisposeTargetMachine(word machine);
word LLVMCreateTargetDataLayout(word machine);
word LLVMCopyStringRepOfTargetData(word layout);
void LLVMDisposeTargetData(word layout);
word LLVMTargetMachineEmitToMemoryBuffer(word machine, word module, word kind, word message_out, word buffer_out);

/* Transforms/PassBuilder.h and Error.h */
word LLVMCreatePassBuilderOptions(void);
void LLVMPassBuilderOptionsSetLoopVectorization(word options, word is_on);
void LLVMPassBuilderOptionsSetSLPVectorization(word options, word is_on);
void LLVMDisposePassBuilderOptions(word options);
word LLVMRunPasses(word module, word passes, word machine, word options);
word LLVMGetErrorMessage(word error);
void LLVMDisposeErrorMessage(word message);

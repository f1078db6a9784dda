/* Optimizes a module and compiles it for x86-64, which brings in most of LLVM's archives for that. */
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

int main(void) {
    const char *triple = "x86_64-linux-gnu";
    LLVMInitializeX86TargetInfo(), LLVMInitializeX86Target(), LLVMInitializeX86TargetMC(), LLVMInitializeX86AsmPrinter();
    LLVMTargetRef target;
    LLVMMemoryBufferRef object;
    char *error;
    if (LLVMGetTargetFromTriple(triple, &target, &error)) return 1;
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("empty", LLVMContextCreate());
    if (LLVMRunPasses(module, "default<O2>", machine, LLVMCreatePassBuilderOptions())) return 1;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &error, &object)) return 1;
    return LLVMGetBufferSize(object) == 0;
}

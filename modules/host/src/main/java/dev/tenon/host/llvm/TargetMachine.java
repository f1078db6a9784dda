package dev.tenon.host.llvm;

import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.llvm.Llvm;
import java.util.List;

/** Optimizes modules and generates position-independent code for one triple. */
public final class TargetMachine implements AutoCloseable {
    private static final int RELOCATION_PIC = 2;
    private static final int CODE_MODEL_DEFAULT = 0;
    private static final int CODE_MODEL_TINY = 2;
    private static final int OBJECT_FILE = 1;

    private final long handle;
    private final int level;

    /** Takes the triple and the code model from a module. The processor is for functions that name none. */
    public TargetMachine(LlvmModule module, String cpu, int level) throws LlvmException {
        try (Scratch scratch = new Scratch()) {
            long triple = scratch.string(module.triple());
            long target = scratch.words(1);
            long message = scratch.words(1);
            module.context.check(Scratch.isTrue(Llvm.LLVMGetTargetFromTriple(triple, target, message)), message);
            this.level = level;
            this.handle = Llvm.LLVMCreateTargetMachine(
                    Scratch.wordAt(target, 0),
                    triple,
                    scratch.string(cpu),
                    scratch.string(""),
                    level,
                    RELOCATION_PIC,
                    codeModelOf(module));
        }
    }

    /** The flag counts from the tiny model. */
    private static long codeModelOf(LlvmModule module) {
        long flag = module.integerFlag("Code Model").orElse(-1);
        return flag < 0 ? CODE_MODEL_DEFAULT : CODE_MODEL_TINY + flag;
    }

    public static String hostTriple() {
        return Scratch.takeMessage(Llvm.LLVMGetDefaultTargetTriple());
    }

    public static String hostCpu() {
        return Scratch.takeMessage(Llvm.LLVMGetHostCPUName());
    }

    public static String hostFeatures() {
        return Scratch.takeMessage(Llvm.LLVMGetHostCPUFeatures());
    }

    public String dataLayout() {
        long layout = Llvm.LLVMCreateTargetDataLayout(handle);
        String text = Scratch.takeMessage(Llvm.LLVMCopyStringRepOfTargetData(layout));
        Llvm.LLVMDisposeTargetData(layout);
        return text;
    }

    /** Runs a pipeline after each of the plugins, in order, has added to it. */
    public void runPasses(LlvmModule module, String passes, List<LlvmPlugin> plugins) throws LlvmException {
        if (plugins.isEmpty()) {
            runPasses(module, passes);
            return;
        }
        try (PassBuilderTrap trap = new PassBuilderTrap(handle, plugins)) {
            runPasses(module, passes);
            trap.checkHasRegistered();
        }
    }

    /** Runs a pipeline that is spelled as for {@code opt -passes}. */
    public void runPasses(LlvmModule module, String passes) throws LlvmException {
        long options = Llvm.LLVMCreatePassBuilderOptions();
        try (Scratch scratch = new Scratch()) {
            long vectorizes = level >= 2 ? 1 : 0; // as clang does
            Llvm.LLVMPassBuilderOptionsSetLoopVectorization(options, vectorizes);
            Llvm.LLVMPassBuilderOptionsSetSLPVectorization(options, vectorizes);
            long error = Llvm.LLVMRunPasses(module.handle, scratch.string(passes), handle, options);
            if (error != 0) {
                long message = Llvm.LLVMGetErrorMessage(error);
                String words = NativeMemory.getString(message);
                Llvm.LLVMDisposeErrorMessage(message);
                throw new LlvmException(words);
            }
            module.context.throwReportedErrors();
        } finally {
            Llvm.LLVMDisposePassBuilderOptions(options);
        }
    }

    public byte[] emitObject(LlvmModule module) throws LlvmException {
        try (Scratch scratch = new Scratch()) {
            long message = scratch.words(1);
            long buffer = scratch.words(1);
            boolean failed = Scratch.isTrue(
                    Llvm.LLVMTargetMachineEmitToMemoryBuffer(handle, module.handle, OBJECT_FILE, message, buffer));
            byte[] object = Scratch.takeBuffer(Scratch.wordAt(buffer, 0));
            module.context.check(failed, message);
            return object;
        }
    }

    @Override
    public void close() {
        Llvm.LLVMDisposeTargetMachine(handle);
    }
}

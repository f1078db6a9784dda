package dev.tenon.host.llvm;

import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.llvm.Llvm;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A module of IR. The lists that it gives are copies, so it may be changed while they are walked. */
public final class LlvmModule {
    private static final int RETURN_STATUS_ACTION = 2;

    final LlvmContext context;
    final long handle;

    LlvmModule(LlvmContext context, long handle) {
        this.context = context;
        this.handle = handle;
    }

    public String triple() {
        return NativeMemory.getString(Llvm.LLVMGetTarget(handle));
    }

    /** Whether its names are mangled as ELF's are. */
    public boolean isElf() {
        return dataLayout().contains("m:e");
    }

    public boolean isMachO() {
        return dataLayout().contains("m:o");
    }

    public void setTriple(String triple) {
        try (Scratch scratch = new Scratch()) {
            Llvm.LLVMSetTarget(handle, scratch.string(triple));
        }
    }

    public String dataLayout() {
        return NativeMemory.getString(Llvm.LLVMGetDataLayoutStr(handle));
    }

    public void setDataLayout(String layout) {
        try (Scratch scratch = new Scratch()) {
            Llvm.LLVMSetDataLayout(handle, scratch.string(layout));
        }
    }

    /** The assembly that is outside functions. */
    public String assembly() {
        try (Scratch scratch = new Scratch()) {
            long length = scratch.words(1);
            return Scratch.textAt(Llvm.LLVMGetModuleInlineAsm(handle, length), Scratch.wordAt(length, 0));
        }
    }

    public void removeAssembly() {
        Llvm.LLVMSetModuleInlineAsm2(handle, 0, 0);
    }

    public void removeDebugInfo() {
        Llvm.LLVMStripModuleDebugInfo(handle);
    }

    public OptionalLong integerFlag(String key) {
        try (Scratch scratch = new Scratch()) {
            long flag = Llvm.LLVMGetModuleFlag(handle, scratch.string(key), key.length());
            if (flag == 0) {
                return OptionalLong.empty();
            }
            long value = Llvm.LLVMMetadataAsValue(Llvm.LLVMGetModuleContext(handle), flag);
            return OptionalLong.of(new Value(value).operand(0).integer());
        }
    }

    public List<Global> functions() {
        return chain(Llvm.LLVMGetFirstFunction(handle), Llvm::LLVMGetNextFunction);
    }

    public List<Global> aliases() {
        return chain(Llvm.LLVMGetFirstGlobalAlias(handle), Llvm::LLVMGetNextGlobalAlias);
    }

    /** Functions, variables, aliases and ifuncs. */
    public List<Global> globals() {
        List<Global> all = new ArrayList<>(functions());
        all.addAll(chain(Llvm.LLVMGetFirstGlobal(handle), Llvm::LLVMGetNextGlobal));
        all.addAll(aliases());
        all.addAll(chain(Llvm.LLVMGetFirstGlobalIFunc(handle), Llvm::LLVMGetNextGlobalIFunc));
        return all;
    }

    private static List<Global> chain(long first, LongUnaryOperator next) {
        List<Global> globals = new ArrayList<>();
        for (long global = first; global != 0; global = next.applyAsLong(global)) {
            globals.add(new Global(global));
        }
        return globals;
    }

    public @Nullable Global function(String name) {
        try (Scratch scratch = new Scratch()) {
            long function = Llvm.LLVMGetNamedFunction(handle, scratch.string(name));
            return function == 0 ? null : new Global(function);
        }
    }

    public @Nullable Global variable(String name) {
        try (Scratch scratch = new Scratch()) {
            long variable = Llvm.LLVMGetNamedGlobal(handle, scratch.string(name));
            return variable == 0 ? null : new Global(variable);
        }
    }

    /** Adds a nameless variable that holds a constant. */
    public Global addPrivateVariable(Value initializer, String section, int alignment) {
        try (Scratch scratch = new Scratch()) {
            long type = Llvm.LLVMTypeOf(initializer.handle);
            long variable = Llvm.LLVMAddGlobalInAddressSpace(handle, type, scratch.string(""), 0);
            Llvm.LLVMSetInitializer(variable, initializer.handle);
            Llvm.LLVMSetLinkage(variable, Enumerators.get().codeOf(Linkage.PRIVATE));
            Llvm.LLVMSetSection(variable, scratch.string(section));
            Llvm.LLVMSetAlignment(variable, alignment);
            return new Global(variable);
        }
    }

    public void verify() throws LlvmException {
        try (Scratch scratch = new Scratch()) {
            long message = scratch.words(1);
            context.check(Scratch.isTrue(Llvm.LLVMVerifyModule(handle, RETURN_STATUS_ACTION, message)), message);
        }
    }

    /**
     * Moves another module into this one, and destroys it. Its local, linkonce and available_externally definitions
     * come only if they are referred to.
     */
    public void absorb(LlvmModule other) throws LlvmException {
        boolean failed = Scratch.isTrue(Llvm.LLVMLinkModules2(handle, other.handle));
        context.throwReportedErrors();
        if (failed) {
            throw new LlvmException("the modules cannot be linked");
        }
    }

    public byte[] toBitcode() throws LlvmException {
        byte[] bitcode = Scratch.takeBuffer(Llvm.LLVMWriteBitcodeToMemoryBuffer(handle));
        context.throwReportedErrors();
        return bitcode;
    }
}

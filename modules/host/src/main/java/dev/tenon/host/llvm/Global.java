package dev.tenon.host.llvm;

import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.llvm.Llvm;
import java.util.ArrayList;
import java.util.List;

/** A function, a variable, an alias or an ifunc. */
public final class Global extends Value {
    /** What {@link #comdat} gives for a global that is in none. */
    public static final long NO_COMDAT = 0;

    Global(long handle) {
        super(handle);
    }

    public String name() {
        try (Scratch scratch = new Scratch()) {
            long length = scratch.words(1);
            return Scratch.textAt(Llvm.LLVMGetValueName2(handle, length), Scratch.wordAt(length, 0));
        }
    }

    public boolean isFunction() {
        return kind() == Enumerators.get().function;
    }

    private boolean isVariable() {
        return kind() == Enumerators.get().variable;
    }

    private boolean isAlias() {
        return kind() == Enumerators.get().alias;
    }

    public boolean isIntrinsic() {
        return isFunction() && isDeclaration() && name().startsWith("llvm.");
    }

    public boolean isConstantVariable() {
        return isVariable() && Scratch.isTrue(Llvm.LLVMIsGlobalConstant(handle)) && !isThreadLocal();
    }

    public boolean isWritableVariable() {
        return isVariable() && !Scratch.isTrue(Llvm.LLVMIsGlobalConstant(handle));
    }

    public boolean isThreadLocal() {
        return isAlias()
                ? operand(0) instanceof Global aliasee && aliasee.isThreadLocal()
                : isVariable() && Scratch.isTrue(Llvm.LLVMIsThreadLocal(handle));
    }

    /** Whether this has contents of its own, unlike an alias or an ifunc. */
    private boolean isObject() {
        return isFunction() || isVariable();
    }

    public boolean isDeclaration() {
        return Scratch.isTrue(Llvm.LLVMIsDeclaration(handle));
    }

    /** Whether an object made of the module defines this, and for others to refer to. */
    public boolean isLinkerDefinition() {
        Linkage linkage = linkage();
        return !isDeclaration()
                && !linkage.isLocal()
                && linkage != Linkage.AVAILABLE_EXTERNALLY
                && linkage != Linkage.APPENDING;
    }

    public Linkage linkage() {
        return Enumerators.get().linkageOf((int) Llvm.LLVMGetLinkage(handle));
    }

    public void setLinkage(Linkage linkage) {
        Llvm.LLVMSetLinkage(handle, Enumerators.get().codeOf(linkage));
    }

    public boolean isHidden() {
        return (int) Llvm.LLVMGetVisibility(handle) == Enumerators.get().hidden;
    }

    /** Whether the IR says that only the contents matter. */
    public boolean hasUnnamedAddress() {
        return (int) Llvm.LLVMGetUnnamedAddress(handle) == Enumerators.get().globalUnnamedAddress;
    }

    /** The section that the source named, or empty. */
    public String section() {
        return isObject() ? NativeMemory.getString(Llvm.LLVMGetSection(handle)) : "";
    }

    public void setSection(String name) {
        try (Scratch scratch = new Scratch()) {
            Llvm.LLVMSetSection(handle, scratch.string(name));
        }
    }

    /** A number that the members of a COMDAT group share. An alias is in the group of what it stands for. */
    public long comdat() {
        if (isObject()) {
            return Llvm.LLVMGetComdat(handle);
        }
        return isAlias() && operand(0) instanceof Global aliasee ? aliasee.comdat() : NO_COMDAT;
    }

    public void setComdat(long comdat) {
        if (isObject()) {
            Llvm.LLVMSetComdat(handle, comdat);
        }
    }

    /** Whether a function's signature has a {@linkplain #hasWideType wide type}. */
    public boolean hasWideSignature() {
        return isWide(Llvm.LLVMGlobalGetValueType(handle));
    }

    public Attributes attributes() {
        return new Attributes(handle);
    }

    /** A function's body; nothing for other globals. */
    public List<Value> instructions() {
        return isFunction() ? instructionsOf(handle) : List.of();
    }

    static List<Value> instructionsOf(long function) {
        List<Value> instructions = new ArrayList<>();
        for (long block = Llvm.LLVMGetFirstBasicBlock(function);
                block != 0;
                block = Llvm.LLVMGetNextBasicBlock(block)) {
            for (long at = Llvm.LLVMGetFirstInstruction(block); at != 0; at = Llvm.LLVMGetNextInstruction(at)) {
                instructions.add(new Value(at));
            }
        }
        return instructions;
    }

    /** Gives an array variable other elements, as many as it has and at least one. */
    public void setElements(List<Value> elements) {
        try (Scratch scratch = new Scratch()) {
            long words = scratch.words(elements.size());
            for (int i = 0; i < elements.size(); i++) {
                NativeMemory.putLong(words + (long) i * Long.BYTES, elements.get(i).handle);
            }
            long type = Llvm.LLVMTypeOf(elements.getFirst().handle);
            Llvm.LLVMSetInitializer(handle, Llvm.LLVMConstArray(type, words, elements.size()));
        }
    }

    /** Deletes a variable that nothing refers to. */
    public void deleteVariable() {
        Llvm.LLVMDeleteGlobal(handle);
    }

    /**
     * Hands the name and the uses to a new declaration; the C API cannot delete a body. The definition stays behind,
     * private, for the sake of its aliases.
     */
    public void replaceWithDeclaration() {
        List<Value> users = users();
        long declaration = declareAlike();
        Llvm.LLVMReplaceAllUsesWith(handle, declaration);
        for (Value user : users) {
            if (user instanceof Global global && global.isAlias()) {
                Llvm.LLVMAliasSetAliasee(user.handle, handle);
            }
        }
        try (Scratch scratch = new Scratch()) {
            long length = scratch.words(1);
            byte[] name = Scratch.bytesAt(Llvm.LLVMGetValueName2(handle, length), Scratch.wordAt(length, 0));
            Llvm.LLVMSetValueName2(handle, 0, 0);
            Llvm.LLVMSetValueName2(declaration, scratch.copy(name), name.length);
        }
        setLinkage(Linkage.PRIVATE);
        setComdat(NO_COMDAT);
    }

    private long declareAlike() {
        long module = Llvm.LLVMGetGlobalParent(handle);
        long type = Llvm.LLVMGlobalGetValueType(handle);
        try (Scratch scratch = new Scratch()) {
            if ((int) Llvm.LLVMGetTypeKind(type) == Enumerators.get().functionType) {
                long function = Llvm.LLVMAddFunction(module, scratch.string(""), type);
                if (isFunction()) {
                    Llvm.LLVMSetFunctionCallConv(function, Llvm.LLVMGetFunctionCallConv(handle));
                    attributes().copyTo(function);
                }
                return function;
            }
            long space = Llvm.LLVMGetPointerAddressSpace(Llvm.LLVMTypeOf(handle));
            long variable = Llvm.LLVMAddGlobalInAddressSpace(module, type, scratch.string(""), space);
            Llvm.LLVMSetThreadLocal(variable, isThreadLocal() ? 1 : 0);
            if (isObject()) {
                Llvm.LLVMSetAlignment(variable, Llvm.LLVMGetAlignment(handle));
            }
            return variable;
        }
    }
}

package dev.tenon.host.llvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.stubs.llvm.Llvm;

/** A function's attributes: flags such as {@code noinline}, and strings such as {@code "target-cpu"}. */
public final class Attributes {
    /** Index 0 is the result's, and the parameters' follow. */
    private static final int FUNCTION_INDEX = -1;

    private final long function;

    Attributes(long function) {
        this.function = function;
    }

    public boolean hasFlag(String name) {
        return Llvm.LLVMGetEnumAttributeAtIndex(function, FUNCTION_INDEX, kindOf(name)) != 0;
    }

    public void addFlag(String name) {
        Llvm.LLVMAddAttributeAtIndex(
                function, FUNCTION_INDEX, Llvm.LLVMCreateEnumAttribute(context(), kindOf(name), 0));
    }

    /** Empty if there is no such string. */
    public String get(String key) {
        try (Scratch scratch = new Scratch()) {
            long found =
                    Llvm.LLVMGetStringAttributeAtIndex(function, FUNCTION_INDEX, scratch.string(key), key.length());
            long length = scratch.words(1);
            return found == 0
                    ? ""
                    : Scratch.textAt(Llvm.LLVMGetStringAttributeValue(found, length), Scratch.wordAt(length, 0));
        }
    }

    /** An empty value removes the string. */
    public void set(String key, String value) {
        try (Scratch scratch = new Scratch()) {
            long name = scratch.string(key);
            Llvm.LLVMRemoveStringAttributeAtIndex(function, FUNCTION_INDEX, name, key.length());
            if (!value.isEmpty()) {
                byte[] bytes = value.getBytes(UTF_8);
                long attribute = Llvm.LLVMCreateStringAttribute(
                        context(), name, key.length(), scratch.copy(bytes), bytes.length);
                Llvm.LLVMAddAttributeAtIndex(function, FUNCTION_INDEX, attribute);
            }
        }
    }

    void copyTo(long other) {
        try (Scratch scratch = new Scratch()) {
            for (int index = FUNCTION_INDEX; index <= (int) Llvm.LLVMCountParams(function); index++) {
                int count = (int) Llvm.LLVMGetAttributeCountAtIndex(function, index);
                long attributes = scratch.words(count);
                Llvm.LLVMGetAttributesAtIndex(function, index, attributes);
                for (int i = 0; i < count; i++) {
                    Llvm.LLVMAddAttributeAtIndex(other, index, Scratch.wordAt(attributes, i));
                }
            }
        }
    }

    private long context() {
        return Llvm.LLVMGetModuleContext(Llvm.LLVMGetGlobalParent(function));
    }

    private static long kindOf(String name) {
        try (Scratch scratch = new Scratch()) {
            return Llvm.LLVMGetEnumAttributeKindForName(scratch.string(name), name.length());
        }
    }
}

package dev.tenon.host.llvm;

import dev.tenon.stubs.llvm.Llvm;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A constant, an instruction or an operand. Two are equal if LLVM has one object for them. */
public sealed class Value permits Global {
    // LLVMValueKind
    static final int FUNCTION = 5;
    static final int ALIAS = 6;
    static final int VARIABLE = 8;
    private static final int BLOCK_ADDRESS = 9;
    private static final int CONSTANT_EXPRESSION = 10;
    private static final int ZERO_AGGREGATE = 15;
    private static final int INLINE_ASSEMBLY = 23;

    // LLVMOpcode
    private static final int INVOKE = 5;
    private static final int LOAD = 27;
    private static final int STORE = 28;
    private static final int GET_ELEMENT_POINTER = 29;
    private static final int PHI = 44;
    private static final int CALL = 45;
    private static final int SELECT = 46;
    private static final int COMPARE_AND_EXCHANGE = 56;
    private static final int READ_MODIFY_WRITE = 57;
    private static final int CALL_AND_BRANCH = 67;

    // LLVMTypeKind
    private static final int INTEGER_TYPE = 8;
    private static final int VECTOR_TYPE = 13;
    private static final int SCALABLE_VECTOR_TYPE = 17;

    final long handle;

    Value(long handle) {
        this.handle = handle;
    }

    static Value of(long handle) {
        int kind = (int) Llvm.LLVMGetValueKind(handle);
        return kind >= FUNCTION && kind <= VARIABLE ? new Global(handle) : new Value(handle);
    }

    final int kind() {
        return (int) Llvm.LLVMGetValueKind(handle);
    }

    private int opcode() {
        return (int) Llvm.LLVMGetInstructionOpcode(handle);
    }

    /** Whether this is a constant; a global counts, as its address. */
    public final boolean isConstant() {
        return Scratch.isTrue(Llvm.LLVMIsConstant(handle));
    }

    public final boolean isZeroAggregate() {
        return kind() == ZERO_AGGREGATE;
    }

    public final boolean isBlockAddress() {
        return kind() == BLOCK_ADDRESS;
    }

    public final boolean isInlineAssembly() {
        return kind() == INLINE_ASSEMBLY;
    }

    public final boolean isLoad() {
        return opcode() == LOAD;
    }

    /** Whether this only picks one of its operands, or computes an address from them. */
    public final boolean passesOperandOn() {
        int opcode = opcode();
        return opcode == GET_ELEMENT_POINTER || opcode == PHI || opcode == SELECT || kind() == CONSTANT_EXPRESSION;
    }

    public final boolean isAtomicAccess() {
        return switch (opcode()) {
            case LOAD, STORE -> (int) Llvm.LLVMGetOrdering(handle) != 0;
            case COMPARE_AND_EXCHANGE, READ_MODIFY_WRITE -> true;
            default -> false;
        };
    }

    /** What this calls, or null if it is no call. */
    public final @Nullable Value callee() {
        return switch (opcode()) {
            case CALL, INVOKE, CALL_AND_BRANCH -> operand(operandCount() - 1);
            default -> null;
        };
    }

    /** Whether the type is or holds a vector or an integer of more than 64 bits. */
    public final boolean hasWideType() {
        return isWide(Llvm.LLVMTypeOf(handle));
    }

    static boolean isWide(long type) {
        return switch ((int) Llvm.LLVMGetTypeKind(type)) {
            case VECTOR_TYPE, SCALABLE_VECTOR_TYPE -> true;
            case INTEGER_TYPE -> (int) Llvm.LLVMGetIntTypeWidth(type) > Long.SIZE;
            default -> hasWidePart(type);
        };
    }

    private static boolean hasWidePart(long type) {
        int count = (int) Llvm.LLVMGetNumContainedTypes(type);
        try (Scratch scratch = new Scratch()) {
            long parts = scratch.words(count);
            Llvm.LLVMGetSubtypes(type, parts);
            for (int i = 0; i < count; i++) {
                if (isWide(Scratch.wordAt(parts, i))) {
                    return true;
                }
            }
            return false;
        }
    }

    /** The value of an integer constant. */
    public final long integer() {
        return Llvm.LLVMConstIntGetZExtValue(handle);
    }

    private int operandCount() {
        return (int) Llvm.LLVMGetNumOperands(handle);
    }

    public final Value operand(int index) {
        return of(Llvm.LLVMGetOperand(handle, index));
    }

    /** For an instruction or a constant. A variable's operand is its initializer; a function's, its personality. */
    public final List<Value> operands() {
        List<Value> operands = new ArrayList<>();
        for (int i = 0, count = operandCount(); i < count; i++) {
            operands.add(operand(i));
        }
        return operands;
    }

    /** The user of each use. */
    public final List<Value> users() {
        List<Value> users = new ArrayList<>();
        for (long use = Llvm.LLVMGetFirstUse(handle); use != 0; use = Llvm.LLVMGetNextUse(use)) {
            users.add(of(Llvm.LLVMGetUser(use)));
        }
        return users;
    }

    /** Deletes a Boolean instruction, as if it always gave true. */
    public final void foldToTrue() {
        Llvm.LLVMReplaceAllUsesWith(handle, Llvm.LLVMConstAllOnes(Llvm.LLVMTypeOf(handle)));
        Llvm.LLVMInstructionEraseFromParent(handle);
    }

    /** The value as a .ll file spells it. */
    public final String text() {
        return Scratch.takeMessage(Llvm.LLVMPrintValueToString(handle));
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof Value value && value.handle == handle;
    }

    @Override
    public final int hashCode() {
        return Long.hashCode(handle);
    }
}

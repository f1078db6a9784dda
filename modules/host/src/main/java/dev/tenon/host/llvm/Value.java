package dev.tenon.host.llvm;

import dev.tenon.stubs.llvm.Llvm;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A constant, an instruction or an operand. Two are equal if LLVM has one object for them. */
public sealed class Value permits Global {
    final long handle;

    Value(long handle) {
        this.handle = handle;
    }

    static Value of(long handle) {
        int kind = (int) Llvm.LLVMGetValueKind(handle);
        Enumerators codes = Enumerators.get();
        boolean isGlobal = kind == codes.function
                || kind == codes.variable
                || kind == codes.alias
                || kind == codes.indirectFunction;
        return isGlobal ? new Global(handle) : new Value(handle);
    }

    final int kind() {
        return (int) Llvm.LLVMGetValueKind(handle);
    }

    final int opcode() {
        return (int) Llvm.LLVMGetInstructionOpcode(handle);
    }

    /** Whether this is a constant; a global counts, as its address. */
    public final boolean isConstant() {
        return Scratch.isTrue(Llvm.LLVMIsConstant(handle));
    }

    public final boolean isZeroAggregate() {
        return kind() == Enumerators.get().zeroAggregate;
    }

    public final boolean isBlockAddress() {
        return kind() == Enumerators.get().blockAddress;
    }

    public final boolean isInlineAssembly() {
        return kind() == Enumerators.get().inlineAssembly;
    }

    public final boolean isLoad() {
        return opcode() == Enumerators.get().load;
    }

    /** Whether this only picks one of its operands, or computes an address from them. */
    public final boolean passesOperandOn() {
        int opcode = opcode();
        Enumerators codes = Enumerators.get();
        return opcode == codes.getElementPointer
                || opcode == codes.phi
                || opcode == codes.select
                || kind() == codes.constantExpression;
    }

    public final boolean isAtomicAccess() {
        int opcode = opcode();
        Enumerators codes = Enumerators.get();
        if (opcode == codes.load || opcode == codes.store) {
            return (int) Llvm.LLVMGetOrdering(handle) != codes.notAtomic;
        }
        return opcode == codes.compareAndExchange || opcode == codes.readModifyWrite;
    }

    /** What this calls, or null if it is no call. */
    public final @Nullable Value callee() {
        int opcode = opcode();
        Enumerators codes = Enumerators.get();
        boolean calls = opcode == codes.call || opcode == codes.invoke || opcode == codes.callAndBranch;
        return calls ? operand(operandCount() - 1) : null;
    }

    /** Whether the type is or holds a vector or an integer of more than 64 bits. */
    public final boolean hasWideType() {
        return isWide(Llvm.LLVMTypeOf(handle));
    }

    static boolean isWide(long type) {
        int kind = (int) Llvm.LLVMGetTypeKind(type);
        Enumerators codes = Enumerators.get();
        if (kind == codes.integerType) {
            return (int) Llvm.LLVMGetIntTypeWidth(type) > Long.SIZE;
        }
        return kind == codes.vectorType || kind == codes.scalableVectorType || hasWidePart(type);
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

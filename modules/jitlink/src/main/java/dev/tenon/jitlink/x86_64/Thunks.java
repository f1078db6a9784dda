package dev.tenon.jitlink.x86_64;

import static dev.tenon.jitlink.x86_64.Registers.RAX;
import static dev.tenon.jitlink.x86_64.Registers.RDI;
import static dev.tenon.jitlink.x86_64.Registers.RSI;
import static dev.tenon.jitlink.x86_64.Registers.RSP;

import java.nio.ByteBuffer;

/**
 * Code that does the work of one instruction with 64-bit addresses. A thunk borrows registers by pushing them below
 * the red zone, and adds nothing that changes a flag. Those that go on with the next instruction are returned without
 * the jump back.
 */
final class Thunks {
    private static final int RED_ZONE = 128;
    private static final int WORD = Long.BYTES;

    private Thunks() {}

    /** {@code mov address, register}: the destination can hold the address first. */
    static Assembler load(long address, int register) {
        return new Assembler().movabs(address, register).load(MemoryOperand.at(register, 0), register);
    }

    /** The instruction itself, reaching its operand through a borrowed register. */
    static Assembler rebased(Instruction instruction, ByteBuffer code, MemoryOperand operand) {
        int scratch = Registers.scratchFor(instruction);
        Assembler thunk = new Assembler().moveStackPointer(-RED_ZONE).push(scratch);
        return computeAddress(thunk, operand, scratch, RED_ZONE + WORD)
                .bytes(RebasedInstruction.encode(instruction, code, scratch))
                .pop(scratch)
                .moveStackPointer(RED_ZONE);
    }

    /** {@code op $value, register}, given the opcode of {@code op reg, r/m}. */
    static Assembler operateOnRegister(int opcode, long value, int register) {
        int scratch = register == RSI ? RDI : RSI;
        return new Assembler()
                .moveStackPointer(-RED_ZONE)
                .push(scratch)
                .movabs(value, scratch)
                .operation(opcode, scratch, register)
                .pop(scratch)
                .moveStackPointer(RED_ZONE);
    }

    /** {@code op $value, operand}, given the opcode of {@code op reg, r/m}. */
    static Assembler operateOnMemory(int opcode, long value, MemoryOperand operand, boolean locked) {
        Assembler thunk = new Assembler().moveStackPointer(-RED_ZONE).push(RSI).push(RDI);
        computeAddress(thunk, operand, RSI, RED_ZONE + 2 * WORD).movabs(value, RDI);
        if (locked) {
            thunk.lock();
        }
        return thunk.operation(opcode, RDI, MemoryOperand.at(RSI, 0))
                .pop(RDI)
                .pop(RSI)
                .moveStackPointer(RED_ZONE);
    }

    /** {@code push $value}. */
    static Assembler pushConstant(long value) {
        Assembler thunk = new Assembler().moveStackPointer(-RED_ZONE).push(RSI).movabs(value, RSI);
        return storeBelowStack(thunk).moveStackPointer(RED_ZONE - WORD);
    }

    /** {@code push operand}. */
    static Assembler push(MemoryOperand operand) {
        Assembler thunk = new Assembler().moveStackPointer(-RED_ZONE).push(RSI);
        fetch(thunk, operand, RED_ZONE + WORD);
        return storeBelowStack(thunk).moveStackPointer(RED_ZONE - WORD);
    }

    /** {@code pop operand}, whose address counts from the stack pointer after the pop. */
    static Assembler pop(MemoryOperand operand) {
        int depth = RED_ZONE + 2 * WORD;
        Assembler thunk = new Assembler().moveStackPointer(-RED_ZONE).push(RSI).push(RDI);
        return computeAddress(thunk, operand, RSI, depth + WORD)
                .load(MemoryOperand.at(RSP, depth), RDI)
                .store(RDI, MemoryOperand.at(RSI, 0))
                .pop(RDI)
                .pop(RSI)
                .moveStackPointer(RED_ZONE + WORD);
    }

    /** The rest of {@code call *operand} once the return address is pushed. What lies below that is the callee's. */
    static Assembler call(MemoryOperand operand) {
        Assembler thunk = new Assembler().moveStackPointer(-RED_ZONE).push(RSI);
        fetch(thunk, operand, WORD + RED_ZONE + WORD);
        return storeBelowStack(thunk).moveStackPointer(RED_ZONE).jumpThroughStack(-WORD);
    }

    /**
     * {@code jmp *operand}. The red zone may be in use, so the target waits below it, where a signal would overwrite it
     * as soon as rsp is restored. Only ret restores rsp and jumps in one step.
     */
    static Assembler jump(MemoryOperand operand) {
        Assembler thunk = new Assembler().moveStackPointer(-RED_ZONE - WORD).push(RSI);
        return fetch(thunk, operand, RED_ZONE + 2 * WORD)
                .store(RSI, MemoryOperand.at(RSP, WORD))
                .pop(RSI)
                .returnAndRelease(RED_ZONE);
    }

    /** Puts rsi where a push at the thunk's entry would have, and restores it. */
    private static Assembler storeBelowStack(Assembler thunk) {
        return thunk.store(RSI, MemoryOperand.at(RSP, RED_ZONE)).pop(RSI);
    }

    private static Assembler fetch(Assembler thunk, MemoryOperand operand, int depth) {
        return computeAddress(thunk, operand, RSI, depth).load(MemoryOperand.at(RSI, 0), RSI);
    }

    /**
     * The operand's registers are read before any is written, so the scratch register may be one of them.
     *
     * @param depth how far rsp now is below the value the operand assumes
     */
    private static Assembler computeAddress(Assembler thunk, MemoryOperand operand, int scratch, int depth) {
        long displacement = operand.displacement() + (operand.base() == RSP ? depth : 0);
        if (operand.isConstant()) {
            return thunk.movabs(displacement, scratch);
        }
        if (displacement == (int) displacement) {
            return thunk.lea(operand.withDisplacement(displacement), scratch);
        }
        return thunk.lea(operand.withDisplacement(0), scratch)
                .push(RAX)
                .movabs(displacement, RAX)
                .lea(new MemoryOperand(scratch, RAX, 0, 0), scratch)
                .pop(RAX);
    }
}

package dev.tenon.jitlink.x86_64;

import static dev.tenon.jitlink.x86_64.Instruction.ABSENT;
import static dev.tenon.jitlink.x86_64.Instruction.REX_B;
import static dev.tenon.jitlink.x86_64.Instruction.REX_R;
import static dev.tenon.jitlink.x86_64.Instruction.REX_W;
import static dev.tenon.jitlink.x86_64.Instruction.REX_X;
import static dev.tenon.jitlink.x86_64.Registers.RSP;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Encodes a short run of instructions before its address is known. At most one of them may be PC-relative. Operands
 * are 64 bits wide and come in AT&amp;T order, source first.
 */
final class Assembler {
    static final int MOV_STORE = 0x89;
    static final int MOV_LOAD = 0x8B;
    static final int LEA = 0x8D;

    private static final int CAPACITY = 128;

    private final ByteBuffer code = ByteBuffer.allocate(CAPACITY).order(ByteOrder.LITTLE_ENDIAN);
    private int relativeFieldAt = ABSENT;
    private long relativeTarget;

    int size() {
        return code.position();
    }

    /** Copies the code to {@code offset} in {@code destination}, a place that runs at {@code address}. */
    void writeTo(ByteBuffer destination, int offset, long address) {
        if (relativeFieldAt != ABSENT) {
            long next = address + relativeFieldAt + Integer.BYTES;
            code.putInt(relativeFieldAt, Math.toIntExact(relativeTarget - next));
        }
        destination.put(offset, code, 0, size());
    }

    Assembler bytes(byte[] encoded) {
        code.put(encoded);
        return this;
    }

    Assembler nops(int count) {
        for (int i = 0; i < count; i++) {
            emit(0x90);
        }
        return this;
    }

    Assembler lock() {
        return emit(0xF0);
    }

    Assembler push(int lowRegister) {
        return emit(0x50 | lowRegister);
    }

    Assembler pop(int lowRegister) {
        return emit(0x58 | lowRegister);
    }

    Assembler movabs(long value, int register) {
        rexW(ABSENT, ABSENT, register).emit(0xB8 | (register & 7));
        code.putLong(value);
        return this;
    }

    Assembler lea(MemoryOperand source, int register) {
        return operation(LEA, register, source);
    }

    Assembler load(MemoryOperand source, int register) {
        return operation(MOV_LOAD, register, source);
    }

    Assembler store(int register, MemoryOperand destination) {
        return operation(MOV_STORE, register, destination);
    }

    /** {@code mov slot(%rip), register}. */
    Assembler loadSlot(long slot, int register) {
        return rexW(register, ABSENT, ABSENT)
                .emit(MOV_LOAD)
                .triple(0, register, 5)
                .relative(slot);
    }

    /** Unlike add and sub, this leaves the flags alone. */
    Assembler moveStackPointer(int distance) {
        return lea(MemoryOperand.at(RSP, distance), RSP);
    }

    Assembler operation(int opcode, int reg, int rm) {
        return rexW(reg, ABSENT, rm).emit(opcode).triple(3, reg, rm);
    }

    Assembler operation(int opcode, int reg, MemoryOperand memory) {
        return rexW(reg, memory.index(), memory.base()).emit(opcode).memory(reg, memory);
    }

    Assembler call(long target) {
        return emit(0xE8).relative(target);
    }

    Assembler jump(long target) {
        return emit(0xE9).relative(target);
    }

    /** {@code jmp *slot(%rip)}. */
    Assembler jumpThroughSlot(long slot) {
        return emit(0xFF).triple(0, 4, 5).relative(slot);
    }

    /** {@code jmp *offset(%rsp)}. */
    Assembler jumpThroughStack(int offset) {
        return emit(0xFF).memory(4, MemoryOperand.at(RSP, offset));
    }

    /** {@code ret $bytes}. */
    Assembler returnAndRelease(int bytes) {
        emit(0xC2);
        code.putShort((short) bytes);
        return this;
    }

    /** Always with a SIB byte and a displacement, which spares rsp, rbp, r12 and r13 their special cases. */
    private Assembler memory(int reg, MemoryOperand memory) {
        int displacement = Math.toIntExact(memory.displacement());
        int index = memory.index() == ABSENT ? RSP : memory.index();
        if (memory.base() == ABSENT) {
            triple(0, reg, 4).triple(memory.shift(), index, 5);
            code.putInt(displacement);
        } else if (displacement == (byte) displacement) {
            triple(1, reg, 4).triple(memory.shift(), index, memory.base()).emit(displacement);
        } else {
            triple(2, reg, 4).triple(memory.shift(), index, memory.base());
            code.putInt(displacement);
        }
        return this;
    }

    private Assembler rexW(int reg, int index, int base) {
        int bits = REX_W | upperBits(reg, REX_R) | upperBits(index, REX_X) | upperBits(base, REX_B);
        return bits < 16 ? emit(0x40 | bits) : emit(Instruction.REX2).emit(bits);
    }

    private static int upperBits(int register, int rexBit) {
        return register == ABSENT ? 0 : (register >> 3 & 1) * rexBit | ((register >> 4) * rexBit) << Instruction.SECOND;
    }

    /** A ModRM or SIB byte. */
    private Assembler triple(int top, int middle, int bottom) {
        return emit((top << 6) | ((middle & 7) << 3) | (bottom & 7));
    }

    private Assembler relative(long target) {
        relativeFieldAt = size();
        relativeTarget = target;
        code.putInt(0);
        return this;
    }

    private Assembler emit(int value) {
        code.put((byte) value);
        return this;
    }
}

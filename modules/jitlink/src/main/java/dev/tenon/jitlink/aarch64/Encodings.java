package dev.tenon.jitlink.aarch64;

import java.nio.ByteBuffer;

/** The instructions of stubs and thunks. Registers are 64 bits wide, and distances are in bytes. */
final class Encodings {
    /** x16 and x17, which any call may change on its way. */
    static final int IP0 = 16;

    static final int IP1 = 17;
    static final int LINK = 30;
    /** The stack pointer as a base, and zero elsewhere. */
    static final int SP = 31;

    static final int NOP = 0xd503201f;
    static final int RET = 0xd65f03c0;
    static final int TRAP = 0xd4200000;

    private Encodings() {}

    static int b(long distance) {
        return 0x14000000 | ((int) (distance >> 2) & 0x3ffffff);
    }

    static int bl(long distance) {
        return 0x80000000 | b(distance);
    }

    static int cbz(int register, int distance) {
        return 0xb4000000 | ((distance / Integer.BYTES) << 5) | register;
    }

    static int sub(int to, int from, int subtrahend) {
        return 0xcb000000 | subtrahend << 16 | from << 5 | to;
    }

    static int br(int register) {
        return 0xd61f0000 | register << 5;
    }

    static int blr(int register) {
        return 0xd63f0000 | register << 5;
    }

    static int mov(int to, int from) {
        return 0xaa0003e0 | from << 16 | to;
    }

    static int ldr(int to, int base, int offset) {
        return 0xf9400000 | ((offset / Long.BYTES) << 10) | (base << 5) | to;
    }

    static int str(int from, int base, int offset) {
        return 0xf9000000 | ((offset / Long.BYTES) << 10) | (base << 5) | from;
    }

    static int ldrIndexed(int to, int base, int index) {
        return 0xf8607800 | index << 16 | base << 5 | to; // ldr to, [base, index, lsl #3]
    }

    static int ldrLiteral(int to, int distance) {
        return 0x58000000 | ((distance / Integer.BYTES) << 5) | to;
    }

    static int push(int low, int high) {
        return 0xa9bf03e0 | high << 10 | low; // stp low, high, [sp, #-16]!
    }

    static int pop(int low, int high) {
        return 0xa8c103e0 | high << 10 | low; // ldp low, high, [sp], #16
    }

    /** Writes {@code movz} and {@code movk}. */
    static void putConstant(ByteBuffer code, int register, int value) {
        code.putInt(0xd2800000 | (value & 0xffff) << 5 | register).putInt(0xf2a00000 | value >>> 16 << 5 | register);
    }

    /** Writes {@code adrp} and {@code add}. {@code base} is the address of the buffer's first byte. */
    static void putAddress(ByteBuffer code, long base, int register, long target) {
        int at = code.position();
        code.putInt(0x90000000 | register).putInt(0x91000000 | ((int) target & 0xfff) << 10 | register << 5 | register);
        if (!Field.PAGE.put(code, at, target, base + at)) {
            throw new IllegalStateException("a stub's slot is out of its reach");
        }
    }
}

package dev.tenon.jitlink.aarch64;

import static dev.tenon.jitlink.aarch64.Encodings.IP0;
import static dev.tenon.jitlink.aarch64.Encodings.IP1;

import dev.tenon.jitlink.machine.IndirectStubs;
import java.nio.ByteBuffer;

/** The stubs of lazy and replaceable functions, which change x16 and x17. Binding one changes data, and never code. */
final class ArmIndirectStubs implements IndirectStubs {
    private static final int SIZE = 32;

    @Override
    public int lazySize() {
        return SIZE;
    }

    @Override
    public int unboundOffset() {
        return ArmPlt.JUMP_SIZE;
    }

    @Override
    public int tableSize() {
        return SIZE;
    }

    @Override
    public void putLazy(ByteBuffer code, long base, long slot, int entry, long common) {
        ArmPlt.putJumpThrough(code, base, slot);
        Encodings.putConstant(code, IP1, entry);
        code.putInt(Encodings.b(common - (base + code.position()))).putInt(Encodings.TRAP);
    }

    @Override
    public void putLazyCommon(ByteBuffer code, long base, long record) {
        Encodings.putAddress(code, base, IP0, record);
        code.putInt(Encodings.push(IP0, IP1)).putInt(Encodings.ldr(IP0, IP0, 0)).putInt(Encodings.br(IP0));
        code.putInt(Encodings.TRAP).putInt(Encodings.TRAP).putInt(Encodings.TRAP);
    }

    /** The second load's address depends on the first, which orders them. */
    @Override
    public void putThroughTable(ByteBuffer code, long pointer, int row) {
        code.putInt(Encodings.ldrLiteral(IP0, SIZE - Long.BYTES)).putInt(Encodings.ldr(IP0, IP0, 0));
        Encodings.putConstant(code, IP1, row);
        code.putInt(Encodings.ldrIndexed(IP0, IP0, IP1)).putInt(Encodings.br(IP0));
        code.putLong(pointer);
    }
}

package dev.tenon.jitlink.aarch64;

import static dev.tenon.jitlink.aarch64.Encodings.IP0;

import dev.tenon.jitlink.machine.Plt;
import dev.tenon.jitlink.memory.SyntheticSections;
import dev.tenon.jitlink.memory.SyntheticSections.Chunk;
import java.nio.ByteBuffer;

/** The small, fixed pieces of AArch64 code that a link adds. */
final class ArmPlt extends Plt {
    static final int JUMP_SIZE = 16;

    ArmPlt(SyntheticSections synthetic) {
        super(synthetic);
    }

    /** With the {@code add} after the {@code adrp}, no place in a page makes this a case of erratum 843419. */
    static void putJumpThrough(ByteBuffer code, long base, long slot) {
        Encodings.putAddress(code, base, IP0, slot);
        code.putInt(Encodings.ldr(IP0, IP0, 0)).putInt(Encodings.br(IP0));
    }

    @Override
    public long stubThrough(long slot) {
        Chunk stub = synthetic.code(JUMP_SIZE);
        putJumpThrough(stub.bytes(), stub.address(), slot);
        return stub.address();
    }

    @Override
    public long withFourthArgument(long target, long argument) {
        Chunk stub = synthetic.code(32);
        ByteBuffer code = stub.bytes();
        code.putInt(Encodings.ldrLiteral(3, 16)).putInt(Encodings.ldrLiteral(IP0, 20));
        code.putInt(Encodings.br(IP0)).putInt(Encodings.TRAP).putLong(argument).putLong(target);
        return stub.address();
    }

    @Override
    protected long newSecondWordLoader() {
        Chunk stub = synthetic.code(8);
        stub.bytes().putInt(Encodings.ldr(0, 0, Long.BYTES)).putInt(Encodings.RET);
        return stub.address();
    }
}

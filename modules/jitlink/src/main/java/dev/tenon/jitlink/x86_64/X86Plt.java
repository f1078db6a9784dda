package dev.tenon.jitlink.x86_64;

import dev.tenon.jitlink.machine.Plt;
import dev.tenon.jitlink.memory.SyntheticSections;
import dev.tenon.jitlink.memory.SyntheticSections.Chunk;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** The small, fixed pieces of x86-64 code that a link adds. */
public final class X86Plt extends Plt {
    private static final int JUMP_SIZE = 5;

    X86Plt(SyntheticSections synthetic) {
        super(synthetic);
    }

    private static ByteBuffer put(ByteBuffer code, String hex) {
        return code.put(HexFormat.of().parseHex(hex));
    }

    private static void putDistance(Chunk stub, long target) {
        ByteBuffer code = stub.bytes();
        code.putInt(Math.toIntExact(target - (stub.address() + code.position() + Integer.BYTES)));
    }

    @Override
    public long stubThrough(long slot) {
        Chunk stub = synthetic.code(6);
        put(stub.bytes(), "ff25"); // jmp *slot(%rip)
        putDistance(stub, slot);
        return stub.address();
    }

    @Override
    public long withFourthArgument(long target, long argument) {
        Chunk stub = synthetic.code(16);
        put(put(stub.bytes(), "48b9").putLong(argument), "ff25"); // movabs $argument,%rcx; jmp *slot(%rip)
        putDistance(stub, synthetic.got().entryFor(target));
        return stub.address();
    }

    @Override
    protected long newSecondWordLoader() {
        Chunk stub = synthetic.code(5);
        put(stub.bytes(), "488b4008c3"); // mov 8(%rax),%rax; ret
        return stub.address();
    }

    /**
     * Replaces {@code mov} or {@code add x@gottpoff(%rip),%reg}, the two forms that the psABI allows, by a thunk that
     * gets the offset from a TLS descriptor. Returns false, and changes nothing, for any other instruction.
     *
     * @param field the position in {@code code} of the instruction's displacement, three bytes or more into it
     * @param address where that displacement runs
     */
    public static boolean offsetFromDescriptor(
            SyntheticSections synthetic, ByteBuffer code, int field, long address, long descriptor) {
        int rex = code.get(field - 3) & 0xff;
        int opcode = code.get(field - 2) & 0xff;
        int modRm = code.get(field - 1) & 0xff;
        int register = (rex & 4) << 1 | (modRm >> 3 & 7);
        if ((rex & 0xfb) != 0x48 || (opcode != 0x8b && opcode != 0x03) || (modRm & 0xc7) != 5 || register == 4) {
            return false;
        }
        Chunk thunk = synthetic.code(40);
        ByteBuffer out = thunk.bytes();
        put(out, "488d6424809c50488d05"); // lea -128(%rsp),%rsp; pushf; push %rax; lea descriptor(%rip),%rax
        putDistance(thunk, descriptor);
        put(out, "ff10"); // call *(%rax)
        out.put((byte) (0x48 | register >> 3)).put((byte) (opcode - 2)); // mov or add %rax,
        if (register == 0) {
            put(out, "0424"); // (%rsp)
        } else {
            out.put((byte) (0xc0 | (register & 7))); // %reg
        }
        put(out, "589d488da42480000000e9"); // pop %rax; popf; lea 128(%rsp),%rsp; jmp
        putDistance(thunk, address + Integer.BYTES);

        code.put(field - 3, (byte) 0xe9);
        code.putInt(field - 2, Math.toIntExact(thunk.address() - (address - 3 + JUMP_SIZE)));
        code.putShort(field + 2, (short) 0xcccc);
        return true;
    }
}

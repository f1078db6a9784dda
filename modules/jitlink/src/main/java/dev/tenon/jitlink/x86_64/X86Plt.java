package dev.tenon.jitlink.x86_64;

import dev.tenon.jitlink.machine.Plt;
import dev.tenon.jitlink.memory.SyntheticSections;
import dev.tenon.jitlink.memory.SyntheticSections.Chunk;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** The small, fixed pieces of x86-64 code that a link adds. */
public final class X86Plt extends Plt {
    private static final int JUMP_SIZE = 5;
    private static final int ADD_STORE = 0x01;
    private static final int ADD_LOAD = 0x03;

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
        stub.bytes().putShort((short) 0x25ff); // jmp *slot(%rip)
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
     * Replaces a {@code mov} or {@code add} of {@code x@gottpoff(%rip)}, which the psABI allows, by a thunk that gets the
     * offset from a TLS descriptor. Returns false, and changes nothing, for any other instruction.
     *
     * @param start the position in {@code code} of the instruction
     * @param field that of its displacement
     * @param address where that displacement runs
     */
    public static boolean offsetFromDescriptor(
            SyntheticSections synthetic, ByteBuffer code, int start, int field, long address, long descriptor) {
        Instruction instruction = Decoder.decode(code, start);
        if (instruction == null || !instruction.displacement().is32BitsAt(field) || !takesOffset(instruction)) {
            return false;
        }
        Chunk thunk = synthetic.code(56);
        ByteBuffer out = thunk.bytes();
        put(out, "488da42478ffffff9c50488d05"); // lea -136(%rsp),%rsp; pushf; push %rax; lea descriptor(%rip),%rax
        putDistance(thunk, descriptor);
        put(out, "ff104889442410589d"); // call *(%rax); mov %rax,16(%rsp); pop %rax; popf
        out.put(RebasedInstruction.encode(instruction, code, Registers.RSP)).put((byte) 0x24); // itself, of (%rsp)
        put(out, "488da42488000000e9"); // lea 136(%rsp),%rsp; jmp
        putDistance(thunk, address + Integer.BYTES);

        long origin = address - (field - start);
        new Assembler()
                .jump(thunk.address())
                .nops(instruction.length() - JUMP_SIZE)
                .writeTo(code, start, origin);
        return true;
    }

    /** APX's {@code add} with three operands may have the memory operand on either side. */
    private static boolean takesOffset(Instruction instruction) {
        int opcode = instruction.opcode();
        boolean loads = switch (instruction.map()) {
            case PRIMARY, LEGACY_0F38, EVEX_4 ->
                opcode == Assembler.MOV_LOAD
                        || (opcode == ADD_LOAD && instruction.map() != OpcodeMap.LEGACY_0F38)
                        || (opcode == ADD_STORE && instruction.vvvv() != Instruction.ABSENT);
            default -> false;
        };
        return loads
                && instruction.isWide()
                && instruction.isRipRelative()
                && !Registers.namesStackPointer(instruction);
    }
}

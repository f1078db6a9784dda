package dev.tenon.jitlink.x86_64;

import static dev.tenon.jitlink.x86_64.Instruction.REX_B;
import static dev.tenon.jitlink.x86_64.Instruction.REX_X;

import java.nio.ByteBuffer;
import java.util.BitSet;

/** Encodes an instruction anew, with {@code (register)} in place of its memory operand. */
final class RebasedInstruction {
    /** Gathers, scatters and tile moves: their index is a vector or a stride. */
    private static final BitSet SEPARATE_INDEX_0F38 = Opcodes.of("4B 90-93 A0-A3 C6 C7");

    /** MPX, which also takes base and index apart. */
    private static final BitSet SEPARATE_INDEX_0F = Opcodes.of("1A 1B");

    private static final int INVERTED_X_AND_B = (REX_X | REX_B) << 5;
    private static final int BOTH_X_AND_B = (REX_X | REX_B) << Instruction.SECOND | REX_X | REX_B;
    private static final int EVEX_SECOND_B = 8;
    private static final int EVEX_INVERTED_SECOND_X = 4;

    private RebasedInstruction() {}

    /** Whether the sum of the memory operand's parts is all that matters to the instruction. */
    static boolean isPossible(Instruction instruction) {
        return switch (instruction.map()) {
            case LEGACY_0F -> !SEPARATE_INDEX_0F.get(instruction.opcode());
            case VECTOR_0F38 -> !SEPARATE_INDEX_0F38.get(instruction.opcode());
            default -> true;
        };
    }

    /** The register is one of {@link Registers#scratchFor}'s, which need no prefix, SIB byte or displacement. */
    static byte[] encode(Instruction instruction, ByteBuffer code, int register) {
        int modRmAt = instruction.opcodeAt() + 1 - instruction.start();
        Instruction.Field immediate = instruction.immediate();
        byte[] bytes = new byte[modRmAt + 1 + immediate.size()];
        code.get(instruction.start(), bytes, 0, modRmAt);
        bytes[modRmAt] = (byte) ((instruction.extension() << 3) | register);
        code.get(immediate.offset(), bytes, modRmAt + 1, immediate.size());

        int prefixAt = instruction.encodingAt() - instruction.start();
        switch (instruction.encoding()) {
            case REX -> bytes[prefixAt] = (byte) (bytes[prefixAt] & ~(REX_X | REX_B));
            case REX2 -> bytes[prefixAt + 1] = (byte) (bytes[prefixAt + 1] & ~BOTH_X_AND_B);
            case VEX3, XOP -> bytes[prefixAt + 1] = (byte) (bytes[prefixAt + 1] | INVERTED_X_AND_B);
            case EVEX -> {
                bytes[prefixAt + 1] = (byte) ((bytes[prefixAt + 1] | INVERTED_X_AND_B) & ~EVEX_SECOND_B);
                bytes[prefixAt + 2] = (byte) (bytes[prefixAt + 2] | EVEX_INVERTED_SECOND_X);
            }
            case PLAIN, VEX2 -> {}
        }
        return bytes;
    }
}

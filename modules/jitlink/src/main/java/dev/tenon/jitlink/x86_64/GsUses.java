package dev.tenon.jitlink.x86_64;

import java.nio.ByteBuffer;
import java.util.BitSet;

/** Finds the instructions that reach memory through gs. Their prefix is a common byte, so only decoding can tell. */
public final class GsUses {
    public static final int GS = 0x65;

    private GsUses() {}

    /** A quick test of a byte that is {@link #GS}, which passes few of those that are parts of other instructions. */
    public static boolean mayBeOne(ByteBuffer code, int at, int end) {
        int next = at + 1;
        while (next < end && next < at + 4 && Prefix.of(code.get(next) & 0xff) != null) {
            next++;
        }
        boolean hasRex = next < end && (code.get(next) & 0xf0) == 0x40;
        next += hasRex ? 1 : 0;
        if (next > end - 2) {
            return false;
        }
        int opcode = code.get(next) & 0xff;
        int following = code.get(next + 1) & 0xff;
        boolean isMemory = following < 0xc0 && (following & 0xc7) != 5;
        return switch (opcode) {
            case 0x0f, 0xa0, 0xa1, 0xa2, 0xa3, 0xc4, 0xc5 -> true;
            case 0x63, 0x69, 0x6b, 0xc6, 0xc7, 0xf6, 0xf7, 0xfe, 0xff -> isMemory;
            // Without REX, the arithmetic on bytes and a zero are what a small distance goes on with.
            default ->
                isMemory
                        && (opcode < 0x40
                                ? (opcode & 4) == 0
                                        && (hasRex || ((opcode & 7) != 0 && following != 0) || opcode > 0x37)
                                : opcode >= 0x80 && opcode <= 0x8b);
        };
    }

    /**
     * The position of the prefix of each one in a function. It stops where no branch leads on, since data may follow.
     *
     * @param code the function, from index 0 to the limit
     */
    public static BitSet in(ByteBuffer code) {
        BitSet uses = new BitSet();
        long reached = 0;
        for (int at = 0; at <= reached && at < code.limit(); ) {
            Instruction instruction = Decoder.decode(code, at);
            if (instruction == null) {
                break;
            }
            mark(code, instruction, uses);
            at = instruction.end();
            reached = Math.max(reached, furthestAfter(code, instruction));
        }
        return uses;
    }

    private static void mark(ByteBuffer code, Instruction instruction, BitSet uses) {
        boolean reachesMemory = instruction.hasMemoryOperand() || instruction.operands() == Operands.MEMORY_OFFSET;
        for (int at = instruction.start(); reachesMemory && at < instruction.encodingAt(); at++) {
            uses.set(at, code.get(at) == GS);
        }
    }

    /** A branch that has yet to be relocated seems to lead to the next instruction. */
    private static long furthestAfter(ByteBuffer code, Instruction instruction) {
        int distance = instruction.isRelativeBranch() ? instruction.immediate().readSigned(code) : 0;
        if (instruction.isPrimary(0xff, 4)) {
            return instruction.isRipRelative() ? 0 : code.limit(); // It may be a switch.
        } else if (instruction.isPrimary(0xc3) || instruction.isPrimary(0xc2)) {
            return 0;
        } else if (instruction.isPrimary(0xe9) || instruction.isPrimary(0xeb)) {
            return distance == 0 && instruction.isPrimary(0xe9) ? 0 : inside(code, instruction.end() + (long) distance);
        }
        long target = instruction.isPrimary(0xe8) ? 0 : inside(code, instruction.end() + (long) distance);
        return Math.max(instruction.end(), target);
    }

    private static long inside(ByteBuffer code, long position) {
        return position < code.limit() ? position : 0;
    }
}

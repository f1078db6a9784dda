package dev.tenon.jitlink.x86_64;

import java.util.BitSet;

/** The general registers by number, and which of them an instruction uses. */
final class Registers {
    static final int RAX = 0;
    static final int RBX = 3;
    static final int RSP = 4;
    static final int RSI = 6;
    static final int RDI = 7;

    // Opcodes with a memory operand whose ModRM.reg is a general register, not a vector register or a "/digit".
    private static final BitSet GENERAL_PRIMARY = Opcodes.of("00-3B 63 69 6B 84-8B 8D");
    private static final BitSet GENERAL_0F = Opcodes.of("02 03 40-4F 78 79 A3-A5 AB-AD AF-B9 BB-C1 C3 FF");
    private static final BitSet GENERAL_0F38 = Opcodes.of("80-82 E0-FF");
    private static final BitSet GENERAL_EVEX_4 = Opcodes.of("00-6B 84-8B A5-AF F0-F5 F8-FC");
    private static final int RORX = 0xF0;
    private static final BitSet SCALAR_TO_INTEGER = Opcodes.of("2C 2D 78 79");

    // Those of them where it is a byte register.
    private static final BitSet BYTE_PRIMARY =
            Opcodes.of("00 02 08 0A 10 12 18 1A 20 22 28 2A 30 32 38 3A 84 86 88 8A");
    private static final BitSet BYTE_0F = Opcodes.of("B0 C0");

    private Registers() {}

    /**
     * A register that can stand in for the memory operand. No instruction with a ModRM memory operand uses rsi or rdi
     * implicitly, they have no high byte, and they need no REX prefix, which would turn ah into spl. Only a vector
     * or APX encoding can name both, and none of those uses rbx implicitly.
     */
    static int scratchFor(Instruction instruction) {
        if (!mayName(instruction, RSI)) {
            return RSI;
        }
        return mayName(instruction, RDI) ? RBX : RDI;
    }

    /** Whether rsp is an operand beside the memory operand. */
    static boolean namesStackPointer(Instruction instruction) {
        return (instruction.reg() == RSP && regIsGeneral(instruction) && !regIsHighByte(instruction))
                || (instruction.vvvv() == RSP && vvvvIsGeneral(instruction));
    }

    private static boolean mayName(Instruction instruction, int register) {
        return instruction.reg() == register || instruction.vvvv() == register;
    }

    private static boolean regIsGeneral(Instruction instruction) {
        int opcode = instruction.opcode();
        boolean convertsToInteger = SCALAR_TO_INTEGER.get(opcode) && instruction.has(Prefix.REPEAT);
        return switch (instruction.map()) {
            case PRIMARY -> GENERAL_PRIMARY.get(opcode);
            case LEGACY_0F -> GENERAL_0F.get(opcode) || convertsToInteger;
            case VECTOR_0F, EVEX_5 -> convertsToInteger;
            case LEGACY_0F38 -> GENERAL_0F38.get(opcode) || (opcode | 1) == Assembler.MOV_LOAD;
            case VECTOR_0F38 -> GENERAL_0F38.get(opcode);
            case EVEX_4 -> GENERAL_EVEX_4.get(opcode);
            case VECTOR_0F3A -> opcode == RORX;
            case XOP_A -> true;
            case LEGACY_0F3A, EVEX_6, XOP_8, XOP_9 -> false;
        };
    }

    private static boolean regIsHighByte(Instruction instruction) {
        return instruction.encoding() == Instruction.Encoding.PLAIN
                && switch (instruction.map()) {
                    case PRIMARY -> BYTE_PRIMARY.get(instruction.opcode());
                    case LEGACY_0F -> BYTE_0F.get(instruction.opcode());
                    default -> false;
                };
    }

    private static boolean vvvvIsGeneral(Instruction instruction) {
        return switch (instruction.map()) {
            case VECTOR_0F38 -> GENERAL_0F38.get(instruction.opcode());
            case XOP_9 -> instruction.opcode() < 0x80;
            case XOP_A, EVEX_4 -> true;
            default -> false;
        };
    }
}

package dev.tenon.jitlink.x86_64;

import java.nio.ByteBuffer;
import java.util.Set;

/**
 * The shape of one instruction. Offsets count from the start of the buffer it was decoded from.
 *
 * @param prefixes the legacy prefixes, including the one that a VEX, EVEX or XOP prefix implies
 * @param encodingAt the first byte after the legacy prefixes, where a REX, VEX, EVEX or XOP prefix starts
 * @param rex the bits W, R, X and B as a REX prefix has them, whichever prefix supplied them; above them,
 *     APX's second R, X and B as REX2 has them
 * @param vvvv the register that a VEX, EVEX or XOP prefix names, or {@link #ABSENT}
 * @param modRm the ModRM byte, or {@link #ABSENT}
 * @param sib the SIB byte, or {@link #ABSENT}
 * @param immediate the immediate or a branch's distance; it ends the instruction
 */
record Instruction(
        int start,
        Set<Prefix> prefixes,
        Encoding encoding,
        int encodingAt,
        int rex,
        int vvvv,
        OpcodeMap map,
        int opcode,
        int opcodeAt,
        Operands operands,
        int modRm,
        int sib,
        Field displacement,
        Field immediate) {
    static final int ABSENT = -1;
    static final int REX_W = 8;
    static final int REX_R = 4;
    static final int REX_X = 2;
    static final int REX_B = 1;

    /** How far REX2's second R, X and B lie above the first. */
    static final int SECOND = 4;

    static final int REX2 = 0xD5;

    enum Encoding {
        PLAIN,
        REX,
        REX2,
        VEX2,
        VEX3,
        EVEX,
        XOP
    }

    /** A number inside an instruction; its size is zero if the instruction has none. */
    record Field(int offset, int size) {
        boolean is32BitsAt(int position) {
            return offset == position && size == Integer.BYTES;
        }

        /** Reads a displacement or a branch's distance. */
        int readSigned(ByteBuffer code) {
            return switch (size) {
                case 0 -> 0;
                case 1 -> code.get(offset);
                default -> code.getInt(offset);
            };
        }
    }

    int end() {
        return immediate.offset + immediate.size;
    }

    int length() {
        return end() - start;
    }

    boolean has(Prefix prefix) {
        return prefixes.contains(prefix);
    }

    boolean isPrimary(int primaryOpcode) {
        return map == OpcodeMap.PRIMARY && opcode == primaryOpcode;
    }

    boolean isPrimary(int primaryOpcode, int opcodeExtension) {
        return isPrimary(primaryOpcode) && extension() == opcodeExtension;
    }

    boolean isWide() {
        return (rex & REX_W) != 0;
    }

    boolean isRelativeBranch() {
        return operands == Operands.REL8 || operands == Operands.REL32;
    }

    boolean hasMemoryOperand() {
        return operands.hasModRm && operands != Operands.MODRM_REGISTERS && modRm >> 6 != 3;
    }

    boolean isRipRelative() {
        return hasMemoryOperand() && (modRm & 0xC7) == 0x05;
    }

    /** ModRM.reg read as part of the opcode: the manuals' "/digit". */
    int extension() {
        return (modRm >> 3) & 7;
    }

    /** ModRM.reg read as a register. */
    int reg() {
        return extended(modRm >> 3, REX_R);
    }

    /** ModRM.rm read as a register. */
    int rm() {
        return extended(modRm, REX_B);
    }

    /** The register number made of the low three bits of a field and two bits of the prefix. */
    int extended(int field, int rexBit) {
        return (field & 7) | ((rex & rexBit) == 0 ? 0 : 8) | ((rex & rexBit << SECOND) == 0 ? 0 : 16);
    }
}

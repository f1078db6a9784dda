package dev.tenon.jitlink.x86_64;

import java.nio.ByteBuffer;
import java.util.BitSet;

/** Tells, with no decoding, how code uses an address. Where bytes could mean either, it is taken to keep a pointer. */
final class CodePointers {
    private CodePointers() {}

    /** Whether a PC-relative field is that of a call or a jump. Before any other there is a ModRM byte of 00xxx101. */
    static boolean isBranch(ByteBuffer code, int start, int field) {
        int opcode = field > start ? code.get(field - 1) & 0xff : 0;
        int before = field > start + 1 ? code.get(field - 2) & 0xff : 0;
        return opcode == 0xe8
                || opcode == 0xe9
                || (before == 0x0f && (opcode & 0xf0) == 0x80)
                || (before == 0xff && (opcode == 0x15 || opcode == 0x25));
    }

    /** Whether a section may take an address within itself, which an assembler settles with no relocation. */
    static boolean takesOwnAddress(ByteBuffer code, int start, int size, BitSet relocated) {
        for (int field = 2; field <= size - Integer.BYTES; field++) {
            boolean lea = code.get(start + field - 2) == (byte) 0x8d && (code.get(start + field - 1) & 0xc7) == 5;
            long target = lea && !relocated.get(field) ? (long) field + Integer.BYTES + code.getInt(start + field) : -1;
            if (target >= 0 && target < size) {
                return true;
            }
        }
        return false;
    }
}

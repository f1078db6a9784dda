package dev.tenon.platform.macho.read;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The 32 bits that describe a frame of x86-64, as DWARF's instructions. They hold only after the prologue, and so at
 * every call, which is all that an exception needs.
 */
final class FrameEncoding {
    private static final int RBP_FRAME = 1;
    private static final int STACK_IMMEDIATE = 2;
    /** The size is too large for the encoding, which says where the prologue has it. */
    private static final int STACK_INDIRECT = 3;

    private static final int DW_CFA_OFFSET_EXTENDED = 0x05;
    private static final int DW_CFA_DEF_CFA = 0x0c;
    private static final int DW_CFA_OFFSET = 0x80;
    private static final int RBP = 6;
    private static final int RSP = 7;
    static final int RETURN_ADDRESS = 16;
    /** DWARF's numbers of the registers that an encoding numbers from 1: rbx, r12 to r15, and rbp. */
    private static final List<Integer> SAVED = List.of(3, 12, 13, 14, 15, RBP);

    private FrameEncoding() {}

    static int mode(int encoding) {
        return (encoding >>> 24) & 0xf;
    }

    /** Otherwise the function has no unwind information, or has it in DWARF's form. */
    static boolean isCompact(int encoding) {
        return mode(encoding) >= RBP_FRAME && mode(encoding) <= STACK_INDIRECT;
    }

    /** Returns false if the encoding is impossible. */
    static boolean putInstructions(int encoding, ByteBuffer function, ByteBuffer out) {
        putSaved(RETURN_ADDRESS, 1, out);
        int field = (encoding >>> 16) & 0xff;
        if (mode(encoding) == RBP_FRAME) {
            putFrameAddress(RBP, 2L * Long.BYTES, out);
            putSaved(RBP, 2, out);
            return putBelowFramePointer(encoding, field, out);
        } else if (mode(encoding) == STACK_IMMEDIATE) {
            putFrameAddress(RSP, (long) field * Long.BYTES, out);
        } else if (field <= function.limit() - Integer.BYTES) {
            long pushed = (encoding >>> 13) & 7L;
            putFrameAddress(RSP, Integer.toUnsignedLong(function.getInt(field)) + pushed * Long.BYTES, out);
        } else {
            return false;
        }
        return putPushed((encoding >>> 10) & 7, encoding & 0x3ff, out);
    }

    /** Five slots of three bits, from the lowest address up. */
    private static boolean putBelowFramePointer(int slots, int wordsBelow, ByteBuffer out) {
        for (int slot = 0; slot < 5; slot++) {
            int register = (slots >>> (3 * slot)) & 7;
            if (register > SAVED.size() || (register > 0 && slot >= wordsBelow)) {
                return false;
            } else if (register > 0) {
                putSaved(SAVED.get(register - 1), 2 + wordsBelow - slot, out);
            }
        }
        return true;
    }

    /** Each digit of the permutation picks one of the registers that are left, from the lowest address up. */
    private static boolean putPushed(int count, int permutation, ByteBuffer out) {
        if (count > SAVED.size()) {
            return false;
        }
        int[] digits = new int[count];
        int rest = permutation;
        for (int i = count - 1; i >= 0; i--) {
            digits[i] = rest % (SAVED.size() - i);
            rest /= SAVED.size() - i;
        }
        List<Integer> left = new ArrayList<>(SAVED);
        for (int i = 0; i < count; i++) {
            Integer register = left.get(digits[i]);
            left.removeAll(List.of(register));
            putSaved(register, 1 + count - i, out);
        }
        return rest == 0;
    }

    static void putFrameAddress(int register, long offset, ByteBuffer out) {
        out.put((byte) DW_CFA_DEF_CFA).put((byte) register);
        putNumber(offset, out);
    }

    static void putSaved(int register, int wordsBelowFrameAddress, ByteBuffer out) {
        if (register < 64) {
            out.put((byte) (DW_CFA_OFFSET | register));
        } else {
            out.put((byte) DW_CFA_OFFSET_EXTENDED).put((byte) register);
        }
        putNumber(wordsBelowFrameAddress, out);
    }

    private static void putNumber(long value, ByteBuffer out) {
        long rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            out.put((byte) (rest | 0x80));
        }
        out.put((byte) rest);
    }
}

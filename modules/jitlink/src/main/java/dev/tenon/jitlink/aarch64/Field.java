package dev.tenon.jitlink.aarch64;

import java.nio.ByteBuffer;

/**
 * The bits that a relocation sets, in data or in an instruction.
 *
 * @param relative whether the value counts from the field's own address
 * @param shift how many of the value's low bits the field leaves out
 * @param bits how many bits the whole value may have; 64 where that is not checked
 */
public record Field(Form form, boolean relative, int shift, int bits, boolean signed) {
    public static final Field CALL = new Field(Form.CALL, true, 2, 28, true);
    public static final Field CONDITIONAL_BRANCH = new Field(Form.CONDITIONAL_BRANCH, true, 2, 21, true);
    public static final Field TEST_BRANCH = new Field(Form.TEST_BRANCH, true, 2, 16, true);
    public static final Field LITERAL = new Field(Form.LITERAL, true, 2, 21, true);
    public static final Field ADDRESS = new Field(Form.ADDRESS, true, 0, 21, true);
    public static final Field PAGE = new Field(Form.PAGE, true, 12, 33, true);
    public static final Field HIGH_12 = new Field(Form.HIGH_12, false, 12, 24, false);
    public static final Field LOW_15 = new Field(Form.LOW_15, false, 3, 15, false);

    /** What {@code adrp} counts in, whatever the size of the system's pages. */
    public static final long PAGE_SIZE = 4096;

    private static final int MOVZ = 1 << 30;

    /** Where the bits go. */
    public enum Form {
        DATA,
        CALL,
        CONDITIONAL_BRANCH,
        TEST_BRANCH,
        LITERAL,
        ADDRESS,
        PAGE,
        LOW_12,
        HIGH_12,
        LOW_15,
        MOVE_WIDE
    }

    /** Which values a field accepts. With {@code ANY}, another instruction has the higher bits. */
    public enum Range {
        ANY,
        UNSIGNED,
        SIGNED
    }

    public static Field data(int bytes, boolean relative) {
        return new Field(Form.DATA, relative, 0, bytes * Byte.SIZE, true);
    }

    /** The offset of an {@code add}, or of a load or store of {@code 1 << scale} bytes. */
    public static Field low12(int scale, Range range) {
        return new Field(Form.LOW_12, false, scale, range == Range.ANY ? Long.SIZE : 12, false);
    }

    /** The same, with the scale that the instruction has. */
    public static Field low12Of(int instruction) {
        boolean loadOrStore = (instruction & 0x3b000000) == 0x39000000;
        boolean wholeVector = (instruction & 0xc4800000) == 0x04800000;
        return low12(!loadOrStore ? 0 : wholeVector ? 4 : instruction >>> 30, Range.ANY);
    }

    /** A group of 16 bits in {@code movz} or {@code movk}. A signed one chooses between {@code movz} and {@code movn}. */
    public static Field moveWide(int group, boolean relative, Range range) {
        boolean signed = range == Range.SIGNED;
        int bits = range != Range.ANY ? Math.min(16 * (group + 1) + (signed ? 1 : 0), Long.SIZE) : Long.SIZE;
        return new Field(Form.MOVE_WIDE, relative, 16 * group, bits, signed);
    }

    public int width() {
        return form == Form.DATA ? bits / Byte.SIZE : Integer.BYTES;
    }

    public boolean isBranch() {
        return form == Form.CALL || form == Form.CONDITIONAL_BRANCH || form == Form.TEST_BRANCH;
    }

    /** What the field is to say of X when it lies at P. */
    long valueOf(long X, long P) {
        return form == Form.PAGE ? (X & -PAGE_SIZE) - (P & -PAGE_SIZE) : relative ? X - P : X;
    }

    boolean fits(long value) {
        return bits == Long.SIZE
                || (signed && value >> (bits - 1) == value >> (Long.SIZE - 1))
                || ((!signed || (form == Form.DATA && !relative)) && value >>> bits == 0);
    }

    /** Another instruction supplies the low bits that a wide move or a high offset leaves out. */
    private boolean isAligned(long value) {
        return form == Form.MOVE_WIDE || form == Form.HIGH_12 || (value & ((1L << shift) - 1)) == 0;
    }

    /** Makes the field at P refer to X. Returns false, and changes nothing, if X is out of reach or not aligned. */
    boolean put(ByteBuffer out, int at, long X, long P) {
        long value = valueOf(X, P);
        if (!fits(value) || !isAligned(value)) {
            return false;
        } else if (form != Form.DATA) {
            out.putInt(at, insert(out.getInt(at), value));
        } else if (bits == Long.SIZE) {
            out.putLong(at, value);
        } else if (bits == Integer.SIZE) {
            out.putInt(at, (int) value);
        } else {
            out.putShort(at, (short) value);
        }
        return true;
    }

    /** The same, but it also leaves to an {@link ArmPatcher} what only that does right. */
    public boolean putIfPlain(ByteBuffer out, int at, long X, long P) {
        return X != 0 && !mayTriggerErratum(P) && put(out, at, X, P);
    }

    /** After an {@code adrp} in the last two words of a page, a Cortex-A53 may use a wrong address: erratum 843419. */
    boolean mayTriggerErratum(long P) {
        return form == Form.PAGE && (P & 0xff8) == 0xff8;
    }

    private int insert(int instruction, long value) {
        long scaled = value >> shift;
        return switch (form) {
            case CALL -> with(instruction, scaled, 0, 26);
            case CONDITIONAL_BRANCH, LITERAL -> with(instruction, scaled, 5, 19);
            case TEST_BRANCH -> with(instruction, scaled, 5, 14);
            case ADDRESS, PAGE -> with(with(instruction, scaled, 29, 2), scaled >> 2, 5, 19);
            case LOW_12 -> with(instruction, (value & 0xfff) >> shift, 10, 12);
            case HIGH_12, LOW_15 -> with(instruction, scaled, 10, 12);
            case MOVE_WIDE ->
                signed && value < 0
                        ? with(instruction & ~MOVZ, ~scaled, 5, 16)
                        : with(signed ? instruction | MOVZ : instruction, scaled, 5, 16);
            case DATA -> throw new IllegalStateException("data is no instruction");
        };
    }

    private static int with(int instruction, long value, int position, int count) {
        int mask = ((1 << count) - 1) << position;
        return (instruction & ~mask) | (((int) value << position) & mask);
    }
}

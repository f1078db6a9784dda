package dev.tenon.platform.elf.link;

import dev.tenon.core.Problem;
import dev.tenon.jitlink.LinkErrors;
import java.nio.ByteBuffer;

/** One relocation that the main loop could not finish by itself, and the bytes that it patches. */
record Site(PlacedObject placed, int section, long offset, int type, int symbol, long addend, ByteBuffer out) {
    /** Its position in {@link #out}. */
    int at() {
        return (int) (placed.offsets[section] + offset);
    }

    /** The psABI's P. */
    long address() {
        return placed.address(section) + offset;
    }

    String symbolName() {
        return placed.nameOf(symbol);
    }

    void report(LinkErrors errors, Problem.Kind kind, String message, String... notes) {
        errors.add(kind, placed.place(section, offset), symbolName(), X86Types.name(type) + " " + message, notes);
    }

    /** Stores a value if it fits the field, read as signed or, if that is allowed, as unsigned. */
    void put(LinkErrors errors, long value, boolean mayBeUnsigned) {
        int bits = X86Types.width(type) * Byte.SIZE;
        boolean fits = bits == Long.SIZE
                || value >> (bits - 1) == value >> (Long.SIZE - 1)
                || (mayBeUnsigned && value >>> bits == 0);
        if (!fits) {
            reportOverflow(errors, value);
            return;
        }
        for (int i = 0; i < bits / Byte.SIZE; i++) {
            out.put(at() + i, (byte) (value >>> (i * Byte.SIZE)));
        }
    }

    void reportOverflow(LinkErrors errors, long value, String... notes) {
        String number = (value < 0 ? "-0x" : "0x") + Long.toHexString(Math.abs(value));
        String message = "cannot reach '" + symbolName() + "': " + number + " does not fit in "
                + X86Types.width(type) * Byte.SIZE + " bits";
        report(errors, Problem.Kind.OUT_OF_RANGE, message, notes);
    }
}

package dev.tenon.jitlink.relocate;

import dev.tenon.core.Problem;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import java.nio.ByteBuffer;

/** One relocation that the main loop could not finish by itself, and the bytes that it patches. */
public record Site(PlacedObject placed, int section, Relocation relocation, ByteBuffer out) {
    public long offset() {
        return relocation.offset();
    }

    public int type() {
        return relocation.type();
    }

    public int symbol() {
        return relocation.symbol();
    }

    public long addend() {
        return relocation.addend();
    }

    /** The size of the field in bytes. */
    public int width() {
        return placed.object.relocationTypes().width(type());
    }

    /** Its position in {@link #out}. */
    public int at() {
        return (int) (placed.offsets[section] + offset());
    }

    /** The field's own address. */
    public long address() {
        return placed.address(section) + offset();
    }

    public String symbolName() {
        return placed.nameOf(symbol());
    }

    public void report(LinkErrors errors, Problem.Kind kind, String message, String... notes) {
        errors.add(
                kind,
                placed.place(section, offset()),
                symbolName(),
                placed.object.relocationTypes().name(type()) + " " + message,
                notes);
    }

    /** Stores a value if it fits the field, read as signed or, if that is allowed, as unsigned. */
    public void put(LinkErrors errors, long value, boolean mayBeUnsigned) {
        int bits = width() * Byte.SIZE;
        boolean fits = bits == Long.SIZE
                || value >> (bits - 1) == value >> (Long.SIZE - 1)
                || (mayBeUnsigned && value >>> bits == 0);
        if (!fits) {
            reportOverflow(errors, value);
            return;
        }
        switch (bits) {
            case Long.SIZE -> out.putLong(at(), value);
            case Integer.SIZE -> out.putInt(at(), (int) value);
            case Short.SIZE -> out.putShort(at(), (short) value);
            case Byte.SIZE -> out.put(at(), (byte) value);
            case 0 -> {}
            default -> throw new IllegalStateException("a field of " + bits + " bits");
        }
    }

    public void reportOverflow(LinkErrors errors, long value, String... notes) {
        reportOverflow(errors, value, width() * Byte.SIZE, notes);
    }

    public void reportOverflow(LinkErrors errors, long value, int bits, String... notes) {
        String number = (value < 0 ? "-0x" : "0x") + Long.toHexString(Math.abs(value));
        String message = "cannot reach '" + symbolName() + "': " + number + " does not fit in " + bits + " bits";
        report(errors, Problem.Kind.OUT_OF_RANGE, message, notes);
    }
}

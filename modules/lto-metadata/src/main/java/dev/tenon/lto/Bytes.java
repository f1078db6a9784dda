package dev.tenon.lto;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A part of the file. Every access is checked, and errors give their place in the whole file. */
final class Bytes {
    private final ByteBuffer buffer;
    private final int origin;
    private final String name;

    private Bytes(ByteBuffer buffer, int origin, String name) {
        this.buffer = buffer;
        this.origin = origin;
        this.name = name;
    }

    static Bytes of(ByteBuffer file) {
        return new Bytes(file.slice().order(ByteOrder.LITTLE_ENDIAN), 0, "the file");
    }

    int size() {
        return buffer.limit();
    }

    /** The part at this offset, little-endian as all of bitcode is. */
    Bytes slice(long offset, long size, String partName) {
        check(offset, size, partName);
        ByteBuffer part = buffer.slice((int) offset, (int) size).order(ByteOrder.LITTLE_ENDIAN);
        return new Bytes(part, origin + (int) offset, partName);
    }

    Bytes withOrder(ByteOrder order) {
        return new Bytes(buffer.duplicate().order(order), origin, name);
    }

    int u8(long offset) {
        return Byte.toUnsignedInt(buffer.get(check(offset, 1, "a field")));
    }

    int u16(long offset) {
        return Short.toUnsignedInt(buffer.getShort(check(offset, 2, "a field")));
    }

    long u32(long offset) {
        return Integer.toUnsignedLong(buffer.getInt(check(offset, 4, "a field")));
    }

    long u64(long offset) {
        return buffer.getLong(check(offset, 8, "a field"));
    }

    /** The eight bytes at an offset that is not negative, with zeros for those past the end. */
    long paddedWord(int offset) {
        if (offset <= size() - Long.BYTES) {
            return buffer.getLong(offset);
        }
        long word = 0;
        for (int i = size() - 1; i >= offset; i--) {
            word = word << 8 | u8(i);
        }
        return word;
    }

    /** Whether these ASCII characters are at the offset. */
    boolean matches(long offset, String text) {
        if (offset < 0 || offset > size() - text.length()) {
            return false;
        }
        for (int i = 0; i < text.length(); i++) {
            if (u8(offset + i) != text.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    byte[] toArray() {
        byte[] copy = new byte[size()];
        buffer.get(0, copy);
        return copy;
    }

    /** Returns the offset, once it is known that the range lies in this part. */
    int check(long offset, long length, String what) {
        if (offset < 0 || length < 0 || length > size() - offset) {
            throw outside(offset, length, what);
        }
        return (int) offset;
    }

    private BitcodeException outside(long offset, long length, String what) {
        return error(
                Math.clamp(offset, 0, size()),
                what + " of " + Long.toUnsignedString(length) + " bytes at offset " + Long.toUnsignedString(offset)
                        + " does not fit in " + name + ", which has " + size());
    }

    BitcodeException error(long offset, String cause) {
        return new BitcodeException(origin + offset, cause);
    }
}

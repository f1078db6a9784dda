package dev.tenon.jitlink.object;

import dev.tenon.core.link.NameList;
import java.nio.ByteBuffer;

/** Up to eight letters that a name may begin with, which are tested in one step. */
public record NamePrefix(long letters, long mask) {
    /** Of the names that Microsoft's compiler gives to string literals. Every user of one has its own copy. */
    public static final NamePrefix MICROSOFT_STRING = of("??_C@");

    public static NamePrefix of(String ascii) {
        long letters = 0;
        for (int i = ascii.length() - 1; i >= 0; i--) {
            letters = letters << Byte.SIZE | ascii.charAt(i);
        }
        return new NamePrefix(letters, maskOf(ascii.length()));
    }

    private static long maskOf(int length) {
        return length >= Long.BYTES ? -1 : (1L << (length * Byte.SIZE)) - 1;
    }

    /** The first eight bytes of a name that ends with a zero, or as many as its little-endian buffer has. */
    public static long headOf(ByteBuffer text, int at) {
        if (at <= text.limit() - Long.BYTES) {
            return text.getLong(at);
        }
        long head = 0;
        for (int i = text.limit() - 1; i >= at; i--) {
            head = head << Byte.SIZE | Byte.toUnsignedLong(text.get(i));
        }
        return head;
    }

    public static long headOf(NameList names, int index) {
        return headOf(names.buffer(index), names.offset(index)) & maskOf(names.length(index));
    }

    public boolean matches(long head) {
        return (head & mask) == letters;
    }
}

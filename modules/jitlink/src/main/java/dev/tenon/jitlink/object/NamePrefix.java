package dev.tenon.jitlink.object;

import dev.tenon.core.link.NameList;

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

    /** The first eight bytes of a name, or all of a shorter one. */
    public static long headOf(NameList names, int index) {
        return NameList.wordAt(names.buffer(index), names.offset(index)) & maskOf(names.length(index));
    }

    public boolean matches(long head) {
        return (head & mask) == letters;
    }

    /** What follows a prefix of at most seven letters. */
    public int letterAfter(long head) {
        return (int) (head >>> Long.bitCount(mask)) & 0xff;
    }
}

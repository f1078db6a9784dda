package dev.tenon.jitlink.relocate;

/**
 * Stands for a value that only the system's loader will know, in an executable that is being written. It is no address
 * of any process, and an addend can be added to it. From the top it has a tag, a kind, a symbol's number and the addend.
 */
public final class LoadTimeValue {
    public static final int MAX_SYMBOLS = 1 << 21;

    private static final long TAG = 0x7d;
    private static final long BIAS = 1L << 31;
    private static final Kind[] KINDS = Kind.values();

    /** What the loader is asked about the symbol. */
    public enum Kind {
        ADDRESS,
        /** The address of its code, even if the executable has given it that of a stub. */
        CODE,
        TLS_MODULE,
        TLS_OFFSET,
        FROM_THREAD_POINTER
    }

    private LoadTimeValue() {}

    @SuppressWarnings("EnumOrdinal") // The number never leaves the link.
    public static long of(Kind kind, int symbol) {
        return TAG << 56 | (long) kind.ordinal() << 53 | (long) symbol << 32 | BIAS;
    }

    public static boolean is(long value) {
        return value >>> 56 == TAG;
    }

    public static Kind kindOf(long value) {
        return KINDS[(int) (value >>> 53) & 7];
    }

    public static int symbolOf(long value) {
        return (int) (value >>> 32) & (MAX_SYMBOLS - 1);
    }

    public static long addendOf(long value) {
        return (value & 0xffff_ffffL) - BIAS;
    }
}

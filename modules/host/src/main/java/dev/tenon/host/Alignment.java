package dev.tenon.host;

/** Arithmetic on addresses and sizes. */
public final class Alignment {
    private Alignment() {}

    /** The alignment is a power of two. */
    public static long roundUp(long value, long alignment) {
        return (value + alignment - 1) & -alignment;
    }
}

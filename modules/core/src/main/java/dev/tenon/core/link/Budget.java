package dev.tenon.core.link;

/**
 * Keeps the work that an input causes in proportion to its size. Checking each field is not enough: any number of rows
 * can point at one long name, or at one large section.
 */
public final class Budget {
    private static final int PER_BYTE = 16;
    private static final int MINIMUM = 16 << 20;

    private final Origin origin;
    private final long limit;
    private long spent;

    public Budget(Origin origin, long inputSize) {
        this.origin = origin;
        limit = MINIMUM + PER_BYTE * inputSize;
    }

    /** Counts bytes of the input that a row points at. */
    public void spend(long bytes) {
        spent += bytes;
        if (spent > limit) {
            throw Limits.exceeded(origin, "its names or sections overlap, and add up to too many bytes", limit);
        }
    }
}

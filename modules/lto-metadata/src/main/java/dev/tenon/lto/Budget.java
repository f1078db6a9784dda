package dev.tenon.lto;

/**
 * Keeps time and memory proportional to the file's size. Checking each field is not enough: a few bits can refer to a
 * long string or a large node, any number of times.
 */
final class Budget {
    /** The cost of a list's entry, where a character or an operand costs 1. */
    static final int ENTRY = 8;

    private static final int PER_BYTE = 16;
    private static final int MINIMUM = 1 << 22;

    private final Bytes file;
    private long left;

    Budget(Bytes file) {
        this.file = file;
        this.left = MINIMUM + (long) PER_BYTE * file.size();
    }

    void spend(long cost) {
        left -= cost;
        if (left < 0) {
            throw file.error(
                    0,
                    "the records refer to each other in a cycle, or expand to over " + PER_BYTE + " times their size");
        }
    }
}

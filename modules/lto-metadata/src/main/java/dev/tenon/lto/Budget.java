package dev.tenon.lto;

/**
 * Keeps time and memory proportional to the file's size. Checking each field is not enough: a few bits can refer to a
 * long string or a large node, any number of times.
 */
final class Budget {
    // Costs are roughly the bytes that are kept. A character, or a step that keeps nothing, costs 1.
    static final int NUMBER = 8;
    static final int OBJECT = 64;
    static final int MODULE = 1024;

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

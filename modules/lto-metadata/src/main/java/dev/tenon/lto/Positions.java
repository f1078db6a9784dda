package dev.tenon.lto;

import java.util.Arrays;

/** Where a block's records start, so that the few that matter can be read again. */
final class Positions {
    private long[] positions = new long[64];
    private int size;

    void add(long position) {
        if (size == positions.length) {
            positions = Arrays.copyOf(positions, 2 * size);
        }
        positions[size++] = position;
    }

    boolean has(long index) {
        return index >= 0 && index < size;
    }

    long get(long index) {
        return positions[(int) index];
    }
}

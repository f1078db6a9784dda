package dev.tenon.platform.elf.executable;

import dev.tenon.host.Block;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** {@code .eh_frame_hdr}, in which an unwinder finds a function's frame description by bisection. */
final class FrameTable {
    private static final int HEADER_SIZE = 12;

    /** The version, and the encodings of the pointer (relative to itself), the count and the rows (relative to the table). */
    private static final int ENCODINGS = 0x3b031b01;

    private final long base;

    /** Each has a function's distance from the base in the high half, and its description's in the low. */
    private final List<long[]> runs = new ArrayList<>();

    private int count;

    FrameTable(long base) {
        this.base = base;
    }

    /** See {@link Block#describeFrames}. */
    synchronized void add(long code, long descriptions, long[] rows, int rowCount) {
        long[] run = Arrays.copyOf(rows, rowCount);
        for (int i = 0; i < rowCount; i++) {
            run[i] += (code - base) << 32 | (descriptions - base);
        }
        // Runs come nearly in order, from two threads.
        int at = runs.size();
        while (at > 0 && runs.get(at - 1)[0] > run[0]) {
            at--;
        }
        runs.add(at, run);
        count += rowCount;
    }

    long size() {
        return HEADER_SIZE + (long) count * Long.BYTES;
    }

    void writeTo(Block table, long firstDescription) {
        ByteBuffer out = table.bytes();
        out.putInt(ENCODINGS)
                .putInt((int) (firstDescription - table.address() - Integer.BYTES))
                .putInt(count);
        int shift = (int) (base - table.address());
        int[] words = new int[2 * count];
        int at = 0;
        for (long[] run : runs) {
            for (long row : run) {
                words[at++] = (int) (row >>> 32) + shift;
                words[at++] = (int) row + shift;
            }
        }
        out.asIntBuffer().put(words);
    }
}

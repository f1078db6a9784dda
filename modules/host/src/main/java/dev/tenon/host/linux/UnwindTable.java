package dev.tenon.host.linux;

import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Pool;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * A slab's {@code .eh_frame_hdr}: the sorted table in which an unwinder finds a function's frame description.
 *
 * <p>Unwinders search it with no lock, while units come and go. So each granule of code has a row of its own, and the
 * rows of a run of code only ever name addresses within that run. Whatever is being written there, a search for an
 * address outside it takes the same turns. Rows that a run does not need repeat its last function.
 */
final class UnwindTable {
    private static final int GRANULE = Pool.CODE.granule();
    private static final int COUNT_AT = 8;
    private static final int ROWS_AT = 12;

    private final long address;
    private final ByteBuffer table;
    private final int codeOffset;
    /** The offset of a description that covers nothing, for the rows of free code. */
    private final int nothing;

    private int rows;

    static long sizeFor(long codeSize) {
        return Alignment.roundUp(codeSize / GRANULE * Long.BYTES + 128, Syscalls.PAGE);
    }

    UnwindTable(Window memory, long codeAddress) {
        address = memory.address();
        table = memory.bytes();
        codeOffset = Math.toIntExact(codeAddress - address);
        int common = table.limit() - 64;
        nothing = common + 16;
        // A CIE with no augmentation, an FDE of no length, and the end.
        table.position(common).putInt(12).putInt(0).put(new byte[] {1, 0, 1, 0x78, 16, 0, 0, 0});
        table.putInt(20).putInt(20);
        // Version 1; the encodings are pcrel sdata4, udata4 and datarel sdata4.
        table.position(0).put(new byte[] {1, 0x1b, 0x03, 0x3b}).putInt(common - 4);
    }

    /** Makes sure that there are rows for the code below this offset. */
    void cover(int end) {
        if (end / GRANULE > rows) {
            clear(rows * GRANULE, end - rows * GRANULE);
            rows = end / GRANULE;
            VarHandle.releaseFence();
            table.putInt(COUNT_AT, rows);
        }
    }

    void clear(int offset, int length) {
        for (int at = offset; at < offset + length; at += GRANULE) {
            put(at / GRANULE, at, nothing);
        }
    }

    /** See {@link dev.tenon.host.Block#describeFrames}. The frames' offsets count from {@code origin}. */
    void describe(int offset, int length, long[] frames, int count, int origin, long descriptions) {
        if (count > length / GRANULE) {
            throw new IllegalArgumentException(count + " functions in " + length + " bytes");
        }
        int first = offset / GRANULE;
        int descriptionsOffset = Math.toIntExact(descriptions - address);
        for (int row = 0; count > 0 && row < length / GRANULE; row++) {
            long frame = frames[Math.min(row, count - 1)];
            put(first + row, origin + (int) (frame >>> 32), descriptionsOffset + (int) frame);
        }
    }

    private void put(int row, int function, int description) {
        table.putLong(ROWS_AT + row * Long.BYTES, (long) description << 32 | (codeOffset + function));
    }
}

package dev.tenon.jitlink.relocate;

import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.memory.PartMemory;
import java.util.Arrays;
import java.util.Map;

/** Shows the functions that have frame descriptions to the unwinder. */
public final class FrameIndex {
    private final PartMemory memory;

    private final long code;
    private final Frames own = new Frames();
    private final Frames common = new Frames();
    /** The sizes of the functions in {@link #own}, until that is sorted. */
    private int[] sizes = new int[0];

    private static final class Frames {
        long[] rows = new long[4];
        int count;
        boolean sorted = true;

        void add(long function, long description) {
            rows = count < rows.length ? rows : Arrays.copyOf(rows, 4 * count);
            rows[count] = function << 32 | description;
            sorted &= count == 0 || rows[count - 1] <= rows[count];
            count++;
        }

        void clear() {
            count = 0;
            sorted = true;
        }
    }

    FrameIndex(PartMemory memory) {
        this.memory = memory;
        code = memory.start(Layout.CODE);
    }

    /** Notes a function, and the offset of its description in a section. */
    public void add(PlacedObject placed, long function, int size, int section, long offset) {
        if (size <= 0) {
            return; // An empty function has the address of the next one, and must not hide it.
        }
        long description = placed.offsets[section] + offset;
        if (memory.contains(placed.slice, Layout.CODE, function)) {
            own.add(function - code, description);
            sizes = sizes.length < own.count ? Arrays.copyOf(sizes, own.rows.length) : sizes;
            sizes[own.count - 1] = size;
        } else if (placed.object.isEager() && memory.contains(memory.commonSlice(), Layout.CODE, function)) {
            common.add(function - code, description);
        }
    }

    /** The functions that the object being written describes, by address. */
    void addFunctionsTo(Map<Long, Long> sizeByAddress) {
        for (int i = 0; i < own.count; i++) {
            sizeByAddress.putIfAbsent(code + (own.rows[i] >>> 32), (long) sizes[i]);
        }
    }

    void describe(int slice) {
        describe(slice, own);
    }

    /** Drops what has been noted of an object that the unwinder knows already. */
    void forget() {
        own.clear();
    }

    void describeCommonSlice() {
        describe(memory.commonSlice(), common);
    }

    private void describe(int slice, Frames frames) {
        if (frames.count > 0) {
            if (!frames.sorted) {
                Arrays.sort(frames.rows, 0, frames.count);
            }
            memory.describeFrames(slice, frames.rows, frames.count);
            frames.clear();
        }
    }
}

package dev.tenon.jitlink.memory;

import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Pool;
import java.util.HashMap;
import java.util.Map;

/**
 * Gives sections their offsets in four segments: code, constants, data and zero-fill. Each unit takes a slice of every
 * segment, in whole granules, so that it can be freed on its own. The last slice is the common one, which holds the
 * output sections that the units add to.
 */
public final class Layout {
    public static final int CODE = 0;
    public static final int CONSTANTS = 1;
    public static final int DATA = 2;
    public static final int ZEROS = 3;
    public static final int SEGMENTS = 4;

    /** No segment grows past this, so that sums cannot overflow. It is far more than can be allocated. */
    private static final long CEILING = 1L << 50;

    private static final Pool[] POOLS = {Pool.CODE, Pool.CONSTANTS, Pool.DATA, Pool.DATA};

    private final long[] sizes = new long[SEGMENTS];
    private final long[] alignments = {1, 1, 1, 1};
    /** Where each slice begins in each segment, and where the last ends. */
    private final long[] bounds;

    private int slices;

    /**
     * Thunk spaces, which are gaps in the code for thunks that must lie near their callers: the size of each by its
     * offset.
     */
    final Map<Long, Long> thunkSpaces = new HashMap<>(0);

    public Layout(int units) {
        bounds = new long[(units + 2) * SEGMENTS];
    }

    public long place(int segment, long size, long alignment) {
        long offset = Alignment.roundUp(sizes[segment], alignment);
        sizes[segment] = Math.min(offset + size, CEILING);
        alignments[segment] = Math.max(alignments[segment], alignment);
        return offset;
    }

    public void placeThunkSpace(long size) {
        if (size > 0) {
            thunkSpaces.put(place(CODE, size, Long.BYTES), size);
        }
    }

    /**
     * Ends a unit's slice, or the common one, and returns its number.
     *
     * @param functions how many rows of the unwind table it may need
     */
    public int endSlice(int functions) {
        long codeNeeded = bounds[slices * SEGMENTS + CODE] + (long) functions * Pool.CODE.granule();
        sizes[CODE] = Math.max(sizes[CODE], codeNeeded);
        slices++;
        for (int segment = 0; segment < SEGMENTS; segment++) {
            sizes[segment] = Alignment.roundUp(sizes[segment], POOLS[segment].granule());
            bounds[slices * SEGMENTS + segment] = sizes[segment];
        }
        return slices - 1;
    }

    int slices() {
        return slices;
    }

    long size(int segment) {
        return sizes[segment];
    }

    long alignment(int segment) {
        return alignments[segment];
    }

    /** The offset at which a slice begins, which is where the one before it ends. */
    long start(int slice, int segment) {
        return bounds[slice * SEGMENTS + segment];
    }
}

package dev.tenon.jitlink.memory;

import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Pool;
import java.util.HashMap;
import java.util.Map;

/**
 * Gives sections their offsets in four streams. Each unit takes a run of whole granules in each, so that it can be freed
 * on its own; what the units have in common comes last.
 */
public final class Layout {
    public static final int CODE = 0;
    public static final int CONSTANTS = 1;
    public static final int DATA = 2;
    public static final int ZEROS = 3;
    public static final int STREAMS = 4;

    /** No stream grows past this, so that sums cannot overflow. It is far more than can be allocated. */
    private static final long CEILING = 1L << 50;

    private static final Pool[] POOLS = {Pool.CODE, Pool.CONSTANTS, Pool.DATA, Pool.DATA};

    private final long[] sizes = new long[STREAMS];
    private final long[] alignments = {1, 1, 1, 1};
    /** Where each run begins in each stream, and where the last ends. */
    private final long[] bounds;

    private int runs;

    /** Gaps in the code, for stubs that must lie near their callers: the size of each by its offset. */
    final Map<Long, Long> rooms = new HashMap<>(0);

    public Layout(int units) {
        bounds = new long[(units + 2) * STREAMS];
    }

    public long place(int stream, long size, long alignment) {
        long offset = Alignment.roundUp(sizes[stream], alignment);
        sizes[stream] = Math.min(offset + size, CEILING);
        alignments[stream] = Math.max(alignments[stream], alignment);
        return offset;
    }

    public void placeRoom(long size) {
        if (size > 0) {
            rooms.put(place(CODE, size, Long.BYTES), size);
        }
    }

    /**
     * Ends a unit's run, or the common one, and returns its number.
     *
     * @param functions how many rows of the unwind table it may need
     */
    public int endRun(int functions) {
        long codeNeeded = bounds[runs * STREAMS + CODE] + (long) functions * Pool.CODE.granule();
        sizes[CODE] = Math.max(sizes[CODE], codeNeeded);
        runs++;
        for (int stream = 0; stream < STREAMS; stream++) {
            sizes[stream] = Alignment.roundUp(sizes[stream], POOLS[stream].granule());
            bounds[runs * STREAMS + stream] = sizes[stream];
        }
        return runs - 1;
    }

    int runs() {
        return runs;
    }

    long size(int stream) {
        return sizes[stream];
    }

    long alignment(int stream) {
        return alignments[stream];
    }

    /** The offset at which a run begins, which is where the one before it ends. */
    long start(int run, int stream) {
        return bounds[run * STREAMS + stream];
    }
}

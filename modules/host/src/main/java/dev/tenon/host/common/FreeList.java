package dev.tenon.host.common;

import dev.tenon.host.Alignment;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/**
 * The free ranges of a pool of under 2 GiB. The smallest hole that fits is used, and neighbours are joined. A full heap
 * leaves it consistent: allocating then throws having changed nothing, and freeing is put off.
 */
public final class FreeList {
    public static final int NO_ROOM = -1;

    private static final long NO_RANGE = 0;
    private static final int MAX_PUT_OFF = 256;

    /** A range is a long with its size in the high half, and its offset in the low. */
    private final TreeSet<Long> bySize = new TreeSet<>();

    /** The same ranges, with their halves swapped. */
    private final TreeSet<Long> byOffset = new TreeSet<>();

    /** Ranges that were freed while the heap was full. Any that do not fit here are lost. */
    private final long[] putOff = new long[MAX_PUT_OFF];

    private final long base;
    private final int granule;
    private final int capacity;
    private int putOffCount;

    /** All from here on is free, and in neither tree. So a pool whose users go in the reverse order needs no tree. */
    private int top;

    /** Alignments are those of {@code base} plus an offset. */
    public FreeList(long base, int size, int granule) {
        this.base = base;
        this.granule = granule;
        capacity = size;
    }

    private static long range(int start, int end) {
        return end > start ? (long) (end - start) << 32 | start : NO_RANGE;
    }

    private static int start(long range) {
        return (int) range;
    }

    private static int end(long range) {
        return (int) range + (int) (range >>> 32);
    }

    private static long swapped(long range) {
        return Long.rotateLeft(range, 32);
    }

    public int allocate(int size, long alignment) {
        for (; putOffCount > 0; putOffCount--) {
            join(start(putOff[putOffCount - 1]), end(putOff[putOffCount - 1]));
        }
        long padded = size + Math.max(0, alignment - granule);
        Long fit = padded > Integer.MAX_VALUE ? null : bySize.ceiling(padded << 32);
        if (fit != null) {
            int offset = align(start(fit), alignment);
            replace(fit, NO_RANGE, range(start(fit), offset), range(offset + size, end(fit)));
            return offset;
        } else if (padded > capacity - top) {
            return NO_ROOM;
        }
        int offset = align(top, alignment);
        if (offset > top) {
            replace(NO_RANGE, NO_RANGE, range(top, offset), NO_RANGE);
        }
        top = offset + size;
        return offset;
    }

    private int align(int offset, long alignment) {
        return (int) (Alignment.roundUp(base + offset, alignment) - base);
    }

    public void free(int offset, int size) {
        try {
            join(offset, offset + size);
        } catch (OutOfMemoryError _) {
            if (putOffCount < putOff.length) {
                putOff[putOffCount++] = range(offset, offset + size);
            }
        }
    }

    private void join(int start, int end) {
        Long lower = byOffset.lower((long) start << 32);
        long below = lower != null && end(swapped(lower)) == start ? swapped(lower) : NO_RANGE;
        int joinedStart = below == NO_RANGE ? start : start(below);
        if (end == top) {
            if (below != NO_RANGE) {
                replace(below, NO_RANGE, NO_RANGE, NO_RANGE);
            }
            top = joinedStart;
            return;
        }
        Long higher = byOffset.ceiling((long) end << 32);
        long above = higher != null && start(swapped(higher)) == end ? swapped(higher) : NO_RANGE;
        replace(below, above, range(joinedStart, above == NO_RANGE ? end : end(above)), NO_RANGE);
    }

    /**
     * Takes up to two ranges out and puts up to two others in, all or nothing. Removing a boxed key allocates nothing.
     */
    private void replace(long firstOld, long secondOld, long firstNew, long secondNew) {
        Long[] old = keysOf(firstOld, secondOld);
        Long[] added = keysOf(firstNew, secondNew);
        try {
            for (int i = 0; i < added.length; i += 2) {
                if (added[i] != NO_RANGE) {
                    bySize.add(added[i]);
                    byOffset.add(added[i + 1]);
                }
            }
        } catch (OutOfMemoryError e) {
            remove(added);
            throw e;
        }
        remove(old);
    }

    private static Long[] keysOf(long first, long second) {
        return new Long[] {first, swapped(first), second, swapped(second)};
    }

    private void remove(Long[] keys) {
        for (int i = 0; i < keys.length; i += 2) {
            if (keys[i] != NO_RANGE) {
                bySize.remove(keys[i]);
                byOffset.remove(keys[i + 1]);
            }
        }
    }

    /** The offset and size of each free range of at least this size, with the size in the high half. */
    public List<Long> atLeast(long size) {
        List<Long> ranges = new ArrayList<>(bySize.tailSet(size << 32));
        if (capacity - top >= size) {
            ranges.add((long) (capacity - top) << 32 | top);
        }
        return ranges;
    }
}

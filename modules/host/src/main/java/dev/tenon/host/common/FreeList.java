package dev.tenon.host.common;

import dev.tenon.host.Alignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** The free ranges of a pool of under 2 GiB. The smallest hole that fits is used, and neighbours are joined. */
public final class FreeList {
    public static final int NO_ROOM = -1;

    private final TreeMap<Integer, Integer> byOffset = new TreeMap<>();
    /** A range's size in the high half, and its offset in the low. */
    private final TreeSet<Long> bySize = new TreeSet<>();

    private final long base;
    private final int granule;
    private final int capacity;
    /** All from here on is free, and in neither tree. So a pool whose users go in the reverse order needs no tree. */
    private int top;

    /** Alignments are those of {@code base} plus an offset. */
    public FreeList(long base, int size, int granule) {
        this.base = base;
        this.granule = granule;
        capacity = size;
    }

    public int allocate(int size, long alignment) {
        long padded = size + Math.max(0, alignment - granule);
        Long fit = padded > Integer.MAX_VALUE ? null : bySize.ceiling(padded << 32);
        if (fit == null) {
            return padded > capacity - top ? NO_ROOM : allocateAtTop(size, alignment);
        }
        int start = fit.intValue();
        int length = (int) (fit >>> 32);
        int offset = align(start, alignment);
        remove(start, length);
        insert(start, offset - start);
        insert(offset + size, start + length - offset - size);
        return offset;
    }

    private int allocateAtTop(int size, long alignment) {
        int offset = align(top, alignment);
        insert(top, offset - top);
        top = offset + size;
        return offset;
    }

    private int align(int offset, long alignment) {
        return (int) (Alignment.roundUp(base + offset, alignment) - base);
    }

    public void free(int offset, int size) {
        int start = offset;
        int end = offset + size;
        Map.Entry<Integer, Integer> below = byOffset.floorEntry(start);
        if (below != null && below.getKey() + below.getValue() == start) {
            start = below.getKey();
            remove(start, below.getValue());
        }
        if (end == top) {
            top = start;
            return;
        }
        Integer above = byOffset.get(end);
        if (above != null) {
            remove(end, above);
            end += above;
        }
        insert(start, end - start);
    }

    /** The offset and size of each free range of at least this size, with the size in the high half. */
    public List<Long> atLeast(long size) {
        List<Long> ranges = new ArrayList<>(bySize.tailSet(size << 32));
        if (capacity - top >= size) {
            ranges.add((long) (capacity - top) << 32 | top);
        }
        return ranges;
    }

    private void insert(int offset, int size) {
        if (size > 0) {
            byOffset.put(offset, size);
            bySize.add((long) size << 32 | offset);
        }
    }

    private void remove(int offset, int size) {
        byOffset.remove(offset);
        bySize.remove((long) size << 32 | offset);
    }
}

package dev.tenon.host.common;

import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** The free ranges of a pool of under 2 GiB. The smallest that fits is used, and neighbours are joined. */
public final class FreeList {
    public static final int NO_ROOM = -1;

    private final TreeMap<Integer, Integer> byOffset = new TreeMap<>();
    /** A range's size in the high half, and its offset in the low. */
    private final TreeSet<Long> bySize = new TreeSet<>();

    private final long base;
    private final int granule;

    /** Alignments are those of {@code base} plus an offset. */
    public FreeList(long base, int size, int granule) {
        this.base = base;
        this.granule = granule;
        insert(0, size);
    }

    public int allocate(int size, long alignment) {
        long padded = size + Math.max(0, alignment - granule);
        Long fit = padded > Integer.MAX_VALUE ? null : bySize.ceiling(padded << 32);
        if (fit == null) {
            return NO_ROOM;
        }
        int start = fit.intValue();
        int end = start + (int) (fit >>> 32);
        int offset = (int) (Math.ceilDiv(base + start, alignment) * alignment - base);
        remove(start, end - start);
        insert(start, offset - start);
        insert(offset + size, end - offset - size);
        return offset;
    }

    public void free(int offset, int size) {
        int start = offset;
        int end = offset + size;
        Map.Entry<Integer, Integer> below = byOffset.floorEntry(start);
        if (below != null && below.getKey() + below.getValue() == start) {
            start = below.getKey();
            remove(start, below.getValue());
        }
        Integer above = byOffset.get(end);
        if (above != null) {
            remove(end, above);
            end += above;
        }
        insert(start, end - start);
    }

    /** The offset and size of each free range of at least this size, with the size in the high half. */
    public Iterable<Long> atLeast(long size) {
        return bySize.tailSet(size << 32);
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

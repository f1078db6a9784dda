package dev.tenon.host.linux;

import dev.tenon.host.common.BlockPool;
import org.jspecify.annotations.Nullable;

/** Ranges that this process has freed, and that a forked one may still use. Guarded by the allocator's lock. */
final class Quarantine {
    private @Nullable Range newest;

    /** It was in use from the first of these {@linkplain ForkWatch epochs} to the last. */
    private static final class Range {
        final BlockPool pool;
        final int offset;
        final int length;
        final long first;
        final long last;

        @Nullable
        Range older;

        Range(BlockPool pool, int offset, int length, long first, long last) {
            this.pool = pool;
            this.offset = offset;
            this.length = length;
            this.first = first;
            this.last = last;
        }
    }

    boolean isEmpty() {
        return newest == null;
    }

    void add(BlockPool pool, int offset, int length, long first, long last) {
        Range range = new Range(pool, offset, length, first, last);
        range.older = newest;
        newest = range;
    }

    /** Frees the ranges that no living child has seen. Works with a full heap too. */
    void release(ForkWatch forks) {
        Range newer = null;
        for (Range range = newest; range != null; range = range.older) {
            if (forks.hasChildren(range.first, range.last)) {
                newer = range;
                continue;
            }
            if (newer == null) {
                newest = range.older;
            } else {
                newer.older = range.older;
            }
            range.pool.free(range.offset, range.length);
        }
    }
}

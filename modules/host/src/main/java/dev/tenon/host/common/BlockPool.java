package dev.tenon.host.common;

import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** One kind of code memory within a reserved range. Guarded by its allocator's lock, but for writing to a block. */
public final class BlockPool {
    /** Freed pages are kept up to this much, since reusing a page costs a tenth of faulting in a new one. */
    private static final long SPARE_BYTES = 8 << 20;

    /** Zeroing less than this is quicker than having the system replace the pages. */
    private static final long WORTH_DISCARDING = 256 << 10;

    public final Pool kind;

    /** Where the contents are used. */
    public final long address;

    /** Where the JVM writes them, which for data of its own process is the same place. */
    public final long writeAddress;

    public final int size;

    private final Backing backing;
    private final ByteBuffer bytes;
    private final FreeList free;
    private long committed;
    private long spare;
    private long used;

    /** The system's part. */
    public interface Backing {
        long pageSize();

        /** Makes a pool usable from one offset, up to which it is already, to at least another, and returns how far. */
        long commit(BlockPool pool, long from, long to);

        /** Gives whole pages back to the system, after which they read as zeros; or returns false. */
        boolean discard(BlockPool pool, long offset, long length);
    }

    public BlockPool(Backing backing, Pool kind, long address, long writeAddress, long size) {
        this.backing = backing;
        this.kind = kind;
        this.address = address;
        this.writeAddress = writeAddress;
        this.size = Math.toIntExact(size);
        bytes = NativeMemory.buffer(writeAddress, size);
        free = new FreeList(address, this.size, kind.granule());
    }

    /**
     * Returns an offset or {@link FreeList#NO_ROOM}, or throws having changed nothing. The length is whole granules.
     */
    public int allocate(long length, long alignment) {
        int offset = length > size ? FreeList.NO_ROOM : free.allocate((int) length, alignment);
        if (offset == FreeList.NO_ROOM) {
            return offset;
        }
        try {
            committed = offset + length > committed ? backing.commit(this, committed, offset + length) : committed;
        } catch (RuntimeException | Error e) {
            free.free(offset, (int) length);
            throw e;
        }
        spare = Math.max(0, spare - length);
        used += length;
        return offset;
    }

    public long available() {
        return size - used;
    }

    /** Works with a full heap too. */
    public void free(int offset, int length) {
        used -= length;
        free.free(offset, length);
        spare += length;
        if (spare > SPARE_BYTES) {
            try {
                for (long range : free.atLeast(backing.pageSize())) {
                    long start = range & 0xffffffffL;
                    discardPages(start, Math.min(start + (range >>> 32), committed));
                }
                spare = 0;
            } catch (OutOfMemoryError _) {
                // The next call tries again.
            }
        }
    }

    public ByteBuffer bytes(int offset, int length) {
        return bytes.slice(offset, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Large zero-fill stays untouched, and so takes no memory until it is used. */
    public void zero(long offset, long length) {
        MemorySegment range = NativeMemory.segment(writeAddress + offset, length);
        if (length >= WORTH_DISCARDING && discardPages(offset, offset + length)) {
            range.asSlice(0, backing.pageSize()).fill((byte) 0);
            range.asSlice(length - backing.pageSize()).fill((byte) 0);
        } else {
            range.fill((byte) 0);
        }
    }

    private boolean discardPages(long from, long to) {
        long start = Alignment.roundUp(from, backing.pageSize());
        long end = to & -backing.pageSize();
        return end > start && backing.discard(this, start, end - start);
    }
}

package dev.tenon.host.windows;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.FreeList;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Locale;

/** One kind of memory within the region, committed as far as it has ever been used. Guarded by the region's lock. */
final class RegionPool {
    private static final long COMMIT_STEP = 256 << 10;
    private static final long WORTH_CLEARING = 256 << 10;

    final Pool kind;
    final long address;
    private final long writeAddress;
    private final int size;
    private final FreeList free;
    private long committed;

    RegionPool(Pool kind, long address, long writeAddress, int size) {
        this.kind = kind;
        this.address = address;
        this.writeAddress = writeAddress;
        this.size = size;
        free = new FreeList(address, size, kind.granule());
    }

    /** The length is whole granules, and not 0. */
    int allocate(long length, long alignment) {
        int offset = length > size ? FreeList.NO_ROOM : free.allocate((int) length, alignment);
        if (offset == FreeList.NO_ROOM) {
            throw Origin.NONE.error(
                    Problem.Kind.OUT_OF_RANGE,
                    "on Windows a process has room for " + (size >> 20) + " MiB of linked "
                            + kind.name().toLowerCase(Locale.ROOT) + ", and " + length + " more bytes do not fit");
        }
        try {
            commitUpTo(Alignment.roundUp(offset + length, COMMIT_STEP));
        } catch (LinkException e) {
            free.free(offset, (int) length);
            throw e;
        }
        return offset;
    }

    private void commitUpTo(long end) {
        if (end > committed) {
            Pages.commit(writeAddress + committed, end - committed, Pages.READ_WRITE);
            if (kind != Pool.DATA) {
                Pages.commit(
                        address + committed, end - committed, kind == Pool.CODE ? Pages.EXECUTE_READ : Pages.READ_ONLY);
            }
            committed = end;
        }
    }

    void free(int offset, int length) {
        clearWholePages(offset, length);
        free.free(offset, length);
    }

    ByteBuffer bytes(int offset, int length) {
        return NativeMemory.buffer(writeAddress + offset, length);
    }

    /** Large zero-fill stays untouched, and so takes no memory until it is used. */
    void zero(long offset, long length) {
        MemorySegment range = NativeMemory.segment(writeAddress + offset, length);
        if (clearWholePages(offset, length)) {
            range.asSlice(0, Pages.SIZE).fill((byte) 0);
            range.asSlice(length - Pages.SIZE).fill((byte) 0);
        } else {
            range.fill((byte) 0);
        }
    }

    /** The pages of a section cannot be given back. */
    private boolean clearWholePages(long offset, long length) {
        if (kind != Pool.DATA || length < WORTH_CLEARING) {
            return false;
        }
        long start = Alignment.roundUp(offset, Pages.SIZE);
        Pages.clear(address + start, ((offset + length) & -Pages.SIZE) - start);
        return true;
    }
}

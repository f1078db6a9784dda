package dev.tenon.host.linux;

import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.FreeList;
import dev.tenon.stubs.libc.LibC;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** One kind of memory within a slab. Guarded by the allocator's lock. */
final class SlabPool {
    /** Freed pages are kept up to this much, since reusing a page costs a tenth of faulting in a new one. */
    private static final long SPARE_BYTES = 8 << 20;

    private static final long WORTH_REMAPPING = 256 << 10;

    final Pool kind;
    final long address;
    final int size;

    private final long writeAddress;
    private final ByteBuffer bytes;
    private final FreeList free;
    private long spare;
    private long used;

    SlabPool(Pool kind, long address, long writeAddress, long size) {
        this.kind = kind;
        this.address = address;
        this.writeAddress = writeAddress;
        this.size = Math.toIntExact(size);
        bytes = NativeMemory.buffer(writeAddress, size);
        free = new FreeList(address, this.size, kind.granule());
    }

    int allocate(long length, long alignment) {
        int offset = length > size ? FreeList.NO_ROOM : free.allocate((int) length, alignment);
        if (offset != FreeList.NO_ROOM) {
            spare = Math.max(0, spare - length);
            used += length;
        }
        return offset;
    }

    long available() {
        return size - used;
    }

    void free(int offset, int length) {
        used -= length;
        free.free(offset, length);
        spare += length;
        if (spare > SPARE_BYTES) {
            spare = 0;
            for (long range : free.atLeast(Syscalls.PAGE)) {
                discardPages(range & 0xffffffffL, range >>> 32);
            }
        }
    }

    ByteBuffer bytes(int offset, int length) {
        return bytes.slice(offset, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Large zero-fill stays untouched, and so takes no memory until it is used. */
    void zero(long offset, long length) {
        MemorySegment range = NativeMemory.segment(writeAddress + offset, length);
        if (length >= WORTH_REMAPPING && discardPages(offset, length)) {
            range.asSlice(0, Syscalls.PAGE).fill((byte) 0);
            range.asSlice(length - Syscalls.PAGE).fill((byte) 0);
        } else {
            range.fill((byte) 0);
        }
    }

    /** Gives the whole pages of a range back to the system. The mapping stays in one piece. */
    private boolean discardPages(long offset, long length) {
        long start = Alignment.roundUp(writeAddress + offset, Syscalls.PAGE);
        long end = (writeAddress + offset + length) & -Syscalls.PAGE;
        int advice = kind == Pool.DATA ? Syscalls.MADV_DONTNEED : Syscalls.MADV_REMOVE;
        return end > start && (int) LibC.madvise(start, end - start, advice) == 0;
    }
}

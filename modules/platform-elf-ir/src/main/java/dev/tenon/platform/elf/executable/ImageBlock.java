package dev.tenon.platform.elf.executable;

import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory.Pool;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** A range of an executable's memory, whose bytes are on the Java heap until the file is written. */
final class ImageBlock implements Block {
    final Pool pool;

    /** Whether the linker wrote all of it, so that a word that looks like a {@link LoadTimeValue} is one. */
    final boolean isSynthetic;

    private final long address;
    private final long size;
    private final ImageMemory memory;

    /** What follows this many bytes is zero, and needs no room in the file. */
    private long stored;

    private @Nullable ByteBuffer bytes;

    ImageBlock(Pool pool, long address, long size, boolean isSynthetic, ImageMemory memory) {
        this.pool = pool;
        this.address = address;
        this.size = size;
        this.isSynthetic = isSynthetic;
        this.memory = memory;
        stored = size;
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public long size() {
        return size;
    }

    long end() {
        return address + size;
    }

    long storedEnd() {
        return address + stored;
    }

    @Override
    public long imageBase() {
        return memory.base;
    }

    @Override
    public synchronized ByteBuffer bytes() {
        bytes = bytes == null ? memory.buffers.take(stored) : bytes;
        return bytes.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The block begins as zeros, and is written once. */
    @Override
    public synchronized void zero(long offset, long length) {
        if (bytes == null && pool == Pool.DATA && offset + length + pool.granule() > size) {
            stored = Math.min(stored, offset);
        }
    }

    @Override
    public void describeFrames(long offset, long length, long[] rows, int count, Block descriptions) {
        memory.frames.add(address, descriptions.address(), rows, count);
    }

    @Override
    public void free(long offset, long length) {}
}

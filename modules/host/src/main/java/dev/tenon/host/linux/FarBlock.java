package dev.tenon.host.linux;

import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory;
import dev.tenon.stubs.libc.LibC;

/** Zero-fill in a mapping of its own, which is freed as a whole. */
final class FarBlock implements CodeMemory.FarMemory {
    private final long mapping;
    private final long mappingSize;
    private final long address;
    private final long size;
    private final long cleanup;

    FarBlock(long size, long alignment) {
        this.size = size;
        mappingSize = size + alignment;
        mapping = Syscalls.mapZeros(0, mappingSize);
        address = Alignment.roundUp(mapping, alignment);
        try {
            cleanup = LibcCleanups.unmap(mapping, mappingSize);
        } catch (RuntimeException | Error e) {
            LibC.munmap(mapping, mappingSize);
            throw e;
        }
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public void free() {
        UnloadCleanups.cancel(cleanup);
        LibC.munmap(mapping, mappingSize);
    }
}

package dev.tenon.jitlink.x86_64;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.jitlink.memory.Got;
import dev.tenon.jitlink.memory.SyntheticSections;
import java.nio.ByteBuffer;

/** Hands out the bytes of a buffer in order, from its position. Index 0 runs at {@code address}. */
record BumpSections(ByteBuffer memory, long address) implements SyntheticSections {
    @Override
    public Got got() {
        return new Got(this);
    }

    @Override
    public Chunk allocate(Pool pool, int size) {
        int offset = memory.position();
        memory.position(offset + size);
        return new Chunk(memory.slice(offset, size).order(LITTLE_ENDIAN), address + offset);
    }
}

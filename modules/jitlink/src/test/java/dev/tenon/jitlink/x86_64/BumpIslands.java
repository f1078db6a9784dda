package dev.tenon.jitlink.x86_64;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tenon.jitlink.memory.Islands;
import java.nio.ByteBuffer;

/** Hands out the bytes of a buffer in order, from its position. Index 0 runs at {@code address}. */
record BumpIslands(ByteBuffer memory, long address) implements Islands {
    @Override
    public long slotHolding(long value) {
        Island slot = code(Long.BYTES);
        slot.bytes().putLong(value);
        return slot.address();
    }

    @Override
    public Island code(int size) {
        int offset = memory.position();
        memory.position(offset + size);
        return new Island(memory.slice(offset, size).order(LITTLE_ENDIAN), address + offset);
    }
}

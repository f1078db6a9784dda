package dev.tenon.jitlink.memory;

import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory.Pool;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/**
 * Slots and stubs for one part, allocated when a relocation turns out to need them. So no pass has to count them first,
 * and a reference that is in reach costs nothing.
 */
public final class PartIslands implements Islands {
    private static final int FIRST_CHUNK = 64;
    private static final int LARGEST_CHUNK = 8192;
    private static final int ALIGNMENT = 8;

    private final PartMemory memory;
    private final Map<Pool, Chunk> chunks = new EnumMap<>(Pool.class);
    private final Map<Long, Long> slots = new HashMap<>();

    private static final class Chunk {
        final long address;
        final ByteBuffer bytes;

        Chunk(Block block) {
            address = block.address();
            bytes = block.bytes();
        }
    }

    public PartIslands(PartMemory memory) {
        this.memory = memory;
    }

    @Override
    public long slotHolding(long value) {
        Long known = slots.get(value);
        if (known != null) {
            return known;
        }
        Island slot = allocate(Pool.CONSTANTS, Long.BYTES);
        slot.bytes().putLong(value);
        slots.put(value, slot.address());
        return slot.address();
    }

    @Override
    public Island code(int size) {
        return allocate(Pool.CODE, size);
    }

    public Island allocate(Pool pool, int size) {
        int padded = (int) Layout.roundUp(size, ALIGNMENT);
        Chunk chunk = chunks.get(pool);
        if (chunk == null || chunk.bytes.remaining() < padded) {
            int next = chunk == null ? FIRST_CHUNK : Math.min(4 * chunk.bytes.limit(), LARGEST_CHUNK);
            chunk = new Chunk(memory.addBlock(pool, Math.max(next, padded)));
            chunks.put(pool, chunk);
        }
        int offset = chunk.bytes.position();
        chunk.bytes.position(offset + padded);
        return new Island(chunk.bytes.slice(offset, size).order(ByteOrder.LITTLE_ENDIAN), chunk.address + offset);
    }
}

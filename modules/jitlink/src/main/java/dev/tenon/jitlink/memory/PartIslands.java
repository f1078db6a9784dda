package dev.tenon.jitlink.memory;

import dev.tenon.host.Alignment;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory.Pool;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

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
    private final NavigableMap<Long, Chunk> rooms = new TreeMap<>();

    private static final class Chunk {
        final long address;
        final ByteBuffer bytes;

        Chunk(long address, ByteBuffer bytes) {
            this.address = address;
            this.bytes = bytes;
        }

        Island take(int size) {
            int offset = bytes.position();
            bytes.position(offset + (int) Alignment.roundUp(size, ALIGNMENT));
            return new Island(bytes.slice(offset, size).order(ByteOrder.LITTLE_ENDIAN), address + offset);
        }

        boolean serves(long reach, long from, int size) {
            return bytes.remaining() >= size && Math.abs(address + bytes.position() - from) + size < reach;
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

    /** Reserves executable bytes less than this far from an address in the code; null if there are none. */
    public @Nullable Island codeWithin(long reach, long from, int size) {
        for (Chunk chunk : new Chunk[] {roomOf(rooms.ceilingEntry(from)), roomOf(rooms.floorEntry(from))}) {
            if (chunk != null && chunk.serves(reach, from, size)) {
                return chunk.take(size);
            }
        }
        Chunk common = chunkFor(Pool.CODE, size);
        return common.serves(reach, from, size) ? common.take(size) : null;
    }

    private static @Nullable Chunk roomOf(Map.@Nullable Entry<Long, Chunk> entry) {
        return entry == null ? null : entry.getValue();
    }

    /** Opens the layout's rooms, before each time that the code is written. */
    public void emptyRooms() {
        for (Map.Entry<Long, Long> room : memory.rooms().entrySet()) {
            long address = memory.start(Layout.CODE) + room.getKey();
            ByteBuffer bytes = memory.bytes(Layout.CODE)
                    .slice(room.getKey().intValue(), room.getValue().intValue());
            rooms.put(address, new Chunk(address, bytes));
        }
    }

    public Island allocate(Pool pool, int size) {
        return chunkFor(pool, size).take(size);
    }

    private Chunk chunkFor(Pool pool, int size) {
        int padded = (int) Alignment.roundUp(size, ALIGNMENT);
        Chunk chunk = chunks.get(pool);
        if (chunk == null || chunk.bytes.remaining() < padded) {
            int next = chunk == null ? FIRST_CHUNK : Math.min(4 * chunk.bytes.limit(), LARGEST_CHUNK);
            Block block = memory.addBlock(pool, Math.max(next, padded));
            chunk = new Chunk(block.address(), block.bytes());
            chunks.put(pool, chunk);
        }
        return chunk;
    }
}

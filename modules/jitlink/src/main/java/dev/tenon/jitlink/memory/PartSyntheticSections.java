package dev.tenon.jitlink.memory;

import dev.tenon.host.Alignment;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory.Pool;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * GOT entries, stubs and thunks for one part, allocated when a relocation turns out to need them. So no pass has to
 * count them first, and a reference that is in reach costs nothing.
 */
public final class PartSyntheticSections implements SyntheticSections {
    private static final int FIRST_BLOCK = 64;
    private static final int LARGEST_BLOCK = 8192;
    private static final int ALIGNMENT = 8;

    private final PartMemory memory;
    private final Map<Pool, Space> current = new EnumMap<>(Pool.class);
    private final Got got = new Got(this);
    private final NavigableMap<Long, Space> thunkSpaces = new TreeMap<>();

    private static final class Space {
        final long address;
        final ByteBuffer bytes;

        Space(long address, ByteBuffer bytes) {
            this.address = address;
            this.bytes = bytes;
        }

        Chunk take(int size) {
            int offset = bytes.position();
            bytes.position(offset + (int) Alignment.roundUp(size, ALIGNMENT));
            return new Chunk(bytes.slice(offset, size).order(ByteOrder.LITTLE_ENDIAN), address + offset);
        }

        boolean serves(long reach, long from, int size) {
            return bytes.remaining() >= size && Math.abs(address + bytes.position() - from) + size < reach;
        }
    }

    public PartSyntheticSections(PartMemory memory) {
        this.memory = memory;
    }

    @Override
    public Got got() {
        return got;
    }

    /** Reserves executable bytes less than this far from an address in the code; null if there are none. */
    public @Nullable Chunk codeWithin(long reach, long from, int size) {
        for (Space space :
                new Space[] {spaceOf(thunkSpaces.ceilingEntry(from)), spaceOf(thunkSpaces.floorEntry(from))}) {
            if (space != null && space.serves(reach, from, size)) {
                return space.take(size);
            }
        }
        Space common = spaceFor(Pool.CODE, size);
        return common.serves(reach, from, size) ? common.take(size) : null;
    }

    private static @Nullable Space spaceOf(Map.@Nullable Entry<Long, Space> entry) {
        return entry == null ? null : entry.getValue();
    }

    /** Empties the layout's thunk spaces, before each time that the code is written. */
    public void emptyThunkSpaces() {
        for (Map.Entry<Long, Long> space : memory.thunkSpaces().entrySet()) {
            long address = memory.start(Layout.CODE) + space.getKey();
            ByteBuffer bytes = memory.bytes(Layout.CODE)
                    .slice(space.getKey().intValue(), space.getValue().intValue());
            thunkSpaces.put(address, new Space(address, bytes));
        }
    }

    @Override
    public Chunk allocate(Pool pool, int size) {
        return spaceFor(pool, size).take(size);
    }

    private Space spaceFor(Pool pool, int size) {
        int padded = (int) Alignment.roundUp(size, ALIGNMENT);
        Space space = current.get(pool);
        if (space == null || space.bytes.remaining() < padded) {
            int next = space == null ? FIRST_BLOCK : Math.min(4 * space.bytes.limit(), LARGEST_BLOCK);
            Block block = memory.addBlock(pool, Math.max(next, padded));
            space = new Space(block.address(), block.bytes());
            current.put(pool, space);
        }
        return space;
    }
}

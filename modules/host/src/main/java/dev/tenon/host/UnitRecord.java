package dev.tenon.host;

import java.nio.ByteBuffer;

/**
 * A unit's {@code __dso_handle}, where Tenon's helpers note what the unit has registered: {@code struct unit} in
 * unit.h. It is read through its block, so asking needs no {@link Executor}.
 */
public final class UnitRecord {
    public static final int SIZE = 96;

    private static final long MAGIC = 0x74696e756e6f6e65L;
    private static final int HANDLERS = 16;
    private static final int REGISTRY = 24;
    private static final int KNOWN_TO_LIBC = 32;
    private static final int THREAD_DESTRUCTORS = 40;
    private static final int THREAD_DESTRUCTORS_DONE = 48;
    private static final int KNOWN_TO_REGISTRY = 80;
    private static final int IS_RETIRED = 88;

    private final Block block;
    private final ByteBuffer fields;

    /** Writes an empty record into a block of data. */
    public UnitRecord(Block block) {
        this.block = block;
        fields = block.bytes().put(0, new byte[SIZE]).putLong(block.address()).putLong(MAGIC);
    }

    public long address() {
        return block.address();
    }

    /** The address of the unit's newest {@code struct handler}, or 0. */
    public long newestHandler() {
        return fields.getLong(HANDLERS);
    }

    public boolean hasHandlers() {
        return newestHandler() != 0;
    }

    /** The address of the helpers' {@code struct registry}, if the unit has handlers. */
    public long registry() {
        return fields.getLong(REGISTRY);
    }

    /** Whether {@code __cxa_finalize} has something to forget. */
    public boolean isKnownToLibc() {
        return fields.getLong(KNOWN_TO_LIBC) != 0;
    }

    /** Whether the {@link ThreadWatch} may have keys or destructors under the record's address. */
    public boolean isKnownToRegistry() {
        return fields.getLong(KNOWN_TO_REGISTRY) != 0;
    }

    public void markKnownToRegistry() {
        fields.putLong(KNOWN_TO_REGISTRY, 1);
    }

    /** Lets threads destroy a COFF unit's thread-locals before they end. */
    public void retire() {
        fields.putLong(IS_RETIRED, 1);
    }

    /** For COFF, whose adapters keep their own lists. The second count is a semaphore, whose value glibc keeps in the low half of its first word. */
    public boolean awaitsThreadDestructors() {
        return fields.getInt(THREAD_DESTRUCTORS_DONE) != fields.getInt(THREAD_DESTRUCTORS);
    }

    public void free() {
        block.free(0, block.size());
    }
}

package dev.tenon.jitlink.link;

import dev.tenon.host.Block;
import dev.tenon.host.NativeMemory;
import java.util.ArrayList;
import java.util.List;

/** A unit's {@code __dso_handle}, where the helpers keep what it has registered: {@code struct unit} in unit.h. */
public record UnitRecord(Block block) {
    static final int SIZE = 80;

    private static final long MAGIC = 0x74696e756e6f6e65L;
    private static final int HANDLERS = 16;
    private static final int REGISTRY = 24;
    private static final int KNOWN_TO_LIBC = 32;
    private static final int THREAD_DESTRUCTORS = 40;
    private static final int THREAD_DESTRUCTORS_DONE = 48;

    /** A {@code struct handler} in handler_list.h. */
    public record Handler(long address, long function, long argument) {
        public void replaceFunction(long replacement) {
            NativeMemory.putLong(address + 8, replacement);
        }
    }

    static UnitRecord initialize(Block block) {
        block.bytes().put(0, new byte[SIZE]).putLong(block.address()).putLong(MAGIC);
        return new UnitRecord(block);
    }

    public long address() {
        return block.address();
    }

    private long field(int offset) {
        return NativeMemory.getLong(address() + offset);
    }

    public boolean hasHandlers() {
        return field(HANDLERS) != 0;
    }

    public List<Handler> handlers() {
        List<Handler> handlers = new ArrayList<>();
        for (long at = field(HANDLERS); at != 0; at = NativeMemory.getLong(at)) {
            handlers.add(new Handler(at, NativeMemory.getLong(at + 8), NativeMemory.getLong(at + 16)));
        }
        return handlers;
    }

    /** The registry's {@code finalize}, if the unit has handlers. */
    public long finalizeFunction() {
        return NativeMemory.getLong(field(REGISTRY));
    }

    /** The registry's {@code hand_over}, if the unit has handlers. */
    public long handOverFunction() {
        return NativeMemory.getLong(field(REGISTRY) + Long.BYTES);
    }

    public boolean isKnownToLibc() {
        return field(KNOWN_TO_LIBC) != 0;
    }

    /** glibc keeps a semaphore's value in the low half of its first word. */
    boolean awaitsThreadDestructors() {
        return (int) field(THREAD_DESTRUCTORS_DONE) != (int) field(THREAD_DESTRUCTORS);
    }
}

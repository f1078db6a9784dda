package dev.tenon.spark.call;

import dev.tenon.core.Session;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Memory that Java and a function share, which grows as needed. */
final class Buffer {
    private static final long SMALLEST = 4096;

    /** A {@code struct frame} needs this. */
    private static final long ALIGNMENT = 512;

    private final Session session;
    private @Nullable Arena arena;
    private MemorySegment memory = MemorySegment.NULL;

    Buffer(Session session) {
        this.session = session;
    }

    /** Its contents are lost if it has to grow. */
    MemorySegment atLeast(long bytes) {
        if (memory.byteSize() < bytes) {
            free();
            arena = session.newArena();
            memory = arena.allocate(Math.max(SMALLEST, bytes + bytes / 2), ALIGNMENT);
        }
        return memory;
    }

    MemorySegment memory() {
        return memory;
    }

    void free() {
        memory = MemorySegment.NULL;
        if (arena != null) {
            arena.close();
            arena = null;
        }
    }
}

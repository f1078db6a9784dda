package dev.tenon.jitlink.memory;

import dev.tenon.host.CodeMemory.Pool;
import java.nio.ByteBuffer;

/** Memory within reach of the code being relocated, for what the linker adds to it: the GOT, stubs and thunks. */
public interface SyntheticSections {
    Got got();

    Chunk allocate(Pool pool, int size);

    /** Reserves executable bytes. */
    default Chunk code(int size) {
        return allocate(Pool.CODE, size);
    }

    /**
     * Bytes that are written in one place and run in another.
     *
     * @param bytes where to write them: little-endian, from position 0
     * @param address where they run
     */
    record Chunk(ByteBuffer bytes, long address) {}
}

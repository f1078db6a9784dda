package dev.tenon.jitlink.memory;

import java.nio.ByteBuffer;

/** Room, within reach of the code being relocated, for what the linker adds: pointer slots, stubs and thunks. */
public interface Islands {
    /** The address of a read-only 8-byte slot that holds this value. */
    long slotHolding(long value);

    /** Reserves executable bytes. */
    Island code(int size);

    /**
     * Bytes that are written in one place and run in another.
     *
     * @param bytes where to write them: little-endian, from position 0
     * @param address where they run
     */
    record Island(ByteBuffer bytes, long address) {}
}

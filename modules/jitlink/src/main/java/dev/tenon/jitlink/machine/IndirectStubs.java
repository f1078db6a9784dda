package dev.tenon.jitlink.machine;

import java.nio.ByteBuffer;

/**
 * The stubs of a stub unit, through which lazy and replaceable functions are called. They change only registers that no
 * call preserves and no argument is in. Each is written at the buffer's position; {@code base} is the address of its
 * first byte.
 */
public interface IndirectStubs {
    /** A power of two, as is {@link #tableSize}. */
    int lazySize();

    /** Where in a lazy stub a call goes on while its slot is not bound. */
    int unboundOffset();

    int tableSize();

    void putLazy(ByteBuffer code, long base, long slot, int entry, long common);

    /** Writes what lazy stubs have in common, in the size of one. The record begins with where to go. */
    void putLazyCommon(ByteBuffer code, long base, long record);

    /** Writes a jump through a row of the table whose address lies at {@code pointer}. */
    void putThroughTable(ByteBuffer code, long pointer, int row);
}

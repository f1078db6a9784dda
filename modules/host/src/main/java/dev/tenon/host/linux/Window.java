package dev.tenon.host.linux;

import dev.tenon.host.NativeMemory;
import java.nio.ByteBuffer;

/**
 * A range of a process's memory that the JVM writes in place.
 *
 * @param view where the JVM sees it: the same address, unless the process is another
 */
record Window(long address, long view, long size) {
    ByteBuffer bytes() {
        return NativeMemory.buffer(view, size);
    }
}

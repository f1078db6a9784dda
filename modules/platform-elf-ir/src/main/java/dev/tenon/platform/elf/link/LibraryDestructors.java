package dev.tenon.platform.elf.link;

import dev.tenon.host.NativeMemory;
import dev.tenon.jitlink.link.LinkContext;

/**
 * Runs a loaded library's destructors without unloading it, for a JVM that is about to exit: other threads may still be
 * in its code, and by the time the system's loader got to them they could no longer call Java.
 */
final class LibraryDestructors {
    private static final int L_ADDR = 0;
    private static final int L_LD = 16;
    private static final long DT_FINI_ARRAY = 26;
    private static final long DT_FINI_ARRAYSZ = 28;
    private static final long PROT_READ_WRITE = 3;

    private LibraryDestructors() {}

    /** The handle is glibc's {@code struct link_map}. */
    static void run(LinkContext context, long handle) {
        long array = 0;
        long sizeField = 0;
        for (long at = NativeMemory.getLong(handle + L_LD); NativeMemory.getLong(at) != 0; at += 2 * Long.BYTES) {
            if (NativeMemory.getLong(at) == DT_FINI_ARRAY) {
                array = NativeMemory.getLong(handle + L_ADDR) + NativeMemory.getLong(at + Long.BYTES);
            } else if (NativeMemory.getLong(at) == DT_FINI_ARRAYSZ) {
                sizeField = at + Long.BYTES;
            }
        }
        long page = (int) context.host().call(context.runtime().function("getpagesize"), 0, 0, 0, 0);
        long protect = context.runtime().function("mprotect");
        if (array == 0
                || sizeField == 0
                || (int) context.host().call(protect, sizeField & -page, page, PROT_READ_WRITE, 0) != 0) {
            return;
        }
        long size = NativeMemory.getLong(sizeField);
        NativeMemory.putLong(sizeField, 0); // So that the loader does not run them again.
        for (long at = array + size - Long.BYTES; at >= array; at -= Long.BYTES) {
            context.host().call(NativeMemory.getLong(at), 0, 0, 0, 0);
        }
    }
}

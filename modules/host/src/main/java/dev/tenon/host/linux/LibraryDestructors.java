package dev.tenon.host.linux;

import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.FloatState;
import dev.tenon.host.common.ProcessHost;
import dev.tenon.stubs.libc.LibC;

/** Runs a loaded library's {@code DT_FINI_ARRAY} ahead of glibc's loader. */
final class LibraryDestructors {
    private static final long DT_FINI_ARRAY = 26;
    private static final long DT_FINI_ARRAYSZ = 28;

    private LibraryDestructors() {}

    /** The handle is glibc's {@code struct link_map}. */
    static void run(long handle) {
        long array = 0;
        long sizeField = 0;
        for (long at = LinkMap.dynamicSection(handle); NativeMemory.getLong(at) != 0; at += 2 * Long.BYTES) {
            if (NativeMemory.getLong(at) == DT_FINI_ARRAY) {
                array = LinkMap.bias(handle) + NativeMemory.getLong(at + Long.BYTES);
            } else if (NativeMemory.getLong(at) == DT_FINI_ARRAYSZ) {
                sizeField = at + Long.BYTES;
            }
        }
        int writable = Syscalls.PROT_READ | Syscalls.PROT_WRITE;
        if (array == 0
                || sizeField == 0
                || (int) LibC.mprotect(sizeField & -Syscalls.PAGE, Syscalls.PAGE, writable) != 0) {
            return;
        }
        long size = NativeMemory.getLong(sizeField);
        NativeMemory.putLong(sizeField, 0); // So that the loader does not run them again.
        for (long at = array + size - Long.BYTES; at >= array; at -= Long.BYTES) {
            try (FloatState _ = DlHandle.floatState()) {
                ProcessHost.invoke(NativeMemory.getLong(at));
            }
        }
    }
}

package dev.tenon.host.linux;

import dev.tenon.host.common.FloatState;

/** Runs a loaded library's {@code DT_FINI_ARRAY} ahead of glibc's loader. */
final class LibraryDestructors {
    private static final long DT_FINI_ARRAY = 26;
    private static final long DT_FINI_ARRAYSZ = 28;

    private LibraryDestructors() {}

    /** The handle is glibc's {@code struct link_map}. */
    static void run(LinuxProcess process, long handle) {
        long array = 0;
        long sizeField = 0;
        for (long at = LinkMap.dynamicSection(process, handle); process.getLong(at) != 0; at += 2 * Long.BYTES) {
            if (process.getLong(at) == DT_FINI_ARRAY) {
                array = LinkMap.bias(process, handle) + process.getLong(at + Long.BYTES);
            } else if (process.getLong(at) == DT_FINI_ARRAYSZ) {
                sizeField = at + Long.BYTES;
            }
        }
        int writable = Syscalls.PROT_READ | Syscalls.PROT_WRITE;
        if (array == 0
                || sizeField == 0
                || (int) process.call(CFunction.MPROTECT, sizeField & -Syscalls.PAGE, Syscalls.PAGE, writable) != 0) {
            return;
        }
        long size = process.getLong(sizeField);
        process.putLong(sizeField, 0); // So that the loader does not run them again.
        for (long at = array + size - Long.BYTES; at >= array; at -= Long.BYTES) {
            try (FloatState _ = process.floatState()) {
                process.call(process.getLong(at));
            }
        }
    }
}

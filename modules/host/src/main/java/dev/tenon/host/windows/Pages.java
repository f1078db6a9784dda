package dev.tenon.host.windows;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.stubs.kernel32.Kernel32;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The system's calls for virtual memory. Address space is reserved, and counts as memory only once it is committed. */
final class Pages {
    static final long SIZE = 4096;

    static final int READ_ONLY = 0x02;
    static final int READ_WRITE = 0x04;
    static final int EXECUTE_READ = 0x20;

    private static final long OWN_PROCESS = -1;
    private static final int ANY_EXECUTE = 0xf0;
    private static final int MEM_COMMIT = 0x1000;
    private static final int MEM_RESERVE = 0x2000;
    private static final int MEM_DECOMMIT = 0x4000;
    private static final int MEM_RELEASE = 0x8000;

    // MEMORY_BASIC_INFORMATION
    private static final int INFORMATION_SIZE = 48;
    private static final int PROTECT_FIELD = 36;

    private Pages() {}

    /** Returns 0 if the range is taken. With an address of 0, any will do. */
    static long reserve(long address, long size) {
        return Kernel32.VirtualAlloc(address, size, MEM_RESERVE, READ_WRITE);
    }

    static void commit(long address, long size, int protection) {
        if (Kernel32.VirtualAlloc(address, size, MEM_COMMIT, protection) == 0) {
            throw noRoom(size);
        }
    }

    /** Gives whole pages of private memory back, and leaves zeros in their place. */
    static void clear(long address, long size) {
        Kernel32.VirtualFree(address, size, MEM_DECOMMIT);
        commit(address, size, READ_WRITE);
    }

    static void release(long address) {
        if (address != 0) {
            Kernel32.VirtualFree(address, 0, MEM_RELEASE);
        }
    }

    static void flushInstructions(long address, long size) {
        Kernel32.FlushInstructionCache(OWN_PROCESS, address, size);
    }

    static boolean isExecutable(long address) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment information = arena.allocate(INFORMATION_SIZE, Long.BYTES);
            return Kernel32.VirtualQuery(address, information.address(), INFORMATION_SIZE) != 0
                    && (information.get(ValueLayout.JAVA_INT, PROTECT_FIELD) & ANY_EXECUTE) != 0;
        }
    }

    static LinkException noRoom(long size) {
        return Origin.NONE.error(Problem.Kind.HOST_FAILURE, "Windows refuses " + size + " more bytes of memory");
    }
}

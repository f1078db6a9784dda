package dev.tenon.host.llvm;

import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.libc.LibC;
import java.lang.foreign.Arena;

/** For a process that only compiles: limits on the harm that LLVM does when corrupt IR leads it astray. */
public final class ProcessLimits {
    private static final int RLIMIT_DATA = 2;
    private static final int RLIMIT_CORE = 4;

    private ProcessLimits() {}

    public static void forbidCoreDumps() {
        setSoftLimit(RLIMIT_CORE, 0);
    }

    public static void limitMemory(long bytes) {
        setSoftLimit(RLIMIT_DATA, bytes);
    }

    /** This fails only if the hard limit is lower, which serves as well. */
    private static void setSoftLimit(int resource, long value) {
        try (Arena arena = Arena.ofConfined()) {
            long limits = arena.allocate(2 * Long.BYTES, Long.BYTES).address();
            LibC.getrlimit(resource, limits);
            NativeMemory.putLong(limits, value); // rlim_cur
            LibC.setrlimit(resource, limits);
        }
    }
}

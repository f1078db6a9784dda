package dev.tenon.bench;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;

/** A JVM is warm when its compilers have fallen quiet. Until then they take one of the cores that a link could use. */
final class Warming {
    private static final long SLICE_MILLIS = 1_000;
    private static final long QUIET_MILLIS = 30;
    private static final int QUIET_SLICES = 2;

    private static final int MAX_SLICES = 30;
    private static final String LIMIT = "warmup.seconds";

    private Warming() {}

    /** For the JVMs that are started from now on. */
    static void cutShort() {
        System.setProperty(LIMIT, "1");
    }

    static String option() {
        return "-D" + LIMIT + "=" + Integer.getInteger(LIMIT, MAX_SLICES);
    }

    static void untilQuiet(Runnable work) {
        CompilationMXBean compilers = ManagementFactory.getCompilationMXBean();
        int most = Integer.getInteger(LIMIT, MAX_SLICES);
        for (int slice = 0, quiet = 0; slice < most && quiet < QUIET_SLICES; slice++) {
            long before = compilers.getTotalCompilationTime();
            for (long end = System.nanoTime() + SLICE_MILLIS * 1_000_000; System.nanoTime() < end; ) {
                work.run();
            }
            quiet = compilers.getTotalCompilationTime() - before < QUIET_MILLIS ? quiet + 1 : 0;
        }
    }
}

package dev.tenon.tests.api;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** Ends a child JVM that hangs or has failed, and shows what each of its threads was doing. */
public final class Watchdog {
    /** How long nothing may happen. */
    public static final int SECONDS = Integer.getInteger("tenon.patience", 90);

    private Watchdog() {}

    /** Ends the JVM once the count has stood still for too long. */
    public static void watch(LongSupplier progress) {
        Thread.ofPlatform().daemon().name("watchdog").start(() -> {
            long seen = progress.getAsLong();
            long since = System.nanoTime();
            while (System.nanoTime() - since < TimeUnit.SECONDS.toNanos(SECONDS)) {
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
                long now = progress.getAsLong();
                if (now != seen) {
                    seen = now;
                    since = System.nanoTime();
                }
            }
            abort(new AssertionError("no progress for " + SECONDS + " seconds"));
        });
    }

    /** Halts, since the shutdown of a JVM that is in trouble may hang too. */
    public static void abort(Throwable failure) {
        try {
            Thread.interrupted();
            failure.printStackTrace();
            dumpThreads();
        } catch (IOException e) {
            System.err.println("no dump of the threads: " + e);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    /** Only a dump to a file includes the virtual threads. */
    private static void dumpThreads() throws IOException {
        Path file = Files.createTempDirectory("threads").resolve("dump");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        System.err.println(Files.readString(file));
        Files.delete(file);
        Files.delete(file.getParent());
    }
}

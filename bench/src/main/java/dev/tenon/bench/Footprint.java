package dev.tenon.bench;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/** What this process holds: bytes of heap and of resident memory, mappings and file descriptors. */
record Footprint(long heap, long resident, long mappings, long descriptors) {
    /** The JVM gives back the pooled working memory of its compilers every five seconds. */
    private static final Duration SETTLING = Duration.ofSeconds(6);

    static Footprint settled() throws IOException, JMException, InterruptedException {
        Thread.sleep(SETTLING);
        return afterCollection();
    }

    static Footprint afterCollection() throws IOException, JMException {
        System.gc();
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        trimNativeHeap();
        return new Footprint(heap, residentBytes(), countMappings(), countDescriptors());
    }

    static long countMappings() throws IOException {
        try (Stream<String> lines = Files.lines(Path.of("/proc/self/maps"))) {
            return lines.count();
        }
    }

    void print(String prefix) {
        Figures.print(prefix + ".heap", heap);
        Figures.print(prefix + ".resident", resident);
        Figures.print(prefix + ".mappings", mappings);
        Figures.print(prefix + ".descriptors", descriptors);
    }

    /** The JIT compiler frees memory that malloc would otherwise keep, and in which a leak could hide. */
    private static void trimNativeHeap() throws JMException {
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        ManagementFactory.getPlatformMBeanServer().invoke(commands, "systemTrimNativeHeap", null, null);
    }

    private static long residentBytes() throws IOException {
        return 1024 * Long.parseLong(Machine.field("/proc/self/status", "VmRSS").replace(" kB", ""));
    }

    private static long countDescriptors() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.count();
        }
    }
}

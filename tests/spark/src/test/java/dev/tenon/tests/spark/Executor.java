package dev.tenon.tests.spark;

import java.io.IOException;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** What an executor's process is like, as a task in it finds. */
record Executor(long processId, long heap, long resident, long shared, long descriptors, long children, boolean hasLlvm)
        implements Serializable {
    /** Spark deals the tasks of a job out in turn, so on an idle cluster they reach every executor. */
    static List<Executor> all(SparkSession spark, int slots) {
        Map<Long, Executor> byProcess = new TreeMap<>();
        JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(Collections.nCopies(slots, 0), slots)
                .map(_ -> own())
                .collect()
                .forEach(executor -> byProcess.put(executor.processId, executor));
        return List.copyOf(byProcess.values());
    }

    private static synchronized Executor own() throws IOException {
        System.gc();
        List<String> status = Files.readAllLines(Path.of("/proc/self/status"));
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return new Executor(
                    ProcessHandle.current().pid(),
                    ManagementFactory.getMemoryPoolMXBeans().stream()
                            .filter(pool -> pool.getType() == MemoryType.HEAP)
                            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                            .sum(),
                    bytes(status, "VmRSS:"),
                    bytes(status, "RssShmem:"),
                    descriptors.count(),
                    ProcessHandle.current().children().count(),
                    Files.readString(Path.of("/proc/self/maps")).contains("libLLVM"));
        }
    }

    private static long bytes(List<String> status, String field) {
        String line = status.stream()
                .filter(each -> each.startsWith(field))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) * 1024;
    }
}

package dev.tenon.tests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Processes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

/** The application that the tests share: two executor processes, each of which runs two tasks at once. */
final class Cluster {
    static final int EXECUTORS = 2;
    static final int SLOTS = 2 * EXECUTORS;

    private static final SparkSession FIRST = start();
    private static final String TABLE = writeTable();

    private Cluster() {}

    private static SparkSession start() {
        SparkSession.Builder builder = SparkSession.builder()
                .master("local-cluster[2,2,1024]")
                .config("spark.jars", SparkHome.tenonsJars())
                .config("spark.executor.extraClassPath", SparkHome.TEST_CLASSES.toString())
                .config("spark.executor.extraJavaOptions", SparkHome.QUICK_JVM + " -Xms1g -XX:+AlwaysPreTouch")
                .config("spark.task.maxFailures", "1")
                .config(
                        "spark.sql.warehouse.dir",
                        SparkHome.FOLDER.resolve("warehouse").toString())
                .config("spark.locality.wait", "0")
                .config("spark.sql.parquet.columnarReaderBatchSize", "100")
                .config("spark.sql.inMemoryColumnarStorage.batchSize", "100");
        SparkHome.SETTINGS.forEach(builder::config);
        return builder.getOrCreate();
    }

    /** Seeded rows of every type, a fifth of the values null, with extremes, empty strings and long ones. */
    private static String writeTable() {
        Map<String, String> columns = Map.ofEntries(
                Map.entry("boolean", "h % 2 = 0"),
                Map.entry("tinyint", "pmod(h, 256) - 128"),
                Map.entry("smallint", "pmod(h, 65536) - 32768"),
                Map.entry("int", "h >> 32"),
                Map.entry(
                        "bigint",
                        "CASE id % 50 WHEN 0 THEN -9223372036854775808 WHEN 1 THEN 9223372036854775807 ELSE h END"),
                Map.entry("float", "if(id % 50 = 0, float('NaN'), h / 1e9)"),
                Map.entry("double", "if(id % 50 = 0, double('-Infinity'), h / 1e3)"),
                Map.entry("date", "date_from_unix_date(int(h % 20000))"),
                Map.entry("timestamp", "timestamp_micros(h >> 14)"),
                Map.entry("timestamp_ntz", "timestamp_micros(h >> 14)"),
                Map.entry("string", "repeat(substr('aé漢😀 z', 1 + pmod(h, 7)), if(id % 97 = 0, 3000, int(id % 4)))"),
                Map.entry("binary", "unhex(repeat(hex(h) || '00ff', int(id % 3)))"));
        List<String> values = columns.entrySet().stream()
                .map(column -> "CAST(if(hash(id, '%1$s') %% 5 = 0, NULL, %2$s) AS %1$s) AS a_%1$s"
                        .formatted(column.getKey(), column.getValue()))
                .sorted()
                .toList();
        String folder = SparkHome.FOLDER.resolve("table").toString();
        FIRST.sql("SELECT id, id % 4 AS small, int(id / 700) AS part, " + String.join(", ", values)
                        + " FROM (SELECT id, xxhash64(id) AS h FROM range(0, 2000, 1, 2))")
                .write()
                .partitionBy("part")
                .parquet(folder);
        return folder;
    }

    /** A session of its own, with the rows as the view {@code t}, once both executors are there. */
    static SparkSession session() {
        awaitExecutors();
        SparkSession spark = FIRST.newSession();
        spark.read().parquet(TABLE).createOrReplaceTempView("t");
        return spark;
    }

    static void awaitExecutors() {
        await("both executors", () -> FIRST.sparkContext().getExecutorIds().size() == EXECUTORS);
    }

    static String executorIds() {
        return CollectionConverters.asJava(FIRST.sparkContext().getExecutorIds()).stream()
                .sorted()
                .toList()
                .toString();
    }

    static List<Executor> executors() {
        List<Executor> reached = new ArrayList<>();
        await("a job to reach every executor", () -> {
            reached.clear();
            reached.addAll(Executor.all(FIRST, SLOTS));
            return reached.size() == EXECUTORS;
        });
        return reached;
    }

    static List<Long> processIds() {
        return executors().stream().map(Executor::processId).toList();
    }

    static List<String> rows(SparkSession spark, String query) {
        return spark.sql(query).collectAsList().stream().map(Row::json).sorted().toList();
    }

    /** Each expression must equal its reference in every row of the source. */
    static void assertAgree(SparkSession spark, String source, Map<String, String> references) {
        List<String> expressions = List.copyOf(references.keySet());
        List<String> counts = expressions.stream()
                .map(expression -> "count_if(NOT (%s) <=> (%s))".formatted(expression, references.get(expression)))
                .toList();
        Row wrong = spark.sql("SELECT %s, count(*) FROM %s".formatted(String.join(", ", counts), source))
                .collectAsList()
                .getFirst();
        assertThat(wrong.getLong(counts.size())).as("rows").isPositive();
        for (int i = 0; i < counts.size(); i++) {
            assertThat(wrong.getLong(i))
                    .as("rows in which %s is wrong", expressions.get(i))
                    .isZero();
        }
    }

    static void await(String what, Callable<Boolean> condition) {
        long end = System.nanoTime() + Duration.ofSeconds(Processes.SECONDS).toNanos();
        try {
            while (!condition.call()) {
                assertThat(end - System.nanoTime())
                        .as("time left to wait for %s", what)
                        .isPositive();
                Thread.sleep(50);
            }
        } catch (Exception e) {
            throw new AssertionError(what, e);
        }
    }
}

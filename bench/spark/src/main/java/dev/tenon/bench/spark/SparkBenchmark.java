package dev.tenon.bench.spark;

import dev.tenon.spark.NativeFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/**
 * Sums native functions and Java UDFs over Parquet, on one executor and on two. A figure is a planned query's time, divided by
 * its rows: the median of rounds in which the queries take turns.
 */
public final class SparkBenchmark {
    private static final long ROWS_OF_A_FILE = 4_000_000;

    /** Each query, with the one whose sum it must have. */
    private enum Query {
        INTEGERS("n", "n"),

        TRIVIAL_UDF("trivial_udf(n)", "trivial_udf(n)"),
        TRIVIAL("trivial(n)", "trivial_udf(n)"),
        TRIVIAL_BATCH("trivial_batch(n)", "trivial_udf(n)"),
        DOUBLES("x", "x"),
        SERIES_UDF("series_udf(x)", "series_udf(x)"),
        SERIES("series_batch(x)", "series_udf(x)"),
        SERIES_ISOLATED("series_isolated(x)", "series_udf(x)");

        final String call;
        final String reference;

        Query(String call, String reference) {
            this.call = call;
            this.reference = reference;
        }
    }

    private final SparkSession spark;
    private final int files;
    private final Set<Query> queries;
    private final Map<String, Double> sums = new HashMap<>();

    private SparkBenchmark(SparkSession spark, int files, Set<Query> queries) {
        this.spark = spark;
        this.queries = queries;
        this.files = files;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        boolean quick = List.of(arguments).contains("--quick");
        SparkSession spark = SparkSession.builder()
                .master("local-cluster[2,1,1024]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.master.rest.enabled", false)
                .config("spark.sql.adaptive.enabled", false)
                .getOrCreate();
        try {
            new SparkBenchmark(spark, quick ? 2 : 16, chosen(List.of(arguments))).run(quick ? 1 : 7);
        } finally {
            spark.stop();
        }
    }

    private static Set<Query> chosen(List<String> arguments) {
        if (arguments.contains("trivial")) {
            return EnumSet.range(Query.INTEGERS, Query.TRIVIAL_BATCH);
        }
        return EnumSet.range(arguments.contains("series") ? Query.DOUBLES : Query.INTEGERS, Query.SERIES_ISOLATED);
    }

    private void run(int rounds) throws IOException, InterruptedException {
        spark.read().parquet(table().toString()).createOrReplaceTempView("t");
        register();
        measure(2, rounds == 1 ? 0 : 5); // for the JIT
        Times two = measure(2, rounds);
        spark.sparkContext().killExecutor("1");
        Times one = measure(1, rounds);

        System.out.println("| Work | Tenon | Against | Ratio |\n|---|---|---|---|");
        for (Times times : List.of(one, two)) {
            String on = times.executors == 1 ? ", one executor" : ", two executors";
            row("A trivial scalar function" + on, times.of(Query.TRIVIAL), "a Java UDF", times.of(Query.TRIVIAL_UDF));
            row(
                    "The same as a batch function" + on,
                    times.of(Query.TRIVIAL_BATCH),
                    "a Java UDF",
                    times.of(Query.TRIVIAL_UDF));
            row(
                    "A batch function that vectorizes" + on,
                    times.of(Query.SERIES),
                    "a Java UDF",
                    times.of(Query.SERIES_UDF));
            row("The same, isolated" + on, times.of(Query.SERIES_ISOLATED), "in process", times.of(Query.SERIES));
        }
        row("The scalar function on two executors", two.of(Query.TRIVIAL), "on one", one.of(Query.TRIVIAL));
        row("The batch function on two executors", two.of(Query.SERIES), "on one", one.of(Query.SERIES));
        row(
                "The trivial scalar function, one executor",
                one.of(Query.TRIVIAL),
                "its column alone",
                one.of(Query.INTEGERS));
        row(
                "The batch function that vectorizes, one executor",
                one.of(Query.SERIES),
                "its column alone",
                one.of(Query.DOUBLES));
        System.out.printf(
                Locale.ROOT,
                "%n- %,d rows; %d cores; Spark %s; Java %s%n",
                files * ROWS_OF_A_FILE,
                Runtime.getRuntime().availableProcessors(),
                spark.version(),
                Runtime.version());
    }

    private static void row(String work, double tenon, String peer, double against) {
        if (Double.isNaN(tenon)) {
            return;
        }
        System.out.printf(
                Locale.ROOT,
                "| %s | %.3g ns | %s %.3g ns | %.3gx %s |%n",
                work,
                tenon,
                peer,
                against,
                Math.max(tenon / against, against / tenon),
                tenon < against ? "faster" : "slower");
    }

    private record Times(int executors, Map<Query, List<Double>> nanosForARow) {
        double of(Query query) {
            List<Double> sorted = nanosForARow.getOrDefault(query, List.of()).stream()
                    .sorted()
                    .toList();
            return sorted.isEmpty() ? Double.NaN : sorted.get(sorted.size() / 2);
        }
    }

    private Times measure(int executors, int rounds) throws InterruptedException {
        while (spark.sparkContext().getExecutorIds().size() != executors) {
            Thread.sleep(100);
        }
        Times times = new Times(executors, new EnumMap<>(Query.class));
        for (int round = 0; round < rounds; round++) {
            for (Query query : queries) {
                times.nanosForARow
                        .computeIfAbsent(query, _ -> new ArrayList<>())
                        .add(time(query));
            }
        }
        return times;
    }

    private double time(Query query) {
        Dataset<Row> frame = spark.sql("SELECT sum(" + query.call + ") FROM t");
        frame.queryExecution().executedPlan();
        long start = System.nanoTime();
        Number sum = frame.collectAsList().getFirst().getAs(0);
        long nanos = System.nanoTime() - start;
        // The partitions' sums are added in any order.
        if (Math.abs(sum.doubleValue() / sums.computeIfAbsent(query.reference, _ -> sum.doubleValue()) - 1) > 1e-9) {
            throw new IllegalStateException(query.call + " disagrees with " + query.reference);
        }
        return nanos / (double) (files * ROWS_OF_A_FILE);
    }

    /** One file under several names, which the system keeps in memory. Decompressing would hide what the calls cost. */
    private Path table() throws IOException {
        Path folder = Path.of("table").toAbsolutePath();
        spark.range(0, ROWS_OF_A_FILE, 1, 1)
                .selectExpr("xxhash64(id) >>> 34 AS n", "rand(1) AS x")
                .write()
                .option("compression", "none")
                .parquet(folder.toString());
        Path file;
        try (Stream<Path> written = Files.list(folder)) {
            file = written.filter(path -> path.toString().endsWith(".parquet"))
                    .findFirst()
                    .orElseThrow();
        }
        for (int i = 1; i < files; i++) {
            Files.createLink(folder.resolve(i + ".parquet"), file);
        }
        return folder;
    }

    private void register() {
        Path kernels = Path.of("kernels.o");
        NativeFunction.scalar("trivial", "(bigint) -> bigint").from(kernels).register(spark);
        NativeFunction.batch("trivial_batch", "(bigint) -> bigint")
                .from(kernels)
                .register(spark);
        NativeFunction.batch("series_batch", "(double) -> double").from(kernels).register(spark);
        NativeFunction.batch("series_isolated", "(double) -> double")
                .symbol("series_batch")
                .isolated()
                .from(kernels)
                .register(spark);
        spark.udf().register("trivial_udf", (UDF1<Long, Long>) n -> n * 3 + 1, DataTypes.LongType);
        spark.udf().register("series_udf", (UDF1<Double, Double>) SparkBenchmark::series, DataTypes.DoubleType);
    }

    /** C's compiler folds these into constants, so Java should not divide for each row either. */
    private static final double[] COEFFICIENTS = IntStream.iterate(32, k -> k > 0, k -> k - 1)
            .mapToDouble(k -> (k % 2 == 1 ? 1.0 : -1.0) / k)
            .toArray();

    private static double series(double x) {
        double sum = 0;
        for (double coefficient : COEFFICIENTS) {
            sum = (sum + coefficient) * x;
        }
        return sum;
    }
}

package dev.tenon.tests.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.spark.NativeFunction;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batch functions in all manner of plans. {@code divide} fails for a zero, and {@code batch_size} tells its batch's size. */
class PlansTest extends WithSession {
    private NativeFunction divide;

    @BeforeEach
    void registerFunctions() {
        divide = register(NativeFunction.batch("divide", "(bigint, bigint) -> bigint"), Inputs.functions());
        register(NativeFunction.batch("batch_size", "(bigint) -> bigint"), Inputs.functions());
    }

    private void assertSameAsSpark(String query) {
        List<String> expected = spark.sql(query.replace("divide(", "div(")).collectAsList().stream()
                .map(Row::toString)
                .sorted()
                .toList();

        assertThat(spark.sql(query).collectAsList().stream().map(Row::toString).sorted())
                .as(query)
                .isNotEmpty()
                .isEqualTo(expected);
    }

    private String planOf(String query) {
        Dataset<Row> frame = spark.sql(query);
        frame.collectAsList();
        return frame.queryExecution().executedPlan().toString().replaceAll("(?s)\\+- == Initial Plan.*", "");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT divide(divide(id, 2) + 1, small + 1), divide(id, 2), a_string FROM t",
                "SELECT if(small = 0, -1, divide(id, small)), small <> 0 AND divide(id, small) > 9, small = 0 OR divide(a_int, small) > 9 FROM t",
                "SELECT CASE WHEN small = 0 THEN 0 WHEN divide(id, small) > 99 THEN divide(9, small) WHEN small = 1 THEN 1 ELSE divide(id, small - 1) END FROM t",
                "SELECT if(small > 0, if(rand(3) < 0.5, divide(id, small), 0), -1), small > 1 AND (a_boolean OR divide(9, small - 1) > 4) FROM t",
                "SELECT coalesce(if(small = 0, 7, a_int), divide(id, small)) FROM t",
                "SELECT divide(id, small) FROM t WHERE small <> 0 AND part = 1",
                "SELECT divide(id, small - 1) FROM t WHERE small <> 0 AND divide(3, small) < 3 AND divide(id, small - 1) > 5",
                "SELECT id FROM t WHERE divide(part, 2) = 1",
                "SELECT id FROM t WHERE divide(small, 1) > 0 AND id % small = 1",
                "SELECT sum(divide(id, small)) FILTER (WHERE small > 0), count(DISTINCT divide(id, 7)) FROM t",
                "SELECT count(DISTINCT divide(id, 7)), count(DISTINCT divide(id, 9)) FROM t",
                "SELECT divide(id, 300), divide(sum(divide(id, 3)), count(*)) FROM t GROUP BY 1 HAVING divide(max(id), 100) > 3",
                "SELECT a.id, divide(a.id, b.small) FROM t a JOIN t b ON divide(a.id, 2) = b.id AND b.small > 0",
                "SELECT /*+ MERGE(b) */ a.id, q FROM t a LEFT JOIN (SELECT id, divide(id, small) q FROM t WHERE small > 0) b USING (id)",
                "SELECT divide(id, (SELECT max(divide(id, 500)) FROM t)), (SELECT sum(divide(b.id, 3)) FROM t b WHERE b.small = a.small) FROM t a",
                "SELECT id FROM t WHERE id IN (SELECT divide(id, small) FROM t WHERE small > 1)",
                "SELECT sum(divide(id, 3)) OVER (PARTITION BY small ORDER BY id), transform(array(1, 2), x -> divide(id, x)) FROM t",
                "SELECT divide(id, 3), a FROM (SELECT id, named_struct('m', map(id, array(a_string)), 'n', NULL, 'i', make_interval(small)) a FROM t DISTRIBUTE BY id)",
                "SELECT id FROM t ORDER BY divide(id, 7) DESC, id LIMIT 20",
                "SELECT divide(id, 2) FROM range(0, 3, 1, 8) UNION ALL SELECT divide(id, 0) FROM t WHERE hash(id) = 1",
                "SELECT divide(bigint(rand(1) * 1000), 3), divide(monotonically_increasing_id(), 2) FROM range(0, 500, 1, 3) WHERE rand(2) < 0.5 AND divide(id, 2) > 9",
                "SELECT input_file_name(), divide(id, 3) FROM t WHERE divide(id, 2) > 9",
                "SELECT * FROM (SELECT id, divide(id, 3) AS third FROM t) WHERE third > 600 AND id % 2 = 0",
            })
    void agreesWithSparksDivision(String query) {
        assertSameAsSpark(query);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT batch_size(id), a_string FROM t",
                "SELECT sum(batch_size(id + 1)) FROM t WHERE small > 0 AND part < 2",
                "SELECT batch_size(small) FROM t WHERE divide(id, 2) > 9",
            })
    void aColumnarSourceStaysColumnar(String query) {
        List<String> operators =
                planOf(query).lines().filter(line -> !line.isBlank()).toList();

        assertThat(operators.stream()
                        .dropWhile(line -> !line.contains("ColumnarToRow"))
                        .skip(1))
                .hasSizeGreaterThan(1)
                .allMatch(line -> line.contains("NativeBatch") || line.contains("FileScan parquet"));
    }

    @Test
    void aScanKeepsItsFiltersAndReadsOnlyWhatIsNeeded() {
        spark.conf().set("spark.sql.maxMetadataStringLength", 1000);

        assertThat(planOf("SELECT a_int FROM t WHERE divide(id, 2) > 9 AND abs(part) = 1 AND small > 1"))
                .containsPattern("PartitionFilters: .*\\(abs\\(part#\\d+\\) = 1\\)")
                .contains("GreaterThan(small,1)", "ReadSchema: struct<id:bigint,small:bigint,a_int:int>");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT max(batch_size(id)) FROM t",
                "SELECT max(batch_size(id)) FROM range(0, 1000, 1, 2)",
                "SELECT max(size) FROM (SELECT batch_size(sum(id)) size FROM range(0, 1000, 1, 1) GROUP BY id)",
            })
    void batchesAreFull(String query) {
        assertThat(spark.sql(query).as(Encoders.LONG()).collectAsList()).containsExactly(100L);
    }

    @Test
    void anIsolatedFunctionGetsSeveralBatchesAtOnce() {
        spark.conf().set("spark.sql.parquet.columnarReaderBatchSize", 1001);
        register(NativeFunction.batch("divide", "(bigint, bigint) -> bigint").isolated(), Inputs.functions());
        register(NativeFunction.batch("batch_size", "(bigint) -> bigint").isolated(), Inputs.functions());
        String folder = SparkHome.FOLDER.resolve("long").toString();
        spark.range(0, 70_000, 1, 1)
                .selectExpr("id", "nullif(id % 7, 3) AS small", "nullif(id % 3, 0) = 1 AS flag")
                .write()
                .parquet(folder);
        spark.read().parquet(folder).createOrReplaceTempView("t");

        assertSameAsSpark(
                "SELECT flag, small, count(*), sum(divide(id, small)) FROM t WHERE small IS DISTINCT FROM 0 GROUP BY ALL");
        assertThat(spark.sql("SELECT DISTINCT batch_size(id) FROM t")
                        .as(Encoders.LONG())
                        .collectAsList())
                .containsOnly(33_033L, 3_934L);
    }

    @Test
    void cachedDataAndTheOtherInterfaceOfSources() {
        spark.conf().set("spark.sql.sources.useV1SourceList", "");
        spark.read().parquet(spark.table("t").inputFiles()).createOrReplaceTempView("v2");
        spark.sql("CACHE TABLE cached AS SELECT id, small, divide(id, 5) AS fifth FROM v2 WHERE small < 3");

        for (String source : List.of("v2", "cached")) {
            String query =
                    "SELECT small, sum(divide(id, small)) FROM %s WHERE small > 0 GROUP BY small".formatted(source);
            assertSameAsSpark(query);
            assertThat(planOf(query)).containsPattern("ColumnarToRow\\s+\\+- NativeBatch");
        }
        spark.sql("UNCACHE TABLE cached");
    }

    @Test
    void equalCallsShareAnExchange() {
        String side = "(SELECT divide(id, 3) AS q FROM t WHERE small > 0)";

        assertThat(planOf("SELECT /*+ MERGE(a) */ count(*) FROM %s a JOIN %s b USING (q)".formatted(side, side)))
                .contains("ReusedExchange");
    }

    @Test
    void aFilterOnAResultDoesNotRepeatTheCall() {
        assertThat(planOf("SELECT * FROM (SELECT divide(id, 3) AS third FROM t) WHERE third > 9"))
                .containsOnlyOnce("divide(");
    }

    @Test
    void theConditionsOfALongCaseAreNotRepeated() {
        String query = IntStream.range(1, 30)
                .mapToObj(i -> "WHEN pmod(id, 30) = %1$d THEN divide(id, id %% 30 - %1$d + 1)".formatted(i))
                .collect(Collectors.joining(" ", "SELECT CASE ", " END FROM t"));
        spark.conf().set("spark.sql.debug.maxToStringFields", 1000);

        assertSameAsSpark(query);
        assertThat(planOf(query).split("pmod\\(")).hasSizeLessThan(5 * 30);
    }

    @Test
    void theFirstRowsOfASortNeedNoWholeSort() {
        String query = "SELECT divide(id, 2) FROM (SELECT id FROM t ORDER BY id LIMIT 3)";

        assertSameAsSpark(query);
        assertThat(planOf(query)).contains("TakeOrderedAndProject");
    }

    @Test
    void aStreamCallsInBatches(@TempDir Path checkpoint) throws StreamingQueryException, TimeoutException {
        String folder = Path.of(URI.create(spark.table("t").inputFiles()[0]))
                .getParent()
                .toString();
        Dataset<Row> whole = spark.read().parquet(folder);

        spark.readStream()
                .schema(whole.schema())
                .parquet(folder)
                .where("small > 0")
                .selectExpr("divide(id, small) AS q", "batch_size(id) AS size")
                .writeStream()
                .format("memory")
                .queryName("streamed")
                .option("checkpointLocation", checkpoint.toString())
                .trigger(Trigger.AvailableNow())
                .start()
                .awaitTermination();

        assertThat(spark.sql("SELECT sum(q), max(size) FROM streamed").collectAsList())
                .isEqualTo(whole.where("small > 0")
                        .selectExpr("sum(id div small)", "75L")
                        .collectAsList());
    }

    @Test
    void aLongChainOfCallsIsPlanned() {
        Dataset<Row> frame = spark.read()
                .option("inferSchema", true)
                .csv(spark.range(3).selectExpr("string(id)").as(Encoders.STRING()))
                .toDF("n");
        for (int i = 0; i < 30; i++) {
            frame = frame.select(divide.apply(col("n").plus(col("n")), lit(2)).as("n"));
        }

        assertThat(frame.as(Encoders.LONG()).collectAsList()).containsExactlyInAnyOrder(0L, 1L, 2L);
    }

    @Test
    void aColumnWorksInASessionThatHasNoBatchPlans() {
        SparkSession other = spark.newSession();

        assertThat(other.range(1, 3)
                        .select(divide.apply(col("id"), col("id")))
                        .as(Encoders.LONG())
                        .collectAsList())
                .containsExactly(1L, 1L);
    }
}

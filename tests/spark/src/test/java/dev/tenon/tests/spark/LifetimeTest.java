package dev.tenon.tests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.spark.NativeFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When a function is linked and unloaded, as counted.c notes it. */
class LifetimeTest extends WithSession {
    private static final long MIB = 1 << 20;

    private Path log;

    @BeforeEach
    void makeLog() throws IOException {
        log = Files.createTempFile(SparkHome.FOLDER, "links", "");
    }

    private NativeFunction.Builder version(int number) {

        Path object = Inputs.counted(number, log);
        NativeFunction.Builder function =
                NativeFunction.scalar("counted", "(bigint) -> bigint").from(object);
        assertThat(object.toFile().delete()).isTrue();
        return function;
    }

    private Dataset<Long> query(int tasks) {
        return spark.sql("SELECT counted(id) FROM range(0, %1$d, 1, %1$d)".formatted(tasks))
                .as(Encoders.LONG());
    }

    private List<Long> noted(String event) throws IOException {
        return Files.readAllLines(log).stream()
                .filter(line -> line.startsWith(event))
                .map(line -> Long.valueOf(line.substring(1)))
                .sorted()
                .toList();
    }

    /** Spark may give one executor all of a job, so this goes on until there have been so many links. */
    private void runOnEveryExecutor(long version, int links) {
        Cluster.await(links + " links", () -> {
            assertThat(query(Cluster.SLOTS).collectAsList()).containsOnly(version);
            return noted("+").size() >= links;
        });
    }

    private void awaitLinked(int count) {
        Cluster.await(
                count + " links to be left",
                () -> noted("+").size() - noted("-").size() == count);
    }

    @Test
    void eachExecutorLinksOnceAndUnloadsWhenTheFunctionIsClosed() throws IOException {
        NativeFunction function = register(version(1));
        for (int job = 0; job < 3; job++) {
            runOnEveryExecutor(1, Cluster.EXECUTORS);
            Cluster.executors(); // This collects their garbage.
        }
        assertThat(noted("+")).isEqualTo(Cluster.processIds());
        assertThat(noted("-")).isEmpty();

        function.close();

        awaitLinked(0);
    }

    @Test
    void anIsolatedFunctionHasOneProcessForEachExecutorUntilSqlDropsIt() throws IOException {
        register(version(1).isolated());
        runOnEveryExecutor(1, Cluster.EXECUTORS);
        List<Long> processes = noted("+");
        assertThat(processes).hasSize(Cluster.EXECUTORS).doesNotContainAnyElementsOf(Cluster.processIds());

        spark.sql("DROP TEMPORARY FUNCTION counted");

        awaitLinked(0);
        Cluster.await(
                "the processes to end",
                () -> processes.stream().allMatch(id -> ProcessHandle.of(id).isEmpty()));
    }

    @Test
    void aNewVersionServesLaterQueriesAndAnEarlierQueryKeepsItsOwn() {
        NativeFunction first = register(version(1));
        Dataset<Long> earlier = query(4);
        assertThat(earlier.collectAsList()).containsOnly(1L);

        register(version(2));
        awaitLinked(0);
        first.close();

        assertThat(query(4).collectAsList()).containsOnly(2L);
        assertThat(earlier.collectAsList()).containsOnly(1L);
        assertThat(earlier.union(query(4)).distinct().collectAsList()).containsExactlyInAnyOrder(1L, 2L);
    }

    @Test
    void aSessionThatIsLetGoTakesItsFunctionsWithIt() throws IOException {
        SparkSession other = spark.newSession();
        version(1).register(other);
        other.sql("SELECT counted(id) FROM range(1)").collectAsList();
        assertThat(noted("+")).hasSize(1);

        other = null;

        Cluster.await("the function to go", () -> {
            System.gc();
            return noted("-").size() == 1;
        });
    }

    @Test
    void theReplacementOfAKilledExecutorLinksAgain() throws IOException {
        register(version(1));
        runOnEveryExecutor(1, Cluster.EXECUTORS);
        List<Long> before = Cluster.processIds();
        String executors = Cluster.executorIds();

        ProcessHandle.of(before.getFirst()).orElseThrow().destroyForcibly();
        Cluster.await("another executor", () -> !Cluster.executorIds().equals(executors));
        assertThat(Cluster.processIds()).doesNotContain(before.getFirst());

        runOnEveryExecutor(1, Cluster.EXECUTORS + 1);
        assertThat(noted("+"))
                .hasSize(Cluster.EXECUTORS + 1)
                .containsAll(before)
                .containsAll(Cluster.processIds());
    }

    /** If they stayed, 100 versions would take 100 MiB of the heap, as much of shared memory, and 1,600 MiB besides. */
    @Test
    void aHundredVersionsLeaveMemoryFlat() throws IOException {
        List<Executor> before = afterVersions(1, 10);
        List<Executor> after = afterVersions(11, 110);

        assertThat(noted("+")).hasSize(110 * Cluster.EXECUTORS);
        for (int i = 0; i < Cluster.EXECUTORS; i++) {
            Executor start = before.get(i);
            Executor end = after.get(i);

            assertThat(end.processId()).isEqualTo(start.processId());
            assertThat(end.heap() - start.heap()).as("heap").isLessThan(25 * MIB);
            assertThat(end.shared() - start.shared()).as("shared memory").isLessThan(25 * MIB);
            assertThat(end.resident() - start.resident()).as("resident memory").isLessThan(160 * MIB);
            assertThat(end.descriptors() - start.descriptors())
                    .as("descriptors")
                    .isLessThan(25);
        }
    }

    private List<Executor> afterVersions(int first, int last) {
        for (int number = first; number <= last; number++) {
            register(version(number));
            runOnEveryExecutor(number, number * Cluster.EXECUTORS);
        }
        awaitLinked(Cluster.EXECUTORS);
        return Cluster.executors();
    }
}

package dev.tenon.tests.spark;

import static dev.tenon.tests.spark.Cluster.assertAgree;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.spark.NativeFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.spark.sql.Encoders;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes wrong in a function fails its task with the cause, and no executor is lost. */
class FailuresTest extends WithSession {
    private static final String OF_A_ROW = "(bigint) -> bigint";

    private final String executors = Cluster.executorIds();

    @AfterEach
    void theExecutorsLive() {
        assertThat(Cluster.executorIds()).isEqualTo(executors);
    }

    private static NativeFunction.Builder function(String symbol) {
        return (symbol.endsWith("_batch") ? NativeFunction.batch("f", OF_A_ROW) : NativeFunction.scalar("f", OF_A_ROW))
                .symbol(symbol);
    }

    private AbstractThrowableAssert<?, ?> assertFails(String call) {
        return assertThatThrownBy(() ->
                        spark.sql("SELECT " + call + " FROM range(0, 10, 1, 1)").collectAsList())
                .hasMessageContaining("native function 'f': ");
    }

    /** One task, since picky.cpp counts its results. */
    private void assertStillWorks() {
        assertAgree(spark, "range(10, 1000, 1, 1)", Map.of("f(id)", "id"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"crashes", "crashes_batch"})
    void aCrashComesWithItsBacktrace(String symbol) {
        List<Long> processes = Cluster.processIds();
        register(function(symbol).isolated(), Inputs.faults());

        for (int i = 0; i < 3; i++) {
            assertFails("f(id)")
                    .hasMessageContainingAll(
                            "its process got SIGSEGV at address 0x0",
                            "at read_nowhere",
                            "at " + symbol + "+0x",
                            "faults.o");
            assertStillWorks();
        }
        assertThat(Cluster.processIds()).isEqualTo(processes);
    }

    @Test
    void aTimeoutComesWithItsBacktrace() {
        register(function("hangs").isolated(Duration.ofSeconds(5)), Inputs.faults());

        assertFails("f(id)").hasMessageContainingAll("5", "at hangs+0x");
    }

    @Test
    void aCrashSparesTheOtherTasksOfItsExecutor(@TempDir Path folder) throws IOException {
        register(
                NativeFunction.scalar("f", "(string, bigint) -> bigint")
                        .symbol("meet")
                        .isolated(),
                Inputs.faults());
        String query = "SELECT f('%s', 0) FROM range(0, 1, 1, 1)".formatted(folder);
        CompletableFuture<List<Long>> bystander = CompletableFuture.supplyAsync(
                () -> spark.sql(query).as(Encoders.LONG()).collectAsList());
        try {
            Cluster.await("the first call", () -> filesIn(folder) == 1);

            // One of these tasks meets the bystander. Its call is repeated in another process, where it does not crash.
            spark.sql("SELECT f('%s', 1) FROM range(0, 12, 1, 12)".formatted(folder))
                    .collectAsList();
            Cluster.await("the repeated call", () -> filesIn(folder) == 2);
        } finally {
            Files.createFile(folder.resolve("go"));
        }
        assertThat(folder.resolve(bystander.join().getFirst().toString())).exists();
    }

    private static long filesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.count();
        }
    }

    @Test
    void aCancelledJobEndsACallThatWouldNot(@TempDir Path folder) {
        register(
                NativeFunction.scalar("f", "(string, bigint) -> bigint")
                        .symbol("meet")
                        .isolated(),
                Inputs.faults());
        CompletableFuture<?> job = CompletableFuture.runAsync(
                () -> {
                    spark.sparkContext().setJobGroup("endless", "", true);
                    spark.sql("SELECT f('%s', 0) FROM range(0, 1, 1, 1)".formatted(folder))
                            .collectAsList();
                },
                task -> Thread.ofPlatform().start(task));
        Cluster.await("the call", () -> filesIn(folder) == 1);
        long process = Long.parseLong(folder.toFile().list()[0]);

        spark.sparkContext().cancelJobGroup("endless");

        assertThatThrownBy(job::join).hasMessageContaining("cancelled");
        Cluster.await(
                "the end of the function's process",
                () -> ProcessHandle.of(process).isEmpty());
    }

    @ParameterizedTest
    @CsvSource({"picky,false", "picky,true", "picky_batch,false", "picky_batch,true"})
    void anExceptionOrAPanicFailsTheTask(String symbol, boolean isolated) {
        for (Path input : List.of(Inputs.cxx(), Inputs.rust())) {
            register(isolated ? function(symbol).isolated() : function(symbol), input);

            assertFails("f(id)")
                    .hasMessageContaining(
                            (input.equals(Inputs.cxx()) ? "std::out_of_range" : "Rust panic") + ": row 7 is bad");
            assertStillWorks();
        }
    }

    /** Calls of code that cannot throw have no guard, so these must not be taken for such code. */
    @Test
    void anExceptionPassesThroughC() {
        Inputs.cxx();
        Path shared = Inputs.build("libpicky.so", "c++ -shared picky.o -o libpicky.so");
        List<List<Path>> lines = List.of(
                List.of(
                        Inputs.object("calls.o", "long picky(long); long g(long row) { return picky(row) + 1; }"),
                        shared),
                List.of(Inputs.object("opens.o", """
                        #include <dlfcn.h>
                        long g(long row) { return ((long (*)(long))dlsym(dlopen("%s", RTLD_NOW), "picky"))(row) + 1; }
                        """.formatted(shared))));

        for (List<Path> line : lines) {
            register(function("g"), line.toArray(Path[]::new));

            assertFails("f(id)").hasMessageContaining("std::out_of_range: row 7 is bad");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWrongResultOfABatchIsRefused(boolean isolated) {
        NativeFunction.Builder function =
                NativeFunction.batch("f", "(bigint) -> string").symbol("bad_result");
        register(isolated ? function.isolated() : function, Inputs.faults());
        List<String> causes = List.of(
                "it exported no result",
                "its result has Arrow's format 'g', but its signature needs 'u'",
                "its result has 11 rows, but its arguments have 10",
                "its result has 2 buffers, but its format has 3",
                "offsets that are negative or go backwards",
                "offsets that are negative or go backwards",
                "it exported no schema",
                "its result is a dictionary",
                "größer als erlaubt",
                "its result has the offset -1");

        for (int fault = 0; fault < causes.size(); fault++) {
            assertFails("f(" + fault + ")").hasMessageContaining(causes.get(fault));
        }
    }

    @Test
    void aWrongLengthOfAStringIsRefused() {
        register(NativeFunction.scalar("f", "(bigint) -> string").symbol("bad_length"), Inputs.faults());

        assertFails("f(-2)").hasMessageContaining("it returned the length -2");
        assertFails("f(1099511627776)").hasMessageContaining("it returned the length 1099511627776");
        assertFails("f(0)").hasMessageContaining("it asked for more room");
    }

    @Test
    void aStringThatIsNotUtf8NeverReachesArrow() {
        register(NativeFunction.batch("f", "(string) -> string").symbol("same_batch"), Inputs.functions());

        assertFails("f(string(x'c328'))").hasMessageContaining("argument 1 is not valid UTF-8");
    }

    @Test
    void argumentsThatAFunctionKeepsStayAsTheyWere() {
        register(NativeFunction.batch("f", OF_A_ROW).symbol("previous_first"), Inputs.faults());

        assertAgree(spark, "range(0, 1000, 1, 1)", Map.of("f(id)", "if(id < 100, NULL, id - id % 100 - 100)"));
    }

    @Test
    void aConstructorThatCrashesDoesNotRunOnTheDriver() {
        Path input = Inputs.object(
                "start.o",
                "__attribute__((constructor)) void start(void) { __builtin_trap(); } long g(long x) { return x; }");
        register(function("g").isolated(), input);

        assertFails("f(id)").hasMessageContaining("at start+0x");
    }
}

package dev.tenon.tests.spark;

import static dev.tenon.tests.spark.Cluster.assertAgree;
import static dev.tenon.tests.spark.Cluster.rows;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.spark.NativeFunction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.debug.package$;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Native functions give what Spark's own expressions do. */
class AgreementTest extends WithSession {
    private static final List<String> TYPES = List.of(
            "boolean",
            "tinyint",
            "smallint",
            "int",
            "bigint",
            "float",
            "double",
            "date",
            "timestamp",
            "timestamp_ntz",
            "string",
            "binary");

    static Stream<Arguments> inputs() {
        Inputs.bitcode();
        return Stream.of(
                Arguments.of(Inputs.functions(), false),
                Arguments.of(Inputs.functions(), true),
                Arguments.of(
                        Inputs.build(
                                "libc-functions.so", "clang-22 $C -shared \"$S/functions.c\" -o libc-functions.so"),
                        false),
                Arguments.of(Inputs.rust(), false),
                Arguments.of(Inputs.rust(), true),
                Arguments.of(Inputs.bitcode(), false),
                Arguments.of(Inputs.build("libir.a", "llvm-ar-22 rcs libir.a functions.bc"), false));
    }

    @ParameterizedTest
    @MethodSource("inputs")
    void everyKindOfInput(Path input, boolean isolated) {
        for (NativeFunction.Builder function : List.of(
                NativeFunction.scalar("mix", "(bigint, int) -> bigint"),
                NativeFunction.batch("mix_batch", "(bigint, int) -> bigint"),
                NativeFunction.scalar("backwards", "(string) -> string"),
                NativeFunction.batch("backwards_batch", "(string) -> string"))) {
            register(isolated ? function.isolated() : function, input);
        }
        Map<String, String> references = Map.of(
                "mix(a_bigint, a_int)", "(a_bigint ^ a_int) >> 1",
                "mix_batch(a_bigint, a_int)", "(a_bigint ^ a_int) >> 1",
                "backwards(a_string)", "reverse(a_string)",
                "backwards_batch(a_string)", "reverse(a_string)");

        assertAgree(spark, "t", references);
        // No row of most batches passes this.
        assertAgree(spark, "t WHERE hash(id) % 150 = 0", references);
        assertThat(Cluster.executors()).noneMatch(Executor::hasLlvm);
    }

    @Test
    void irAsText() {
        String ir = """
                define i1 @is_odd(i8 %x) {
                  %odd = trunc i8 %x to i1
                  ret i1 %odd
                }
                """;
        register(NativeFunction.scalar("is_odd", "(tinyint) -> boolean")
                .from("odd.ll", ir.getBytes(StandardCharsets.UTF_8)));

        assertAgree(spark, "t", Map.of("is_odd(a_tinyint)", "a_tinyint % 2 <> 0"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"CODEGEN_ONLY", "NO_CODEGEN"})
    void everyTypeGoesThereAndBack(String mode) {
        spark.conf().set("spark.sql.codegen.factoryMode", mode);
        spark.conf().set("spark.sql.codegen.wholeStage", mode.equals("CODEGEN_ONLY"));
        Map<String, String> references = new HashMap<>();
        Map<String, String> singly = new HashMap<>();
        for (String type : TYPES) {
            String signature = "(%1$s) -> %1$s".formatted(type);
            register(NativeFunction.scalar("same_" + type, signature), Inputs.functions());
            register(NativeFunction.batch("moved_" + type, signature).symbol("same_batch"), Inputs.functions());
            register(NativeFunction.batch("sliced_" + type, signature).symbol("sliced_batch"), Inputs.functions());
            references.put("same_%1$s(a_%1$s)".formatted(type), "a_" + type);
            references.put("moved_%1$s(a_%1$s)".formatted(type), "a_" + type);
            references.put(
                    "if(small > 1, sliced_%1$s(a_%1$s), NULL)".formatted(type),
                    "if(small > 1, a_%s, NULL)".formatted(type));
            singly.put("moved_%1$s(a_%1$s)".formatted(type), "a_" + type);
        }

        assertAgree(spark, "t", references);
        assertAgree(spark, "(SELECT /*+ REPARTITION(3) */ * FROM t)", references);
        // Calls stay where they are in a query that asks for its file.
        assertAgree(spark, "t WHERE input_file_name() <> ''", singly);
    }

    @Test
    void manyParametersNoneAndResultsThatAreNull() {
        Path clangs = Inputs.build("clang.o", "clang-22 $C -c \"$S/functions.c\" -o clang.o");
        register(
                NativeFunction.scalar(
                        "describe",
                        "(boolean, tinyint, smallint, string, float, int, double, binary, bigint) -> string"),
                clangs);
        register(NativeFunction.scalar("exact_half", "(int) -> int").nullable(), clangs);
        register(NativeFunction.scalar("unless_empty", "(string) -> string"), clangs);
        register(NativeFunction.scalar("answer", "() -> bigint"), clangs);

        assertAgree(
                spark,
                "t WHERE NOT isnan(a_float)",
                Map.of(
                        "describe(a_boolean, a_tinyint, a_smallint, a_string, a_float, a_int, a_double, a_binary, a_bigint)",
                        "a_boolean || ' ' || a_tinyint || ' ' || a_smallint || ' ' || a_string || ' ' || octet_length(a_string) || ' ' || int(a_float > 0) || ' ' || a_int || ' ' || int(a_double > 0) || ' ' || length(a_binary) || ' ' || a_bigint",
                        "exact_half(a_int)",
                        "if(a_int % 2 = 0, a_int div 2, NULL)",
                        "unless_empty(a_string)",
                        "nullif(a_string, '')",
                        "unless_empty(regexp_replace(a_string, '\\\\s', '\\n|'))",
                        "nullif(regexp_replace(a_string, '\\\\s', '\\n|'), '')",
                        "unless_empty(a_string COLLATE UTF8_LCASE)",
                        "nullif(a_string, '')",
                        "unless_empty(a_int)",
                        "string(a_int)",
                        "answer()",
                        "42"));
    }

    @Test
    void dataFramesCallAFunctionAndCastItsArguments() {
        NativeFunction scalar = register(NativeFunction.scalar("mix", "(bigint, int) -> bigint"), Inputs.functions());
        NativeFunction batch =
                register(NativeFunction.batch("mix_batch", "(bigint, int) -> bigint"), Inputs.functions());

        Dataset<Row> result = spark.range(8, 10)
                .select(scalar.apply(col("id"), lit("2")), batch.apply(col("id").cast("short"), lit(null)));

        assertThat(result.columns()).containsExactly("mix(id, 2)", "mix_batch(CAST(id AS SMALLINT), NULL)");
        assertThat(result.collectAsList()).map(Row::toString).containsExactly("[5,null]", "[5,null]");
    }

    @Test
    void theDriverCallsAFunctionOnLocalData() {
        register(NativeFunction.scalar("backwards", "(string) -> string").isolated(), Inputs.functions());
        register(NativeFunction.batch("backwards_batch", "(string) -> string"), Inputs.functions());

        assertThat(rows(
                        spark,
                        "SELECT backwards(s) a, backwards_batch(s) b FROM VALUES ('añ😀'), (''), (NULL) AS v(s)"))
                .containsExactly(
                        "{\"a\":\"\",\"b\":\"\"}", "{\"a\":\"😀ña\",\"b\":\"😀ña\"}", "{\"a\":null,\"b\":null}");
    }

    @Test
    void aScalarCallIsInWholeStageCodeWithNoBoxing() {
        spark.conf().set("spark.sql.adaptive.enabled", false);
        register(NativeFunction.scalar("mix", "(bigint, int) -> bigint"), Inputs.functions());

        String code = package$.MODULE$.codegenString(
                spark.sql("SELECT mix(a_bigint, a_int) FROM t").queryExecution().executedPlan());

        assertThat(code)
                .contains("Found 1 WholeStageCodegen", ".setLong(1, ", ".callLong()")
                .doesNotContain("Boxed", "valueOf");
    }

    @Test
    void aFunctionThatIsNotDeterministicIsCalledEachTime() {
        register(NativeFunction.scalar("ticket", "() -> bigint").nondeterministic(), Inputs.functions());

        assertThat(spark.sql("SELECT ticket() - ticket() FROM range(0, 100, 1, 1)")
                        .as(Encoders.LONG())
                        .collectAsList())
                .containsOnly(-1L);
    }

    @Test
    void eachHostTakesItsOwnInput() {
        Inputs.forAArch64("arm.bc", "-emit-llvm");
        for (Path other :
                List.of(Inputs.forAArch64("arm.o", ""), Inputs.build("libarm.a", "llvm-ar-22 rcs libarm.a arm.bc"))) {
            register(NativeFunction.scalar("answer", "() -> bigint").from(other), Inputs.functions());

            assertThat(spark.sql("SELECT answer() FROM range(1)")
                            .as(Encoders.LONG())
                            .collectAsList())
                    .containsExactly(42L);
        }
    }
}

package dev.tenon.tests.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.spark.NativeFunction;
import dev.tenon.spark.NativeFunctionException;
import dev.tenon.spark.call.Shipment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the driver refuses, before any task runs. */
class RefusalsTest extends WithSession {
    private static void assertRefused(ThrowingCallable attempt, String... causes) {
        assertThatThrownBy(attempt)
                .isInstanceOf(NativeFunctionException.class)
                .hasMessageStartingWith("native function 'f': ")
                .hasMessageContainingAll(causes);
    }

    private static NativeFunction.Builder function() {
        return NativeFunction.scalar("f", "() -> bigint");
    }

    private void assertRefused(Path input, String... causes) {
        assertRefused(() -> register(function(), input), causes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int -> int                       | is not of the form
            (int, decimal(10, 2)) -> int     | parameter 2 has the type 'decimal(10, 2)', which cannot be passed
            (int) -> map<int, int>           | the result has the type 'map<int, int>', which cannot be passed
            (varchar(3)) -> int              | parameter 1 has the type 'varchar(3)', which cannot be passed
            (int) -> uint64                  | the result has the type 'uint64', which Spark does not know
            (int,) -> int                    | parameter 2 has the type ''
            """)
    void aSignatureThatDoesNotFit(String signature, String cause) {
        assertRefused(() -> NativeFunction.scalar("f", signature), cause);
    }

    @Test
    void settingsPastTheirLimits() {
        assertRefused(
                () -> NativeFunction.scalar("f", "(" + "int,".repeat(50) + "int) -> int"),
                "51 parameters, and the limit is 50");
        assertRefused(() -> function().isolated(Duration.ZERO), "its timeout must be positive");
    }

    @Test
    void argumentsThatDoNotFit() {
        NativeFunction f =
                register(NativeFunction.scalar("f", "(bigint, int) -> bigint").symbol("mix"), Inputs.functions());

        assertRefused(
                () -> spark.sql("SELECT f(1)"),
                "its signature is (bigint, int) -> bigint, but it is called with 1 argument");
        assertRefused(() -> spark.sql("SELECT f(a => 1, b => 2)"), "its parameters have no names");
        assertRefused(() -> f.apply(col("id")), "called with 1 argument");
        assertThatThrownBy(() -> spark.sql("SELECT f(1, array(2))"))
                .isInstanceOf(AnalysisException.class)
                .hasMessageContainingAll("f(1, array(2))", "second parameter requires the \"INT\" type");
    }

    @Test
    void anUndefinedNameLeavesTheEarlierVersion() {
        register(function().symbol("answer"), Inputs.functions());
        Path object = Inputs.object("needy.o", "long absent(void); long f(void) { return absent(); }");

        assertRefused(object, "needy.o", "absent");
        assertRefused(Inputs.build("libneedy.a", "ar rcs libneedy.a needy.o"), "libneedy.a(needy.o)", "absent");
        assertRefused(Inputs.build("libneedy.so", "cc -shared needy.o -o libneedy.so"), "libneedy.so", "absent");
        Cluster.assertAgree(spark, "range(1)", Map.of("f()", "42"));
    }

    @Test
    void aSharedLibraryWithoutOneThatItNeeds() {
        Inputs.object("low.o", "long low(void) { return 5; }");
        Inputs.object("high.o", "long low(void); long f(void) { return low() + 1; }");
        Path low = Inputs.build("liblow.so.1", "cc -shared low.o -Wl,-soname,liblow.so.1 -o liblow.so.1");
        Path high = Inputs.build("libhigh.so", "cc -shared high.o liblow.so.1 -o libhigh.so");

        assertRefused(high, "libhigh.so", "liblow.so.1");
        register(function(), high, low);
        Cluster.assertAgree(spark, "range(1)", Map.of("f()", "6"));
    }

    @Test
    void aNameThatIsNoFunction() {
        assertRefused(Inputs.functions(), "'f' is not defined for linux-", "functions.o");
        assertRefused(Inputs.object("variable.o", "long f = 1;"), "'f' is a variable");
        assertRefused(
                Inputs.object("hidden.o", "__attribute__((visibility(\"hidden\"))) long f(void) { return 1; }"),
                "'f' is hidden");
        assertRefused(() -> register(function().symbol("mangled"), Inputs.cxx()), "needs extern \"C\"");
    }

    @Test
    void inputsThatCannotTravel() {
        Inputs.functions();

        assertRefused(Path.of("absent.o"), "cannot read absent.o");
        assertRefused(() -> register(function()), "no input for the driver's host");
        assertRefused(Inputs.forAArch64("arm.o", ""), "no input for the driver's host", "only for linux-aarch64");
        assertRefused(Inputs.build("cut.o", "head -c 200 functions.o >cut.o"), "cut.o: ");
        assertRefused(Inputs.build("thin.a", "ar rcsT thin.a functions.o"), "thin.a is a thin archive");
        assertRefused(
                Inputs.build("script.so", "echo 'INPUT(functions.o)' >script.so"), "script.so is a linker script");
    }

    @Test
    void anotherHostsInputThatLacksTheFunction() {
        assertRefused(
                () -> register(function().symbol("ticket"), Inputs.functions(), Inputs.forAArch64("arm.o", "")),
                "'ticket' is not defined for linux-aarch64");
    }

    @Test
    void irThatIsWrongOrHasAnotherType() {
        byte[] ir = "define i32 @f(double %x) { ret i32 0 }".getBytes(StandardCharsets.UTF_8);

        assertRefused(
                () -> register(function().from("f.ll", ir)),
                "f.ll defines 'f' as i32 (double), but a signature of () -> bigint needs i64 ()");
        assertRefused(
                () -> register(NativeFunction.batch("f", "(double) -> int").from("f.ll", ir)),
                "a batch function needs ptr (ptr, ptr, ptr, ptr)");
        assertRefused(
                () -> register(
                        function().from("f.ll", "define i64 @f() {\n nonsense }".getBytes(StandardCharsets.UTF_8))),
                "f.ll",
                "2:");
    }

    @Test
    void aNameThatSparkHasTaken() {
        assertThatThrownBy(() -> register(
                        NativeFunction.scalar("Version", "() -> bigint").symbol("answer"), Inputs.functions()))
                .hasMessageStartingWith("native function 'Version': SQL would call Spark's own function");
    }

    /** There is no such executor here, so this asks for the code as one would. */
    @Test
    void aHostThatHasNoInput() {
        register(function().symbol("answer"), Inputs.functions());
        Expression call = spark.sql("SELECT f()")
                .queryExecution()
                .analyzed()
                .expressions()
                .head()
                .children()
                .head();

        assertRefused(
                () -> ((Shipment) call.productElement(0)).codeFor("linux-aarch64"),
                "this executor's host is linux-aarch64",
                "inputs only for linux-x86_64");
    }

    @Test
    void aFunctionThatIsClosed() {
        NativeFunction f = register(function().symbol("answer"), Inputs.functions());
        assertThat(spark.catalog().functionExists("f")).isTrue();

        f.close();

        assertThat(spark.catalog().functionExists("f")).isFalse();
        assertRefused(f::apply, "it is closed");
    }
}

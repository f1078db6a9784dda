package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.ReplaceableUnit.StaticData;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What holds only in an AArch64 JVM. Its name keeps it out of {@code ./check}. */
class AArch64Calls extends SessionFixture {
    private Path machO(String name, String source) {
        return shop.compile("clang-22", name + ".c", source, "--target=arm64-apple-macos11", "-fno-builtin");
    }

    private Library darwin(String source) {
        Library darwin = session.newLibrary("darwin");
        darwin.add(machO("darwin", source));
        return darwin;
    }

    private static FunctionDescriptor taking(int count, MemoryLayout type) {
        return FunctionDescriptor.of(type, Collections.nCopies(count, type).toArray(MemoryLayout[]::new));
    }

    @Test
    void guardedCallPassesFloatsOnTheStack() throws Throwable {
        library.add(
                c(
                        "a",
                        "typedef double d; d last(d a, d b, d c, d e, d f, d g, d h, d i, d j, int k) { return a + i + j * k; }"));
        FunctionDescriptor descriptor = taking(9, JAVA_DOUBLE).appendArgumentLayouts(JAVA_INT);
        assertThat(library.guardedDowncall(library.findOrThrow("last"), descriptor)
                        .invoke(1d, 0d, 0d, 0d, 0d, 0d, 0d, 20d, 100d, 3))
                .isEqualTo(321d);
        assertThat(library.bind(Last.class).last(1, 0, 0, 0, 0, 0, 0, 20, 100, 3))
                .isEqualTo(321d);
    }

    interface Last {
        double last(double a, double b, double c, double d, double e, double f, double g, double h, double i, int k);
    }

    @Test
    void machOIsCalledAndCallsBackWithArgumentsInRegisters() throws Throwable {
        Library darwin = darwin("int same(int); int twice(int x) { return 2 * same(x); }");
        darwin.define(
                "same",
                darwin.upcall(
                        MethodHandles.identity(int.class),
                        taking(1, JAVA_INT),
                        failure -> notes.add(failure.toString())));
        assertThat(darwin.downcall(darwin.findOrThrow("twice"), taking(1, JAVA_INT))
                        .invoke(21))
                .isEqualTo(42);
    }

    @Test
    void machOIsNotCalledWithVariadicOrStackArguments() {
        Library darwin = darwin("int any(int first, ...) { return first; }");
        MemorySegment any = darwin.findOrThrow("any");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> darwin.downcall(any, taking(2, JAVA_INT), Linker.Option.firstVariadicArg(1)))
                .withMessageContaining("variadic");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> darwin.downcall(any, taking(10, JAVA_INT)))
                .withMessageContaining("on the stack");
    }

    @ParameterizedTest
    @CsvSource({"printf, variadic", "open, variadic", "sinl, long double"})
    void functionOfTheRuntimeThatIsCalledDifferentlyIsRefused(String name, String reason) {
        Library darwin = darwin("int other(void) __asm__(\"_" + name + "\"); int run(void) { return other(); }");
        assertThat(assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> darwin.find("run")))
                .hasMessageContainingAll(name, reason);
    }

    @Test
    void machOCannotReferToAFunctionOfElf() {
        library.add(c("elf", "int elf(void) { return 1; }"));
        assertThat(callInt(library, "elf")).isEqualTo(1);
        Library darwin = darwin("int elf(void); int run(void) { return elf(); }");
        darwin.linkAgainst(library);
        assertThat(assertFails(Problem.Kind.UNSUPPORTED, () -> darwin.find("run")))
                .hasMessageContaining("Darwin arm64");
    }

    @Test
    void staticsOfOneNameBehindAnAnchorAreNotSwapped() {
        String f = "int f(void) { static int n; return ++n; }";
        String g = "int g(void) { static int n; return n += 10; }";
        ReplaceableUnit unit = library.addReplaceable(c("first", f + g));
        assertThat(callInt(library, "f")).isEqualTo(1);
        assertThat(assertFails(Problem.Kind.ALREADY_BOUND, () -> unit.replace(c("second", g + f), StaticData.KEPT)))
                .hasMessageContainingAll("'n' is the name of several statics", "-fdata-sections");
    }

    @Test
    void objectForX86IsRefusedByName() {
        Path object = shop.compile("clang-22", "a.c", "int a;", "--target=x86_64-linux-gnu");
        assertThat(assertFails(Problem.Kind.UNSUPPORTED, () -> library.add(object)))
                .hasMessageContaining("a.o: is for another machine: x86-64, not AArch64");
    }
}

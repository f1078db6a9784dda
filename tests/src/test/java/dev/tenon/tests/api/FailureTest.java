package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.DUPLICATE_SYMBOL;
import static dev.tenon.core.Problem.Kind.UNDEFINED_SYMBOL;
import static dev.tenon.core.Problem.Kind.UNIT_FAILED;
import static dev.tenon.core.SymbolState.FAILED;
import static dev.tenon.core.SymbolState.INITIALIZED;
import static dev.tenon.core.SymbolState.NEVER_SEARCHED;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.NativeException;
import dev.tenon.core.Problem;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailureTest extends SessionFixture {
    @Test
    void sameLookupSucceedsOnceTheMissingNameIsAdded() {
        library.add(c("a", "ANNOUNCE(\"a\") int late(void); int run(void) { return late(); }"));
        Problem problem = assertFails(UNDEFINED_SYMBOL, () -> library.find("run"))
                .problems()
                .getFirst();
        assertThat(problem.symbol()).isEqualTo("late");
        assertThat(problem.place().file()).endsWith("a.o");
        assertThat(library.state("run")).contains(FAILED);
        library.add(c("late", "int late(void) { return 3; }"));
        assertThat(library.state("run")).contains(NEVER_SEARCHED);
        assertThat(callInt(library, "run")).isEqualTo(3);
        assertThat(notes).containsExactly("+a");
    }

    @Test
    void failedBatchLeavesNothingBehind() {
        Library other = newLibrary("other");
        other.add(shop.archive("lib.a", c("member", "ANNOUNCE(\"member\") int member(void) { return 1; }")));
        library.linkAgainst(other);
        library.add(
                c(
                        "a",
                        "int member(void), absent(void), getpid(void); int run(void) { return member() + absent() + getpid(); }"));
        assertFails(UNDEFINED_SYMBOL, () -> library.find("run"));
        assertThat(notes).isEmpty();
        assertThat(List.of(library.memory(), other.memory())).containsOnly(MemoryUse.NONE);
        assertThat(other.state("member")).contains(NEVER_SEARCHED);

        // No binding was kept, so the names that the batch had found can still be overridden.
        library.add(c(
                "b",
                "int member(void) { return 100; } int absent(void) { return 20; } int getpid(void) { return 3; }"));
        other.close();
        assertThat(callInt(library, "run")).isEqualTo(123);
    }

    @Test
    void everyMissingNameIsListed() {
        library.add(c("a", "int x(void), y(void), b(void); int run(void) { return x() + y() + b(); }"));
        library.add(c("b", "int z(void); int b(void) { return z(); }"));
        assertThat(assertFails(UNDEFINED_SYMBOL, () -> library.find("run")).problems())
                .extracting(Problem::symbol)
                .containsExactlyInAnyOrder("x", "y", "z");
    }

    @Test
    void findAllIsAllOrNothingAndTheSoundNameCanStillBeFound() {
        library.add(c("good", "int good(void) { return 1; }"));
        library.add(c("bad", "int absent(void); int bad(void) { return absent(); }"));
        assertFails(UNDEFINED_SYMBOL, () -> library.findAll(List.of("good", "bad"), INITIALIZED));
        assertThat(library.memory()).isEqualTo(MemoryUse.NONE);
        assertThat(callInt(library, "good")).isEqualTo(1);
        assertThat(library.state("good")).contains(INITIALIZED);
    }

    @Test
    void brokenEagerUnitFailsEveryLinkUntilItIsClosed() {
        library.add(c("good", "int good(void) { return 1; }"));
        Unit broken = library.add(c("broken", "void absent(void); AT_START(absent())"));
        assertFails(UNDEFINED_SYMBOL, () -> library.find("good"));
        broken.close();
        assertThat(callInt(library, "good")).isEqualTo(1);
    }

    @Test
    void refusedInputLeavesTheLibraryAsItWas() {
        library.add(c("a", "int f(void) { return 1; }"));
        Path duplicate = c("b", "ANNOUNCE(\"b\") int extra; int f(void) { return 2; }");
        assertThat(assertFails(DUPLICATE_SYMBOL, () -> library.add(duplicate))).hasMessageContainingAll("a.o", "b.o");
        library.initialize();
        assertThat(library.symbols()).extracting(Symbol::name).containsExactly("f");
        assertThat(callInt(library, "f")).isEqualTo(1);
        assertThat(notes).isEmpty();
    }

    @Test
    void throwingConstructorFailsItsUnitAndWhatWasBuiltIsDestroyedAtClose() {
        Unit unit = library.add(cxx("a", """
                #include <stdexcept>
                struct Built { ~Built() { note("destroyed"); } } built;
                struct Broken { Broken() { note("thrown"); throw std::runtime_error("no config"); } } broken;
                API int f() { return 1; }
                """));
        LinkException failure = assertFails(UNIT_FAILED, () -> library.find("f"));
        assertThat(failure).hasMessageContainingAll("a.o", "no config").hasCauseInstanceOf(NativeException.class);
        library.add(c("user", "int f(void); int user(void) { return f(); }"));
        assertThat(library.state("f")).contains(FAILED);
        assertThat(assertFails(UNIT_FAILED, () -> library.find("f"))).hasMessageContaining("no config");
        unit.close();
        assertThat(notes).containsExactly("thrown", "destroyed");
        library.add(c("mended", "int f(void) { return 2; }"));
        assertThat(callInt(library, "user")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"an object", "a shared library", "a pointer"})
    void constructorInCThatReachesAThrowFailsItsUnit(String through) {
        Path thrower = cxx("thrower", """
                #include <exception>
                API void thrower() { throw 1; }
                API int uncaught() { return std::uncaught_exceptions(); }
                """, "-fPIC");
        Library other = newLibrary("other");
        other.add(thrower);
        switch (through) {
            case "an object" -> library.add(thrower);
            case "a shared library" -> library.add(shared("libthrower.so", thrower));
            default -> library.linkAgainst(name -> other.find(name));
        }
        library.add(c("plain", "void thrower(void); AT_START(thrower()) int f(void) { return 1; }"));
        assertThat(assertFails(UNIT_FAILED, () -> library.find("f"))).hasMessageContainingAll("plain.o", "threw int");
        assertThat(callInt(other, "uncaught")).isZero();
    }

    @Test
    void userOfAUnitWhoseConstructorThrewGetsTheCause() {
        Library other = newLibrary("other");
        other.add(cxx("a", "AT_START(throw 1) API int f() { return 1; }"));
        library.linkAgainst(other);
        library.add(c("user", "ANNOUNCE(\"user\") int f(void); int user(void) { return f(); }"));
        assertThat(assertFails(UNIT_FAILED, () -> library.find("user"))).hasCauseInstanceOf(NativeException.class);
        assertThat(library.state("user")).contains(FAILED);
        session.close();
        assertThat(notes).isEmpty();
    }

    @Test
    void memberWithADuplicateHasItsReferencesResolvedAllTheSame() {
        library.add(c("a", "int twice = 1;"));
        library.add(shop.archive(
                "libm.a",
                c("m", "int twice = 2, helper(void), getpid(void); int run(void) { return helper() + getpid(); }"),
                c("helper", "int helper(void) { return 3; }")));
        assertThat(assertFails(DUPLICATE_SYMBOL, () -> library.find("run"))).hasMessageContaining("'twice'");
    }

    @Test
    void failureOfANamelessInputIsNotBlamedOnTheOthers() {
        library.add(bytes(c("sound", "int sound(void) { return 1; }")));
        library.add(
                bytes(c("broken", "int sound(void), missing(void); int broken(void) { return sound() + missing(); }")));
        assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> library.find("broken"));
        assertThat(library.state("broken")).contains(SymbolState.FAILED);
        assertThat(library.state("sound")).contains(SymbolState.NEVER_SEARCHED);
        assertThat(callInt(library, "sound")).isEqualTo(1);
    }
}

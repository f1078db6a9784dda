package dev.tenon.tests.bitcode;

import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Unit;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptimizeTogetherTest extends IrFixture {
    private static final String CALLER = "int was_inlined(int); int run(void) { return was_inlined(1); }";

    @ParameterizedTest
    @CsvSource({"false, 0", "true, 1"})
    void callsAreInlinedAcrossModulesOnRequest(boolean together, int inlined) {
        Library library = library(inProcess().optimizeTogether(together));
        library.add(bitcode("caller", CALLER));
        library.add(archive("callee", assemble("callee", "target triple = \"x86_64-pc-linux-gnu\"\n" + WAS_INLINED)));
        assertThat(callInt(library, "run")).isEqualTo(inlined);
    }

    @Test
    void exportedNamesOfEveryModuleCanStillBeFound() {
        Library library = together();
        library.add(bitcode("a", "int b(void); int a(void) { return b() + 1; }"));
        library.add(bitcode("b", "int count = 5; int b(void) { return count; } int spare(void) { return 9; }"));
        assertThat(callInt(library, "a")).isEqualTo(6);
        library.findOrThrow("count").set(JAVA_INT, 0, 7);
        assertThat(List.of(callInt(library, "a"), callInt(library, "b"), callInt(library, "spare")))
                .containsExactly(8, 7, 9);
    }

    @Test
    void hiddenNameThatAnObjectUsesIsKept() {
        Library library = together();
        library.add(bitcode("a", "int inner(void), outside(void); int run(void) { return inner() + outside(); }"));
        library.add(bitcode("b", "int inner(void) { return 1; }", "-fvisibility=hidden"));
        library.add(shop.c("native", "int inner(void); int outside(void) { return 10 * inner(); }"));
        assertThat(callInt(library, "run")).isEqualTo(11);
    }

    @Test
    void hiddenNameThatOnlyInlineAssemblyUsesIsKept() {
        Library library = together();
        library.add(bitcode("a", """
                int other(void);
                int run(void) { int value; asm("mov seven(%%rip), %0" : "=r"(value)); return value + other(); }
                """));
        library.add(bitcode("b", "int seven = 7; int other(void) { return 1; }", "-fvisibility=hidden"));
        assertThat(callInt(library, "run")).isEqualTo(8);
    }

    @Test
    void weakDefinitionThatAnObjectOverridesIsNotUsed() {
        Library library = together();
        library.add(bitcode("a", "int pick(void), b(void); int run(void) { return pick() + b(); }"));
        library.add(bitcode("b", "__attribute__((weak)) int pick(void) { return 1; } int b(void) { return pick(); }"));
        library.add(shop.c("strong", "int pick(void) { return 20; }"));
        assertThat(callInt(library, "run")).isEqualTo(40);
    }

    @Test
    void aliasStillOverridesADefinition() {
        Library library = together();
        library.add(bitcode("a", "int f(void); int run(void) { return f(); }"));
        library.add(bitcode("b", "int f(void) { return 1; } int g(void) { return 2; }"));
        library.alias("f", "g", 0);
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @Test
    void firstOfTwoAllowedDefinitionsWins() {
        Library library = together();
        library.add(bitcode("a", "int n = 1; int b(void); int run(void) { return 10 * n + b(); }"));
        library.add(bitcode("b", "int n = 2; int b(void) { return n; }"), InputOption.ALLOW_DUPLICATES);
        assertThat(callInt(library, "run")).isEqualTo(11);
    }

    @Test
    void staticNamesStayApart() {
        Library library = together();
        library.add(bitcode("a", "static volatile int n = 1; int b(void); int run(void) { return n + b(); }"));
        library.add(bitcode("b", "static volatile int n = 20; int b(void) { return n; }"));
        assertThat(callInt(library, "run")).isEqualTo(21);
    }

    @Test
    void wrappedNameIsStillWrapped() {
        Library library = library(inProcess().optimizeTogether(true), LibraryOption.wrap(List.of("b")));
        library.add(bitcode("a", "int b(void); int run(void) { return b(); }"));
        library.add(bitcode("b", "int b(void) { return 1; }"));
        library.add(bitcode("wrap", "int __real_b(void); int __wrap_b(void) { return __real_b() + 10; }"));
        assertThat(callInt(library, "run")).isEqualTo(11);
    }

    @Test
    void laterBatchUsesTheEarlierOne() {
        Library library = together();
        library.add(bitcode("a", "int next(void); int a(void) { return next(); }"));
        library.add(bitcode("next", "static int n; int next(void) { return ++n; }"));
        assertThat(callInt(library, "a")).isEqualTo(1);
        library.add(bitcode("later", "int next(void); int later(void) { return next(); }"));
        assertThat(callInt(library, "later")).isEqualTo(2);
    }

    @Test
    void batchThatFailedIsOptimizedWithTheMissingPiece() {
        Library library = together();
        library.add(bitcode("a", "int b(void); int run(void) { return b(); }"));
        library.add(bitcode("b", "int was_inlined(int); int b(void) { return was_inlined(1); }"));
        assertThat(problemOf(() -> library.find("run")).symbol()).isEqualTo("was_inlined");
        library.add(text("late", WAS_INLINED));
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @Test
    void trialLeavesEachModuleToItself() {
        Library library = together();
        library.add(bitcode("a", "int b(void); int run(void) { return b(); }"));
        Unit first = library.add(bitcode("first", "int b(void) { return 1; }"));
        assertThat(library.check()).isNotEmpty();
        first.close();
        library.add(bitcode("second", "int b(void) { return 2; }"));
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @Test
    void modulesCloseTogetherAndCanBeAddedAgain() {
        Path caller = bitcode("caller", "int b(void); int run(void) { return b(); }");
        Path callee = bitcode("callee", """
                void note(int);
                __attribute__((destructor)) static void down(void) { note(-1); }
                int b(void) { return 3; }""");
        Library library = together();
        Unit unit = library.add(caller);
        library.add(callee);
        MemorySegment run = library.findOrThrow("run");
        MemorySegment b = library.findOrThrow("b");
        unit.close();
        assertThat(notes).containsExactly(-1);
        assertThatIllegalStateException().isThrownBy(() -> callInt(run, 0));
        assertThatIllegalStateException().isThrownBy(() -> callInt(b, 0));

        library.add(caller);
        library.add(callee);
        assertThat(callInt(library, "run")).isEqualTo(3);
    }

    @Test
    void errorInTheJointObjectNamesEveryModule() {
        Library library = together();
        Path first = bitcode("first", "int second(void); int run(void) { return second(); }");
        Path second = bitcode("second", "int absent(void); int second(void) { return absent(); }");
        library.add(first);
        library.add(second);
        assertThat(failureOf(() -> library.find("run"))).hasMessageContainingAll("absent", first + " + " + second);
    }

    private Library together() {
        return library(inProcess().optimizeTogether(true));
    }
}

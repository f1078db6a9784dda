package dev.tenon.tests.bitcode;

import static dev.tenon.core.InputOption.INLINABLE;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InlinableTest extends IrFixture {
    private static final String KERNEL = "int was_inlined(int); int run(void) { return was_inlined(1); }";

    @Test
    void laterModuleInlinesTheHelper() {
        Library library = library();
        library.add(text("helpers", WAS_INLINED), INLINABLE);
        library.add(bitcode("kernel", KERNEL));
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @Test
    void helperThatIsLinkedAlreadyIsInlinedIntoAnotherLibrary() {
        Session session = open(inProcess());
        Library engine = session.newLibrary("engine");
        engine.add(text("helpers", WAS_INLINED), INLINABLE);
        assertThat(callInt(engine, "was_inlined")).isZero();
        Library query = session.newLibrary("query");
        query.linkAgainst(engine);
        query.add(bitcode("kernel", KERNEL));
        assertThat(callInt(query, "run")).isEqualTo(1);
        assertThat(query.find("was_inlined")).isEmpty();
    }

    @Test
    void helpersOfHelpersAreInlined() {
        Library library = library();
        library.add(text("inner", WAS_INLINED), INLINABLE);
        library.add(bitcode("outer", "int was_inlined(int); int outer(int x) { return was_inlined(x); }"), INLINABLE);
        library.add(bitcode("kernel", "int outer(int); int run(void) { return outer(1); }"));
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"int count;", "static int count;", "_Thread_local int count;", "static _Thread_local int count;"
            })
    void variableExistsOnce(String declaration) {
        Library library = library();
        library.add(bitcode("helpers", declaration + " int next(void) { return ++count; }"), INLINABLE);
        library.add(bitcode("a", "int next(void); int a(void) { return next(); }"));
        library.add(bitcode("b", "int next(void); int b(void) { return next(); }"));
        assertThat(List.of(callInt(library, "a"), callInt(library, "b"), callInt(library, "next")))
                .containsExactly(1, 2, 3);
    }

    @Test
    void functionHasOneAddress() {
        Library library = library();
        library.add(bitcode("helpers", "int helper(void) { return 1; }"), INLINABLE);
        library.add(bitcode("kernel", "int helper(void); int (*pointer)(void) = helper;"));
        assertThat(library.findOrThrow("pointer").get(JAVA_LONG, 0))
                .isEqualTo(library.findOrThrow("helper").address());
    }

    @Test
    void constructorRunsOnceAndBeforeTheKernel() {
        Library library = library();
        library.add(bitcode("helpers", """
                void note(int);
                int scale;
                __attribute__((constructor)) static void up(void) { note(1); scale = 6; }
                int scaled(int x) { return scale * x; }"""), INLINABLE);
        library.add(bitcode("kernel", "int scaled(int); int run(void) { return scaled(7); }"));
        assertThat(callInt(library, "run")).isEqualTo(42);
        assertThat(notes).containsExactly(1);
    }

    @Test
    void bodyThatTheNameIsNotBoundToIsNotInlined() {
        Session session = open(inProcess());
        Library engine = session.newLibrary("engine");
        engine.add(bitcode("helpers", "int pick(void) { return 1; } int other(void) { return 10; }"), INLINABLE);
        Library query = session.newLibrary("query");
        query.linkAgainst(engine);
        query.add(shop.c("own", "int pick(void) { return 2; }"));
        query.add(bitcode("kernel", "int pick(void), other(void); int run(void) { return pick() + other(); }"));
        assertThat(callInt(query, "run")).isEqualTo(12);
    }

    @Test
    void inlinedBodyKeepsTheBindingsOfItsOwnLibrary() {
        Session session = open(inProcess());
        Library base = session.newLibrary("base");
        base.add(shop.c("base", "int base(void) { return 5; }"));
        Library engine = session.newLibrary("engine");
        engine.linkAgainst(base);
        engine.add(bitcode("helpers", "int base(void); int helper(void) { return base() + 1; }"), INLINABLE);
        Library query = session.newLibrary("query");
        query.linkAgainst(engine);
        query.add(bitcode("kernel", "int helper(void); int run(void) { return helper(); }"));
        assertThat(callInt(query, "run")).isEqualTo(6);
    }

    @Test
    void inlinedBodyDoesNotUseTheKernelsNames() {
        Session session = open(inProcess());
        Library engine = session.newLibrary("engine");
        engine.add(shop.c("base", "int base(void) { return 5; }"));
        engine.add(bitcode("helpers", "int base(void); int helper(void) { return base() + 1; }"), INLINABLE);
        Library query = session.newLibrary("query");
        query.linkAgainst(engine);
        query.add(shop.c("own", "int base(void) { return 50; }"));
        query.add(bitcode("kernel", "int helper(void); int run(void) { return helper(); }"));
        assertThat(callInt(query, "run")).isEqualTo(6);
    }

    @Test
    void wrappedHelperIsStillWrapped() {
        Library library = library(LibraryOption.wrap(List.of("helper")));
        library.add(
                bitcode("helpers", "int helper(void) { return 1; } int __wrap_helper(void) { return 2; }"), INLINABLE);
        library.add(bitcode("kernel", "int helper(void); int run(void) { return helper(); }"));
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @Test
    void kernelKeepsItsCopyWhenTheHelpersClose() {
        Library library = library();
        Unit helpers = library.add(text("helpers", WAS_INLINED), INLINABLE);
        library.add(bitcode("kernel", KERNEL));
        assertThat(callInt(library, "run")).isEqualTo(1);
        helpers.close();
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @Test
    void objectCallsTheHelper() {
        Library library = library();
        library.add(text("helpers", WAS_INLINED), INLINABLE);
        library.add(shop.c("kernel", KERNEL));
        assertThat(callInt(library, "run")).isZero();
    }

    @Test
    void kernelsComeAndGoWhileTheHelpersStay() {
        Library library = library();
        library.add(bitcode("helpers", "int count; int next(void) { return ++count; }"), INLINABLE);
        Path kernel = bitcode("kernel", "int next(void); int run(void) { return next(); }");
        for (int round = 1; round <= 3; round++) {
            try (Unit _ = library.add(kernel)) {
                assertThat(callInt(library, "run")).isEqualTo(round);
            }
        }
    }
}

package dev.tenon.tests.api;

import static dev.tenon.core.SymbolState.INITIALIZED;
import static dev.tenon.core.SymbolState.NEVER_SEARCHED;
import static dev.tenon.core.SymbolState.READY;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Unit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StartOrderTest extends SessionFixture {
    @ParameterizedTest
    @ValueSource(strings = {"AT_START(note(\"ran\"))", "AT_EXIT(note(\"ran\"))"})
    void initializerSymbolLinksAndStartsItsUnit(String source) {
        Unit unit = library.add(bytes(c("a", source)));
        String initializer = unit.initializerSymbol().orElseThrow();
        assertThat(library.state(initializer)).contains(NEVER_SEARCHED);
        assertThat(library.find(initializer)).isPresent();
        assertThat(library.state(initializer)).contains(INITIALIZED);
        unit.close();
        assertThat(notes).containsExactly("ran");
        assertThat(library.find(initializer)).isEmpty();
    }

    @Test
    void unitWithNoWorkAtStartOrExitHasNoInitializerSymbol() {
        assertThat(library.add(c("a", "int f(void) { return 1; }")).initializerSymbol())
                .isEmpty();
    }

    @Test
    void unitsOfOneNameHaveInitializerSymbolsOfTheirOwn() {
        byte[] object = bytes(c("a", "ANNOUNCE(\"a\")"));
        assertThat(library.add(object).initializerSymbol())
                .isNotEqualTo(library.add(object).initializerSymbol());
    }

    @Test
    void prioritiesHoldAcrossObjectsThenInputOrder() {
        library.add(c("a", """
                ANNOUNCE("a")
                __attribute__((constructor(300))) static void up(void) { note("+300"); }
                __attribute__((destructor(300))) static void down(void) { note("-300"); }
                """));
        library.add(c("b", """
                ANNOUNCE("b") int b;
                __attribute__((constructor(200))) static void up(void) { note("+200"); }
                __attribute__((destructor(200))) static void down(void) { note("-200"); }
                """));
        library.findOrThrow("b");
        library.close();
        assertThat(notes).containsExactly("+200", "+300", "+a", "+b", "-b", "-a", "-300", "-200");
    }

    @Test
    void membersStartInTheOrderOfExtraction() {
        library.add(c("main", "extern int second; int *root = &second;"));
        library.add(shop.archive(
                "lib.a",
                c("first", "ANNOUNCE(\"first\") int first;"),
                c("second", "ANNOUNCE(\"second\") extern int first; int *second = &first;"),
                c("unused", "ANNOUNCE(\"unused\") int unused;")));
        library.findOrThrow("root");
        assertThat(notes).containsExactly("+second", "+first");
    }

    @Test
    void eachInitializerRunsOnceAndLaterUnitsStartWhenLinked() {
        library.add(c("a", "ANNOUNCE(\"a\") int a, also;"));
        library.findOrThrow("a");
        library.add(c("b", "ANNOUNCE(\"b\") extern int a; int *b = &a;"));
        library.findOrThrow("also");
        assertThat(notes).containsExactly("+a");
        library.findOrThrow("b");
        library.initialize();
        assertThat(notes).containsExactly("+a", "+b");
    }

    @Test
    void dependenciesStartFirstAndStopLast() {
        Library bottom = newLibrary("bottom");
        Library middle = newLibrary("middle");
        library.linkAgainst(middle);
        middle.linkAgainst(bottom);
        library.add(
                c(
                        "top",
                        "extern int middle; int *top = &middle; __attribute__((constructor(101))) static void s(void) { note(\"+top\"); } AT_EXIT(note(\"-top\"))"));
        middle.add(c("middle", "ANNOUNCE(\"middle\") extern int bottom; int *middle = &bottom;"));
        bottom.add(c("bottom", "ANNOUNCE(\"bottom\") int bottom;"));
        library.findOrThrow("top");
        session.close();
        assertThat(notes).containsExactly("+bottom", "+middle", "+top", "-top", "-middle", "-bottom");
    }

    @Test
    void initializeStartsLibrariesThatAreLinkedAgainstButNotReferredTo() {
        Library plugin = newLibrary("plugin");
        plugin.add(c("plugin", "ANNOUNCE(\"plugin\")"));
        library.linkAgainst(plugin);
        library.add(c("a", "ANNOUNCE(\"a\")"));
        library.initialize();
        session.close();
        assertThat(notes).containsExactly("+plugin", "+a", "-a", "-plugin");
    }

    @Test
    void librariesInACycleStartOnceAndStopInReverse() {
        Library other = newLibrary("other");
        library.linkAgainst(other);
        other.linkAgainst(library);
        library.add(c("even", "ANNOUNCE(\"even\") int odd(int); int even(int n) { return n ? odd(n - 1) : 1; }"));
        other.add(c("odd", "ANNOUNCE(\"odd\") int even(int); int odd(int n) { return n ? even(n - 1) : 0; }"));
        assertThat(callInt(library.findOrThrow("even"), 10)).isEqualTo(1);
        assertThat(other.state("odd")).contains(INITIALIZED);
        session.close();
        assertThat(notes).containsExactly("+odd", "+even", "-even", "-odd");
    }

    @Test
    void dependencyThatWasLeftReadyIsStartedByItsUser() {
        Library other = newLibrary("other");
        other.add(c("base", "ANNOUNCE(\"base\") int base;"));
        assertThat(other.find("base", READY)).isPresent();
        library.linkAgainst(other);
        library.add(c("user", "extern int base; int *user = &base;"));
        library.findOrThrow("user");
        assertThat(notes).containsExactly("+base");
    }

    @Test
    void ifuncIsResolvedBeforeConstructorsAndFindGivesItsChoice() {
        library.add(c("a", """
                static int chosen(void) { return 5; }
                static void *choose(void) { note("resolver"); return chosen; }
                int f(void) __attribute__((ifunc("choose")));
                AT_START(note(f() == 5 ? "constructor" : "wrong"))
                """));
        assertThat(library.find("f", READY)).isPresent();
        assertThat(notes).isEmpty();
        assertThat(callInt(library, "f")).isEqualTo(5);
        assertThat(notes).containsExactly("resolver", "constructor");
    }
}

package dev.tenon.tests.coff;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.Unit;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SymbolTest extends CoffFixture {
    private Path comdat(String file, String selection, String contents) {
        return coff(
                file + ".S",
                ".section .rdata,\"dr\"," + selection + ",shared; .p2align 2; .globl shared; shared: .long "
                        + contents);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            one_only      | one_only      | 1
            discard       | one_only      | 1
            same_size     | same_size     | 1, 2
            same_contents | same_contents | 2
            """)
    void copiesThatTheirSelectionForbidsAreDuplicates(String first, String second, String contents) {
        assertThat(refusalOf(
                        Problem.Kind.DUPLICATE_SYMBOL, comdat("first", first, "1"), comdat("second", second, contents)))
                .contains("second.o", "duplicate symbol 'shared'", "first defined in");
    }

    @Test
    void aLargerCopyCannotDisplaceOneThatIsLinked() {
        Library library = library(comdat("first", "discard", "1"), comdat("second", "largest", "2, 2"));
        assertThat(library.findOrThrow("shared").toArray(JAVA_INT)).containsExactly(2, 2);
        library.add(comdat("smaller", "largest", "3"));
        failureOf(Problem.Kind.ALREADY_BOUND, () -> library.add(comdat("larger", "largest", "4, 4, 4")));
    }

    @Test
    void theLargestThatRemainsWinsOnceTheWinnerHasClosed() {
        Library library = library(comdat("small", "largest", "1"), comdat("middle", "largest", "2, 2"));
        library.add(comdat("large", "largest", "3, 3, 3")).close();
        assertThat(library.findOrThrow("shared").toArray(JAVA_INT)).containsExactly(2, 2);
    }

    @Test
    void aWeakExternalStandsForAnotherObjectsSymbolEverywhere() {
        Path alias = coff("alias.S", ".weak old_name; .set old_name, new_name");
        Path user = coff("user.c", "int old_name(void); int run(void) { return old_name(); }");
        coff("new.c", "int new_name(void) { return 8; }");
        assertThat(call(library(user, lib("all.lib", "alias.o new.o")), "run")).isEqualTo(8);
        assertThat(call(
                        library(user, alias, shop.path("new.o"), coff("old.c", "int old_name(void) { return 9; }")),
                        "run"))
                .isEqualTo(9);
        assertThat(refusalOf(Problem.Kind.UNDEFINED_SYMBOL, alias, user)).contains("'old_name'");
    }

    @Test
    void aPointerThatAnInputDefinesIsUsedAndAnyOtherIsMade() {
        Path user = coff("user.c", "__declspec(dllimport) int part(void); int run(void) { return part(); }");
        coff("part.c", "int part(void) { return 1; } ANNOUNCE(1)");
        Path archive = lib("part.lib", "part.o");
        Path mock = coff("mock.c", "static int mock(void) { return 2; } int (*__imp_part)(void) = mock;");
        assertThat(call(library(user, archive, mock), "run")).isEqualTo(2);
        assertThat(notes).isEmpty();
        assertThat(call(library(user, archive), "run")).isEqualTo(1);
        assertThat(notes).containsExactly(1);
    }

    @Test
    void anImportLibraryLeadsToTheLibraryThatStandsForItsDll() {
        Path definition =
                shop.write("engine.def", "LIBRARY engine.dll\nEXPORTS\nstart = engine_start\nrpm DATA\nfree\n");
        sh("llvm-lib-22 /def:engine.def /machine:x64 /out:engine.lib");
        Path user = coff("user.c", """
                __declspec(dllimport) extern int rpm;
                int start(int), free(int);
                int run(void) { return start(800) + rpm + free(1); }""", "-fno-builtin");
        Library library = library(user, shop.path("engine.lib"));
        assertThat(failureOf(Problem.Kind.UNDEFINED_SYMBOL, library::initialize))
                .contains("'engine.dll!start'", "'engine.dll!free'", "link against a library that exports 'start'");
        library.linkAgainst(library(
                definition,
                coff(
                        "engine.c",
                        "int rpm; int engine_start(int n) { return rpm = n; } int free(int n) { return n; }",
                        "-fno-builtin")));
        assertThat(call(library, "run")).isEqualTo(1601);
    }

    @Test
    void aPieceCannotJoinASortedSectionThatIsLinked() {
        Library library = library(coff("first.c", "__attribute__((section(\"list$a\"))) int first = 1; ANNOUNCE(1)"));
        library.initialize();
        library.add(coff("starts.c", "ANNOUNCE(2)"));
        library.initialize();
        assertThat(notes).containsExactly(1, 2);
        Path late = coff("late.c", "__attribute__((section(\"list$m\"))) int late = 2;");
        assertThat(failureOf(Problem.Kind.ALREADY_BOUND, () -> {
                    library.add(late);
                    library.initialize();
                }))
                .contains("late.o", "list$");
    }

    @Test
    void aSectionWithANameFromCHasBounds() {
        String entry = "__attribute__((section(\"entries\"), used)) static int entry = ";
        Library library = library(
                coff(
                        "walk.c",
                        entry + "3; extern int __start_entries[], __stop_entries[]; int run(void) { int sum = 0;"
                                + " for (int *at = __start_entries; at < __stop_entries; at++) sum += *at; return sum; }",
                        MINGW),
                coff("more.c", entry + "4;", MINGW));
        assertThat(call(library, "run")).isEqualTo(7);
    }

    @Test
    void gccsJumpTablesMayPointIntoAFunctionThatWasDiscarded() {
        String inline = """
                __attribute__((noinline)) inline int pick(int n, volatile int x) {
                    switch (n) { case 0: return x + 1; case 1: return x * 3; case 2: return x ^ 5; case 3: return x / 7;
                                 case 4: return x - 9; case 5: return x % 11; default: return 0; }
                }
                """;
        String gxx = "x86_64-w64-mingw32-g++-win32";
        Library library = library(
                shop.compile(gxx, "a.cpp", inline + "extern \"C\" int a(int n) { return pick(n, 20); }"),
                shop.compile(gxx, "b.cpp", inline + "extern \"C\" int b(int n) { return pick(n, 30); }"));
        assertThat(call(library, "b", 1)).isEqualTo(90);
    }

    @Test
    void anArchiveThatIsAddedWholeTwiceGivesEachMemberOnceUnlessItHasChanged() {
        Library library = library(coff("first.c", ""));
        coff("member.c", "ANNOUNCE(1)");
        Path archive = lib("whole.lib", "member.o");
        library.add(archive, InputOption.WHOLE_ARCHIVE);
        library.add(archive, InputOption.WHOLE_ARCHIVE);
        library.initialize();
        coff("member.c", "ANNOUNCE(2)");
        library.add(lib("whole.lib", "member.o"), InputOption.WHOLE_ARCHIVE);
        library.initialize();
        assertThat(notes).containsExactly(1, 2);
    }

    @Test
    void anObjectThatIsAddedTwiceIsLinkedOnceWhileItIsOpen() {
        Path object = coff("twice.c", "ANNOUNCE(1) int strong = 1;");
        Library library = library(coff("first.c", ""));
        Unit first = library.add(object);
        library.add(object);
        library.initialize();
        assertThat(notes).containsExactly(1);
        first.close();
        library.add(object);
        library.initialize();
        assertThat(notes).containsExactly(1, 1);
    }
}

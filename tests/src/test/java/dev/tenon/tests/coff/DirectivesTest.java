package dev.tenon.tests.coff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Inspection;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What inputs ask of the linker. Those tests that take a flag run on objects and on bitcode. */
class DirectivesTest extends CoffFixture {
    private static final String CALLS_PART = "int part(void); int run(void) { return part(); }";

    private Path partLibrary(String name, int result) {
        coff("part.c", "int part(void) { return " + result + "; }");
        return lib(name, "part.o");
    }

    @Test
    void aDefaultLibraryIsFoundInAnyCaseAndByEitherToolchainsName() {
        partLibrary("Parts Bin.LIB", 1);
        partLibrary("libgnu.a", 2);
        assertThat(call(
                        library(coff(
                                "a.c", directives("-DefaultLib:\\\"parts bin\\\" /DEFAULTLIB:LIBCMT") + CALLS_PART)),
                        "run"))
                .isEqualTo(1);
        assertThat(call(library(coff("b.c", "#pragma comment(lib, \"GNU\")\n" + CALLS_PART)), "run"))
                .isEqualTo(2);
    }

    @Test
    void whatIsOnTheLineComesBeforeADefaultLibrary() {
        partLibrary("default.lib", 1);
        Path named = partLibrary("named.lib", 2);
        Path main = coff("main.c", directives("/defaultlib:default") + CALLS_PART);
        assertThat(call(library(main, named), "run")).isEqualTo(2);
        assertThat(call(library(main, coff("own.c", "int part(void) { return 3; }")), "run"))
                .isEqualTo(3);
    }

    @Test
    void aDefaultLibraryThatNoFolderHasMayBeAddedByItsPath() {
        sh("mkdir elsewhere");
        Path far = partLibrary("elsewhere/Far.lib", 4);
        Library library = library(coff("main.c", directives("/defaultlib:far") + CALLS_PART));
        assertThat(failureOf(Problem.Kind.UNREADABLE_INPUT, library::initialize))
                .contains("main.o: cannot find the dependent library 'far'");
        library.add(far);
        assertThat(call(library, "run")).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-O2", "-flto"})
    void anExcludedLibraryIsNeitherSearchedNorMissed(String flag) {
        partLibrary("first.lib", 1);
        partLibrary("second.lib", 2);
        Path excluding = coff("excluding.c", directives("/NODEFAULTLIB:FIRST.lib /nodefaultlib:absent"), flag);
        Path main = coff(
                "main.c", directives("/defaultlib:absent.lib /defaultlib:first /defaultlib:second") + CALLS_PART, flag);
        assertThat(call(library(excluding, main), "run")).isEqualTo(2);
        assertThat(refusalOf(Problem.Kind.UNDEFINED_SYMBOL, coff("none.c", directives("/NODEFAULTLIB"), flag), main))
                .contains("'part'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-O2", "-flto"})
    void whatIsIncludedOrExportedIsPulledInAndMustExist(String flag) {
        coff("one.c", "int one; ANNOUNCE(1)");
        coff("two.c", "int two; ANNOUNCE(2)");
        coff("three.c", "int three; ANNOUNCE(3)");
        Path archive = lib("all.lib", "one.o two.o three.o");
        Path main = coff("main.c", directives("/INCLUDE:one /EXPORT:three,DATA"), flag);
        library(main, archive).initialize();
        assertThat(notes).containsExactly(1, 3);
        assertThat(refusalOf(Problem.Kind.UNDEFINED_SYMBOL, main))
                .contains("main.o:(.drectve+0x0): undefined symbol 'one'", "'three'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-O2", "-flto"})
    void anExportCanHaveAnotherNameThanTheLibrarysOwn(String flag) {
        Library library = library(coff("inner.c", directives("/export:outer=inner") + """
                int outer(void) { return 1; }
                int inner(void) { return 10 + outer(); }""", flag));
        Library user =
                library(coff("user.c", "__declspec(dllimport) int outer(void); int run(void) { return outer(); }"));
        user.linkAgainst(library);
        assertThat(call(user, "run")).isEqualTo(11);
        assertThat(call(library, "outer")).isEqualTo(11);
    }

    @Test
    void exportsSurviveOptimizingTogetherAndLeavingSectionsOut() {
        Path module = coff("module.c", """
                __declspec(dllexport) int marked(void) { return 1; }
                int listed(void) { return 2; }
                int dropped(void) { return 3; }
                int root(void) { return 0; }""", "-flto");
        try (Session together = Session.builder().optimizeTogether(true).open()) {
            Library library = together.newLibrary("dll", LibraryOption.gcSections(List.of("root")));
            library.add(module);
            library.add(shop.write("module.def", "EXPORTS\n  renamed = listed\n"));
            library.initialize();
            assertThat(call(library, "marked")).isEqualTo(1);
            assertThat(call(library, "renamed")).isEqualTo(2);
            assertThat(library.find("dropped")).isEmpty();
        }
    }

    @Test
    void aModuleDefinitionIsReadAsPeopleSaveIt() throws IOException {
        String text = "\uFEFF" + "; a comment, longer than any head of a file\r\n".repeat(8)
                + "LIBRARY \"my lib.dll\" BASE=0x10000\r\nVERSION 1.2\r\nEXPORTS\r\n  part @1 NONAME ; by number\r\n"
                + "  \"the answer\"=part PRIVATE\r\n  größe = part @ 7\r\nHEAPSIZE 100,200\r\n";
        Path archive = partLibrary("parts.lib", 42);
        for (var charset : List.of(StandardCharsets.UTF_8, StandardCharsets.UTF_16LE)) {
            Library library = library(Files.writeString(shop.path("parts.DEF"), text, charset), archive);
            assertThat(call(library, "the answer")).isEqualTo(42);
            assertThat(call(library, "größe")).isEqualTo(42);
        }
        assertThat(refusalOf(Problem.Kind.MALFORMED_INPUT, shop.write("bad.def", "EXPORTS\n a\n b = = c\n")))
                .contains("bad.def: line 3: a name is missing before '='");
        assertThat(refusalOf(Problem.Kind.MALFORMED_INPUT, shop.write("cut.def", "EXPORTS\n a\n \"b\n c\n")))
                .contains("cut.def: line 3: a quotation has no end");
        assertThat(refusalOf(Problem.Kind.UNSUPPORTED, shop.write("forward.def", "EXPORTS a = other.b")))
                .contains("forwards 'a' to other.b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-O2", "-flto"})
    void anAlternateNameFillsAGapForEveryObjectAndOnlyThen(String flag) {
        coff("spare.c", "int spare(void) { return 5; } ANNOUNCE(5)");
        Path spare = lib("spare.lib", "spare.o");
        Path naming = coff("naming.c", directives("/alternatename:part=middle /alternatename:middle=spare"), flag);
        Path main = coff("main.c", CALLS_PART, flag);
        Library supplied = library(naming, main, spare, partLibrary("parts.lib", 6));
        supplied.initialize();
        assertThat(call(supplied, "run")).isEqualTo(6);
        assertThat(notes).isEmpty();

        Library library = library(naming, main, spare);
        assertThat(call(library, "run")).isEqualTo(5);
        assertThat(notes).containsExactly(5);
        failureOf(Problem.Kind.ALREADY_BOUND, () -> library.add(shop.path("part.o")));
        refusalOf(
                Problem.Kind.UNDEFINED_SYMBOL,
                coff("ring.c", directives("/alternatename:part=a /alternatename:a=part"), flag),
                main);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-O2", "-flto"})
    void aMismatchNamesBothInputsAndEndsWithTheFirst(String flag) {
        Path metric = coff("metric.c", "#pragma detect_mismatch(\"units\", \"metric\")", flag);
        Path imperial = coff("imperial.c", "#pragma detect_mismatch(\"units\", \"feet and inches\")", flag);
        Library library = session.newLibrary("measures");
        Unit first = library.add(metric);
        assertThat(failureOf(Problem.Kind.UNSUPPORTED, () -> library.add(imperial)))
                .contains("imperial.o: mismatch for 'units': it has 'feet and inches'", "metric.o has 'metric'");
        first.close();
        library.add(imperial);
    }

    @Test
    void mergedSectionsFollowTheirTargetAndTakeItsProtection() {
        Path pieces = coff("pieces.c", """
                __attribute__((section(".late"))) int late = 3;
                __attribute__((section(".list$a"))) int first = 1;
                __attribute__((section(".list$b"))) int second = 2;
                __attribute__((section(".fixed"))) const int fixed = 4;
                const int constant = 5;
                int run(void) {
                    int *volatile walk = &first, *volatile a = (int *)&fixed, *volatile b = (int *)&constant;
                    return walk[1] * 1000 + walk[2] * 100 + ++*a * 10 + ++*b;
                }""");
        Path rules = coff(
                "rules.c",
                directives("/merge:.late=.list /MERGE:.rdata=.data /section:.fixed,RW /merge:.CRT=.rdata")
                        + "ANNOUNCE(1)");
        assertThat(call(library(pieces, rules), "run")).isEqualTo(2356);
        assertThat(notes).containsExactly(1);
        assertThat(refusalOf(Problem.Kind.UNSUPPORTED, pieces, coff("both.c", directives("/section:.text,ERW"))))
                .contains("writable and executable");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-O2", "-flto"})
    void aCommonSymbolGetsItsStrictestAlignmentAndLargestSize(String flag) {
        Library library = library(
                coff("small.c", "char before[3]; _Alignas(4096) char shared[8];", MINGW, "-fcommon", flag),
                coff("large.c", "char other[5], shared[100];", MINGW, "-fcommon"));
        library.initialize();
        assertThat(library.findOrThrow("shared").address() % 4096).isZero();
        assertThat(library.findOrThrow("shared").byteSize()).isEqualTo(100);
    }

    @Test
    void aProgramGetsTheStackItAsksForAndWideArguments() {
        coff("main.c", directives("/STACK:0x4000000 /SUBSYSTEM:CONSOLE") + """
                int printf(const char *, ...);
                int wmain(int count, unsigned short **words) {
                    volatile char large[40 << 20];
                    large[0] = count;
                    printf("%d %x %x\\n", large[0], words[1][0], words[1][1]);
                    return 3;
                }""");
        var outcome = shop.tenon("run main.o -- \"$(printf '\\316\\251z')\"");
        assertThat(outcome.out()).isEqualTo("2 3a9 7a\n");
        assertThat(outcome.status()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/alternatename:a", "/include:", "/merge:=b", "-aligncomm:x,99", "/stack:much", "/stack:-1"})
    void aMalformedDirectiveIsRefused(String directive) {
        assertThat(refusalOf(Problem.Kind.MALFORMED_INPUT, coff("bad.c", directives(directive))))
                .contains("bad.o: its directive '" + directive + "' is malformed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fno-lto", "-flto"})
    void quotesFollowTheRulesOfWindows(String flag) {
        String text = "/manifest:\"a b\\\\\" /manifest:c\\\"d /manifest:\"e\"\"f\"\r\n/manifest:g\\\\h";
        String inC = text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\r\n", "\\r\\n");
        assertThat(Inspection.of(coff("quotes.c", directives(inC), flag)).linkerOptions())
                .containsExactly("/manifest:a b\\", "/manifest:c\"d", "/manifest:e\"f", "/manifest:g\\\\h");
    }
}

package dev.tenon.tests.bitcode;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Problem;
import dev.tenon.core.Unit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Libraries that inputs name themselves. The rules are the same for bitcode and for an object's .deplibs. */
class DependentLibraryTest extends IrFixture {
    enum Form {
        OBJECT,
        BITCODE
    }

    private static final String CALLS_PICK = "int pick(void); int run(void) { return pick(); }";

    @ParameterizedTest
    @EnumSource
    void namedLibraryIsSearchedBeforeLaterInputs(Form form) {
        supplier("named", 1);
        Library library = library();
        library.add(naming(form, "main", CALLS_PICK, "named"));
        library.add(supplier("listed", 2));
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void firstNamedLibraryWins(Form form) {
        supplier("a", 1);
        supplier("b", 2);
        Library library = library();
        library.add(naming(form, "main", CALLS_PICK, "b", "a"));
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void libraryOfAMemberComesBeforeTheNextThatItsNamerAsksFor(Form form) {
        supplier("inner", 1);
        supplier("next", 2);
        archive("outer", naming(form, "outer", "int pick(void); int outer(void) { return pick(); }", "inner"));
        Library library = library();
        library.add(naming(form, "main", "int outer(void); int run(void) { return outer(); }", "outer", "next"));
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @Test
    void membersOfEitherFormNameMore() {
        supplier("c", 7);
        archive("b", naming(Form.OBJECT, "b", "int pick(void); int b(void) { return pick() + 10; }", "c"));
        archive("a", naming(Form.BITCODE, "a", "int b(void); int a(void) { return b() + 100; }", "b"));
        Library library = library();
        library.add(naming(Form.OBJECT, "main", "int a(void); int run(void) { return a(); }", "a"));
        assertThat(callInt(library, "run")).isEqualTo(117);
    }

    @ParameterizedTest
    @EnumSource
    void cyclesEnd(Form form) {
        archive("b", naming(form, "b", "int last(void); int b(void) { return last() + 10; }", "a", "b"));
        archive(
                "a",
                naming(form, "last", "int last(void) { return 1; }", "b"),
                naming(form, "a", "int b(void); int a(void) { return b() + 100; }", "b"));
        Library library = library();
        library.add(naming(form, "main", "int a(void); int run(void) { return a(); }", "a"));
        assertThat(callInt(library, "run")).isEqualTo(111);
    }

    @ParameterizedTest
    @EnumSource
    void memberThatIsNotPulledInAsksForNothing(Form form) {
        archive(
                "a",
                naming(form, "unused", "int unused;", "absent"),
                naming(form, "a", "int pick(void) { return 3; }"));
        List<String> requests = new ArrayList<>();
        Library library = library(LibraryOption.dependentLibraries((name, _) -> {
            requests.add(name);
            return Optional.of(name);
        }));
        library.add(naming(form, "main", CALLS_PICK, "a"));
        assertThat(callInt(library, "run")).isEqualTo(3);
        assertThat(requests).containsOnly("a");
    }

    @ParameterizedTest
    @EnumSource
    void libraryThatIsNotFoundIsReportedWithWhoAskedAndWhereTenonLooked(Form form) {
        Path main = naming(form, "main", "int run(void) { return 0; }", "absent");
        Library library = library();
        Problem problem = problemOf(() -> link(library, main));
        assertThat(problem.kind()).isEqualTo(Problem.Kind.UNREADABLE_INPUT);
        assertThat(problem.place().file()).endsWith("main.o");
        assertThat(String.join("\n", problem.notes()) + problem.message())
                .contains("'absent'", "libabsent.a", shop.path("").toString(), "/usr/lib");
    }

    @Test
    void allMissingLibrariesAreReportedAtOnce() {
        Path main = naming(Form.BITCODE, "main", "int run(void) { return 0; }", "absent", "lost");
        Library library = library();
        assertThat(failureOf(() -> link(library, main))).hasMessageContainingAll("'absent'", "'lost'");
    }

    @ParameterizedTest
    @EnumSource
    void inputCanBeAddedAgainOnceItsLibraryExists(Form form) {
        Path main = naming(form, "main", CALLS_PICK, "late");
        Library library = library();
        assertThat(failureOf(() -> library.add(main))).hasMessageContaining("'late'");
        assertThat(library.find("run")).isEmpty();
        supplier("late", 5);
        library.add(main);
        assertThat(callInt(library, "run")).isEqualTo(5);
    }

    @ParameterizedTest
    @EnumSource
    void lookupSucceedsOnceTheLibraryOfAMemberExists(Form form) {
        Library library = library();
        library.add(archive("a", naming(form, "member", CALLS_PICK, "late")));
        assertThat(failureOf(() -> library.find("run"))).hasMessageContainingAll("liba.a(member.o)", "'late'");
        supplier("late", 5);
        library.add(shop.c("unrelated", "int unrelated;"));
        assertThat(callInt(library, "run")).isEqualTo(5);
    }

    @ParameterizedTest
    @EnumSource
    void batchThatFailsLaterKeepsItsNamedLibraries(Form form) {
        archive("a", naming(form, "a", "int late(void); int pick(void) { return late(); }"));
        Library library = library();
        library.add(naming(form, "main", CALLS_PICK, "a"));
        assertThat(problemOf(() -> library.find("run")).symbol()).isEqualTo("late");
        library.add(shop.c("late", "int late(void) { return 6; }"));
        assertThat(callInt(library, "run")).isEqualTo(6);
    }

    @Test
    void requestMayBeAStemAFileNameOrAPath() {
        supplier("stem", 1);
        supplier("file", 2);
        Path elsewhere = supplier("path", 3);
        List<Integer> results = new ArrayList<>();
        for (String request : List.of("stem", "libfile.a", elsewhere.toString())) {
            Library library = library();
            library.add(naming(Form.BITCODE, "main", CALLS_PICK, request));
            results.add(callInt(library, "run"));
        }
        assertThat(results).containsExactly(1, 2, 3);
    }

    @ParameterizedTest
    @EnumSource
    void systemsSharedLibraryCanBeNamed(Form form) {
        Library library = library();
        library.add(naming(form, "main", """
                unsigned long adler32(unsigned long, const char *, unsigned);
                int run(void) { return adler32(1, "a", 1); }""", "z"));
        assertThat(callInt(library, "run")).isEqualTo(0x620062);
    }

    @Test
    void libraryThatIsAlsoOnTheLineSuppliesItsMemberOnce() {
        Path counter = archive("counter", bitcode("counter", "static int n; int next(void) { return ++n; }"));
        Library library = library();
        library.add(naming(Form.BITCODE, "first", "int next(void); int first(void) { return next(); }", "counter"));
        library.add(shop.c("second", "int next(void); int second(void) { return next(); }"));
        library.add(counter);
        assertThat(List.of(callInt(library, "second"), callInt(library, "first")))
                .containsExactly(1, 2);
    }

    @ParameterizedTest
    @EnumSource
    void embedderCanVeto(Form form) {
        supplier("named", 1);
        Library library = library(LibraryOption.dependentLibraries((_, _) -> Optional.empty()));
        library.add(naming(form, "main", CALLS_PICK, "named", "absent"));
        library.add(supplier("listed", 2));
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void embedderCanRedirect(Form form) {
        supplier("other", 2);
        List<String> requests = new ArrayList<>();
        Library library = library(LibraryOption.dependentLibraries((name, askedBy) -> {
            requests.add(name + " for " + askedBy);
            return Optional.of("other");
        }));
        Path main = naming(form, "main", CALLS_PICK, "named");
        library.add(main);
        assertThat(callInt(library, "run")).isEqualTo(2);
        assertThat(requests).containsExactly("named for " + main);
    }

    @Test
    void embedderThatThrowsFailsTheInput() {
        RuntimeException refusal = new IllegalArgumentException("not on the list");
        Library library = library(LibraryOption.dependentLibraries((_, _) -> {
            throw refusal;
        }));
        Path main = naming(Form.BITCODE, "main", CALLS_PICK, "z");
        assertThat(failureOf(() -> link(library, main))).hasMessageContainingAll("main.o", "'z'", "not on the list");
        assertThat(library.find("run")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void linkedMemberOutlastsItsNamersAndStopsWithTheLibrary(Form form) {
        archive("a", naming(form, "a", """
                void note(int);
                __attribute__((destructor)) static void down(void) { note(-1); }
                int pick(void) { return 1; }"""));
        Library library = library();
        Unit first = library.add(naming(form, "first", CALLS_PICK, "a"));
        Unit second = library.add(naming(form, "second", "int pick(void); int again(void) { return pick(); }", "a"));
        assertThat(callInt(library, "run") + callInt(library, "again")).isEqualTo(2);
        first.close();
        second.close();
        assertThat(notes).isEmpty();
        assertThat(callInt(library, "pick")).isEqualTo(1);
        library.close();
        assertThat(notes).containsExactly(-1);
    }

    @Test
    void closingANamerThatWasNeverLinkedForgetsTheLibrary() {
        supplier("a", 1);
        supplier("b", 2);
        Library library = library();
        library.add(naming(Form.BITCODE, "first", CALLS_PICK, "a")).close();
        library.add(naming(Form.BITCODE, "second", CALLS_PICK, "b"));
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @Test
    void commandCanPassOverThemAll() {
        supplier("listed", 2);
        naming(Form.OBJECT, "main", "int pick(void); int main(void) { return pick(); }", "absent");
        assertThat(errorsOf("tenon run main.o liblisted.a")).contains("main.o", "'absent'");
        assertThat(shell("tenon run main.o liblisted.a --no-dependent-libraries")
                        .status())
                .isEqualTo(2);
    }

    private static void link(Library library, Path input) {
        library.add(input);
        library.initialize();
    }

    private Path supplier(String name, int value) {
        return archive(name, shop.c(name + "-member", "int pick(void) { return " + value + "; }"));
    }

    private Path naming(Form form, String name, String source, String... libraries) {
        StringBuilder pragmas = new StringBuilder();
        for (String library : libraries) {
            pragmas.append("#pragma comment(lib, \"").append(library).append("\")\n");
        }
        return bitcode(name, pragmas + source, form == Form.BITCODE ? "-flto" : "-fno-lto");
    }
}

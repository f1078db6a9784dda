package dev.tenon.tests.api;

import static dev.tenon.core.InputOption.LAZY;
import static dev.tenon.core.ReplaceableUnit.StaticData.KEPT;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ShadowingTest extends SessionFixture {
    private Library repl;

    @BeforeEach
    void openRepl() {
        repl = newLibrary("repl", LibraryOption.SHADOWING);
    }

    @Test
    void newLinksGetTheNewestAndOldCodeKeepsItsBinding() {
        repl.add(c("1", "int f(void) { return 1; }"));
        repl.add(c("2", "int f(void); int old(void) { return f(); }"));
        assertThat(callInt(repl, "old")).isEqualTo(1);
        assertThat(callInt(repl, "f")).isEqualTo(1);

        repl.add(c("3", "int f(void) { return 3; }"));
        repl.add(c("4", "int f(void); int young(void) { return f(); }"));
        assertThat(callInt(repl, "f")).isEqualTo(3);
        assertThat(callInt(repl, "young")).isEqualTo(3);
        assertThat(callInt(repl, "old")).isEqualTo(1);
    }

    @Test
    void definitionOfAnotherTypeHidesOneAndItsOwnObjectStillSeesIt() {
        repl.add(c("1", "int x = 5; int get(void) { return x; }", "-fPIC"));
        repl.add(c("2", "int x(void) { return 6; }"));
        Unit wide = repl.add(c("3", "long x[3] = {7};"));
        assertThat(repl.findOrThrow("x").byteSize()).isEqualTo(24);
        assertThat(callInt(repl, "get")).isEqualTo(5);
        wide.close();
        assertThat(callInt(repl, "x")).isEqualTo(6);
    }

    @Test
    void closingUncoversInAnyOrder() {
        List<Path> objects = IntStream.range(0, 5)
                .mapToObj(n -> c("v" + n, "int f(void) { return " + n + "; }"))
                .toList();
        Random random = new Random(8);
        List<Unit> units = new ArrayList<>();
        List<Integer> values = new ArrayList<>();
        for (int step = 0; step < 500; step++) {
            if (units.isEmpty() || random.nextInt(5) < 3) {
                values.add(random.nextInt(objects.size()));
                units.add(repl.add(objects.get(values.getLast())));
            } else {
                int which = random.nextBoolean() ? units.size() - 1 : random.nextInt(units.size());
                units.remove(which).close();
                values.remove(/* index */ which);
            }
            if (random.nextBoolean()) {
                assertThat(repl.find("f").map(f -> callInt(f, 0)).orElse(-1))
                        .isEqualTo(values.isEmpty() ? -1 : values.getLast());
            }
        }
    }

    @Test
    void hiddenDefinitionCannotCloseUnderItsUser() {
        Unit first = repl.add(c("1", "int f(void) { return 1; }"));
        repl.add(c("2", "int f(void); int old(void) { return f(); }"));
        callInt(repl, "old");
        repl.add(c("3", "int f(void) { return 3; }"));
        assertThatThrownBy(first::close).hasMessageContaining("needed by");
    }

    @Test
    void namesInARefusedCloseStayText() throws IOException {
        Unit first = repl.add("first\n", Files.readAllBytes(c("1", "int f(void) { return 1; }")));
        repl.add("user\033", Files.readAllBytes(c("2", "int f(void); int g(void) { return f(); }")));
        callInt(repl, "g");
        assertThatThrownBy(first::close).hasMessageStartingWith("cannot close first\\x0a: needed by user\\x1b");
    }

    @Test
    void definitionHidesWhatEarlierCodeTookFromTheCLibrary() {
        repl.add(c("1", "int atoi(const char *); int old(void) { return atoi(\"12\"); }", "-fno-builtin"));
        assertThat(callInt(repl, "old")).isEqualTo(12);
        Unit own = repl.add(c("2", "int atoi(const char *s) { return 99; }", "-fno-builtin"));
        Path user = c("3", "int atoi(const char *); int young(void) { return atoi(\"12\"); }", "-fno-builtin");
        Unit young = repl.add(user);
        assertThat(callInt(repl, "young")).isEqualTo(99);
        young.close();
        own.close();
        repl.add(user);
        assertThat(callInt(repl, "young")).isEqualTo(12);
    }

    @Test
    void libraryThatLinksAgainstItGetsTheNewestToo() {
        library.linkAgainst(repl);
        repl.add(c("1", "int f(void) { return 1; }"));
        library.add(c("2", "int f(void); int old(void) { return f(); }"));
        assertThat(callInt(library, "old")).isEqualTo(1);
        repl.add(c("3", "int f(void) { return 3; }"));
        library.add(c("4", "int f(void); int young(void) { return f(); }"));
        assertThat(callInt(library, "young")).isEqualTo(3);
        assertThat(callInt(library, "old")).isEqualTo(1);
    }

    @Test
    void inlineFunctionsAndTheirStaticsAreStillShared() {
        String shared = "inline int &count() { static int n; return n; }";
        repl.add(cxx("1", shared + "API int a() { return ++count(); }", "-O0"));
        assertThat(callInt(repl, "a")).isEqualTo(1);
        repl.add(cxx("2", shared + "API int a() { return 10 + ++count(); }", "-O0"));
        assertThat(callInt(repl, "a")).isEqualTo(12);
    }

    @Test
    void moduleThatIsCompiledLateStaysUnderANewerDefinition() {
        repl.add(
                "1.ll",
                "define i32 @f() { ret i32 1 }\ndefine i32 @g() { ret i32 5 }".getBytes(StandardCharsets.UTF_8));
        Unit newer = repl.add(c("2", "int f(void) { return 2; }"));
        assertThat(callInt(repl, "g")).isEqualTo(5);
        assertThat(callInt(repl, "f")).isEqualTo(2);
        newer.close();
        assertThat(callInt(repl, "f")).isEqualTo(1);
    }

    @Test
    void lazyAndReplaceableFunctionsCanBeHidden() {
        repl.add(c("1", "int f(void) { return 1; }"), LAZY);
        MemorySegment lazy = repl.findOrThrow("f");
        ReplaceableUnit second = repl.addReplaceable(c("2", "int f(void) { return 2; } int g(void) { return 0; }"));
        Unit third = repl.add(c("3", "int f(void) { return 3; }"));
        callInt(repl, "g");
        third.close();
        MemorySegment replaceable = repl.findOrThrow("f");
        second.replace(c("4", "int f(void) { return 4; } int g(void) { return 0; }"), KEPT);
        assertThat(callInt(replaceable, 0)).isEqualTo(4);
        assertThat(callInt(lazy, 0)).isEqualTo(1);
    }

    @Test
    void renamedExportFollowsTheNameThatItStandsFor() throws Throwable {
        String target = "--target=x86_64-pc-windows-msvc";
        String exporting = "#pragma comment(linker, \"/export:outer=inner\")\nint inner(int x) { return 1; }";
        Library windows = session.newLibrary("windows", LibraryOption.SHADOWING);
        windows.add(shop.compile("clang-22", "first.c", exporting, target));
        MemorySegment first = windows.findOrThrow("outer");
        Unit second = windows.add(shop.compile("clang-22", "second.c", "int inner(int x) { return 2; }", target));
        assertThat((int) windows.downcall(windows.findOrThrow("outer"), Upcalls.INT_OF_INT)
                        .invokeExact(0))
                .isEqualTo(2);
        second.close();
        assertThat(windows.findOrThrow("outer").address()).isEqualTo(first.address());
    }
}

package dev.tenon.tests.coff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Unit;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Starting and closing COFF code in a JVM that goes on, and its thread-locals on the JVM's threads. */
class LifecycleTest extends CoffFixture {
    private static final String TABLES = """
            #define IN(table, name, body) static int name(void) { body; } \\
                __attribute__((section(table), used)) static int (*const name##_entry)(void) = name;
            API int atexit(void (*)(void));
            """;

    private static <T> T on(ExecutorService thread, Callable<T> action) throws Exception {
        return thread.submit(action).get();
    }

    @Test
    void bothToolchainsTablesRunInOrderAndCloseInReverse() {
        Library library = library(coff("tables.c", TABLES + """
                static void handler(void) { note(7); }
                IN(".CRT$XTU", terminator, note(9); return 0)
                IN(".CRT$XPU", before_terminator, note(8); return 0)
                IN(".dtors.65000", later_destructor, note(6); return 0)
                IN(".dtors", destructor, note(5); return 0)
                IN(".ctors", constructor, note(4); return 0)
                IN(".ctors.65000", earlier_constructor, note(3); return 0)
                IN(".CRT$XCU", of_cxx, note(2); return atexit(handler))
                IN(".CRT$XIU", of_c, note(1); return 0)"""));
        library.initialize();
        assertThat(notes).containsExactly(1, 2, 3, 4);
        library.close();
        assertThat(notes).containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9);
    }

    @Test
    void whatSortsOutsideATablesMarkersDoesNotRun() {
        library(coff("tables.c", TABLES + """
                IN(".CRT$XC0", before, note(1); return 0)
                IN(".CRT$XCA", at_start, note(2); return 0)
                IN(".CRT$XCAA", first, note(3); return 0)
                IN(".CRT$XCZ", last, note(4); return 0)
                IN(".CRT$XCZZ", after, note(5); return 0)
                IN(".CRT$XCu", lower_case, note(6); return 0)""")).initialize();
        assertThat(notes).containsExactly(3, 4);
    }

    @Test
    void anInitializerOfCThatFailsStopsTheStart() {
        Path object =
                coff("fails.c", TABLES + "IN(\".CRT$XIU\", fails, return 3) ANNOUNCE(1) int main(void) { return 0; }");
        assertThat(failureOf(Problem.Kind.UNIT_FAILED, library(object)::initialize))
                .contains("fails.o:(.CRT$XIU+0x0): an initializer failed with 3");
        assertThat(notes).isEmpty();
        coff("note.c", "void note(int n) {}");
        assertThat(shop.tenon("run fails.o note.o").status()).isEqualTo(255);
    }

    @ParameterizedTest
    @ValueSource(strings = {MSVC, MINGW})
    void aSharedStaticLivesUntilItsLastUserCloses(String target) {
        String shared = """
                struct Counter { int uses = 0; Counter() { note(1); } ~Counter() { note(-uses); } };
                inline int use() { static Counter counter; return ++counter.uses; }
                """;
        Library library = library(coff("empty.c", ""));
        Unit first = library.add(coff("first.cpp", shared + "API int first() { return use(); }", target));
        Unit second = library.add(coff("second.cpp", shared + "API int second() { return use(); }", target));
        assertThat(call(library, "first") + call(library, "second")).isEqualTo(3);
        first.close();
        assertThat(call(library, "second")).isEqualTo(3);
        assertThat(notes).containsExactly(1);
        second.close();
        assertThat(notes).containsExactly(1, -3);
    }

    @Test
    void threadsOlderAndNewerThanALinkHaveTheirOwnVariables() throws Exception {
        try (ExecutorService older = Executors.newSingleThreadExecutor();
                ExecutorService newer = Executors.newSingleThreadExecutor()) {
            on(older, () -> 0);
            Library library =
                    library(coff("first.c", "_Thread_local int count = 10; int bump(int by) { return count += by; }"));
            assertThat(call(library, "bump", 1)).isEqualTo(11);
            assertThat(on(older, () -> call(library, "bump", 2))).isEqualTo(12);

            // A later batch, and another library, reach the first batch's variable beside their own.
            String both = """
                    extern _Thread_local int count;
                    static _Thread_local _Alignas(256) int own[1000] = {[999] = 100};
                    int NAME(int by) { return (long long)own % 256 + (own[999] += by) + count; }""";
            library.add(coff("second.c", both, "-DNAME=second", MINGW));
            Library other = library(coff("third.c", both, "-DNAME=third", "-O0"));
            other.linkAgainst(library);
            assertThat(on(older, () -> call(library, "second", 100) + call(other, "third", 0)))
                    .isEqualTo(212 + 112);
            assertThat(on(newer, () -> call(library, "second", 0))).isEqualTo(110);
            assertThat(call(library, "second", 0)).isEqualTo(111);
            assertThat(failureOf(Problem.Kind.UNSUPPORTED, () -> library.find("count")))
                    .contains("thread-local");
        }
    }

    @Test
    void aPlaceThatIsUsedAgainGetsItsNewInitialValue() {
        Library keeper = library(coff("keeper.c", "_Thread_local int kept; int get(int by) { return kept += by; }"));
        assertThat(call(keeper, "get", 5)).isEqualTo(5);
        Path object = coff("brief.c", "_Thread_local int value = 7; int bump(void) { return ++value; }");
        for (int round = 0; round < 3; round++) {
            try (Library brief = library(object)) {
                assertThat(call(brief, "bump")).isEqualTo(8);
            }
            if (round == 0) {
                assertThat(call(keeper, "get", 0)).isEqualTo(5);
                keeper.close();
            }
        }
    }

    @Test
    void aThreadsFirstAccessChangesNoRegisterAndNoFlag() throws Exception {
        Library library = library(coff("keep.S", """
                .globl run
                run: mov $1, %eax; mov $20, %edx; mov $300, %r8d; mov $4000, %r10d; movd %ecx, %xmm0; movd %ecx, %xmm5
                     cmp $0x7fffffff, %eax
                     mov %gs:0x58, %r11
                     adc %edx, %eax
                     add %r8d, %eax; add %r10d, %eax; paddd %xmm5, %xmm0; movd %xmm0, %edx; add %edx, %eax; add %ecx, %eax
                     mov (%r11), %r11
                     add value@secrel32(%r11), %eax
                     ret
                .section .tls$,"dw"
                value: .long 600000
                       .fill 300"""));
        library.initialize();
        try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
            assertThat(on(thread, () -> call(library, "run", 10000))).isEqualTo(634322);
            assertThat(on(thread, () -> call(library, "run", 10000))).isEqualTo(634322);
        }
    }

    @Test
    void aJavaThreadIsAttachedAtItsFirstAccessAndDetachedAsItEnds() throws Exception {
        Library library = library(coff("hooks.cpp", """
                static int events[16], count;
                static void record(int event) { events[count] = event; __atomic_add_fetch(&count, 1, __ATOMIC_SEQ_CST); }
                struct Own { int value = 4; Own() { record(8); } ~Own() { record(value); } };
                static thread_local Own own;
                static void hear(void *, unsigned reason, void *) { reason ? record(reason) : note(0); }
                __attribute__((section(".CRT$XLB"), used)) static auto *const callback = hear;
                API int touch(int by) { return own.value += by; }
                API int history(int) { int all = 0; for (int i = 0; i < count; i++) all = 10 * all + events[i]; return all; }"""));
        try (ExecutorService starter = Executors.newSingleThreadExecutor()) {
            assertThat(on(starter, () -> call(library, "history"))).isEqualTo(18);
            Thread.ofPlatform().start(() -> call(library, "touch", 1)).join();
            // A Java thread has ended some time before its native thread does.
            while (call(library, "history") < 100_000) {
                Thread.sleep(1);
            }
            assertThat(call(library, "history")).isEqualTo(182835);
            library.close();
            assertThat(notes).containsExactly(0);
        }
    }

    @Test
    void lazyAndReplaceableUnitsKeepTheirConvention() {
        Library library = library(coff("main.c", """
                __declspec(dllimport) double lazy(int, double, int, double, int);
                int step(void);
                int run(int n) { return n ? lazy(1, 2, 3, 4, 5) : step(); }"""));
        library.add(
                coff(
                        "lazy.c",
                        "ANNOUNCE(1) double lazy(int a, double b, int c, double d, int e) { return a + b * c + d * e; }"),
                InputOption.LAZY);
        ReplaceableUnit unit =
                library.addReplaceable(coff("old.c", "int total; int step(void) { return total += 1; }"));
        assertThat(call(library, "run", 0)).isEqualTo(1);
        assertThat(notes).isEmpty();
        assertThat(call(library, "run", 1)).isEqualTo(27);
        assertThat(notes).containsExactly(1);
        unit.replace(
                coff("new.c", "int total; int step(void) { return total += 10; }"), ReplaceableUnit.StaticData.KEPT);
        assertThat(call(library, "run", 0)).isEqualTo(11);
    }

    @Test
    void aReplacementCanHaveFreshThreadLocalsButCannotKeepThem() {
        String source = "static _Thread_local int own = 100; int step(void) { return own += BY; }";
        Library library = library(coff("empty.c", ""));
        ReplaceableUnit unit = library.addReplaceable(coff("old.c", source, "-DBY=1"));
        assertThat(call(library, "step")).isEqualTo(101);
        Path next = coff("new.c", source, "-DBY=10");
        assertThat(failureOf(Problem.Kind.ALREADY_BOUND, () -> unit.replace(next, ReplaceableUnit.StaticData.KEPT)))
                .contains("'own' cannot be kept");
        unit.replace(next, ReplaceableUnit.StaticData.FRESH);
        var _ = unit.discardOldVersions();
        assertThat(call(library, "step")).isEqualTo(110);
    }
}

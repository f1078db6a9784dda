package dev.tenon.tests.api;

import static dev.tenon.core.InputOption.LAZY;
import static dev.tenon.core.ReplaceableUnit.StaticData.FRESH;
import static dev.tenon.core.ReplaceableUnit.StaticData.KEPT;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lazy, replaceable and shadowed units together, and on several threads. */
class LiveCodeTest extends SessionFixture {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oldVersionOfAnotherUnitStillReachesAFunctionThatHasGone(boolean inAnotherLibrary) {
        Library callers = inAnotherLibrary ? newLibrary("callers") : library;
        callers.linkAgainst(library);
        ReplaceableUnit callee = library.addReplaceable(c("a1", "int step(void) { return 1; }"));
        ReplaceableUnit caller = callers.addReplaceable(c(
                "b1",
                "int step(void); int run(void) { hook(0); int first = step(); hook(1); return 10 * first + step(); }"));
        hook = round -> {
            if (round == 0) {
                caller.replace(c("b2", "int run(void) { return 0; }"), KEPT);
                callee.replace(c("a2", "int other(void) { return 2; }"), KEPT);
                assertThat(library.find("step")).isEmpty();
            } else {
                callee.replace(c("a3", "int step(void) { return 3; }"), KEPT);
            }
            callee.reclaim();
            return 0;
        };
        assertThat(callInt(callers, "run")).isEqualTo(13);
    }

    @Test
    void inlineFunctionThatItsOwnerNoLongerEmitsCanChange() {
        String header = "inline __attribute__((noipa)) int shared() { return N; }";
        ReplaceableUnit owner = library.addReplaceable(cxx("a1", header + "API int f() { return shared(); }", "-DN=1"));
        ReplaceableUnit user = library.addReplaceable(cxx("b1", header + "API int g() { return shared(); }", "-DN=1"));
        assertThat(callInt(library, "g")).isEqualTo(1);
        owner.replace(c("a2", "int f(void) { return 0; }"), KEPT);
        owner.discardOldVersions();
        assertThat(callInt(library, "g")).isEqualTo(1);
        user.replace(cxx("b2", header + "API int g() { return shared(); }", "-DN=2"), KEPT);
        assertThat(callInt(library, "g")).isEqualTo(2);
    }

    @Test
    void whatOthersShareOutlivesAClosedUnitInWhicheverVersionItLies() {
        String header = "inline int count = 40; inline __attribute__((noipa)) int next() { return ++count; }";
        Path version = cxx("a", header + "API int f() { return next(); }");
        ReplaceableUnit unit = library.addReplaceable(version);
        assertThat(callInt(library, "f")).isEqualTo(41);
        unit.replace(version, KEPT);
        Unit user = library.add(cxx("user", header + "API int g() { return next(); }"));
        library.initialize();
        long withFirstVersion = library.memory().data();
        unit.close();
        assertThat(library.memory().data()).isEqualTo(withFirstVersion);
        assertThat(callInt(library, "g")).isEqualTo(42);
        user.close();
        assertThat(library.memory().total()).isZero();
    }

    @Test
    void versionThatFailedToStartKeepsNoSharedDefinition() {
        String header = "inline int count;";
        ReplaceableUnit unit = library.addReplaceable(cxx("a1", header + "API int f() { return ++count; }"));
        library.add(cxx("user", header + "API int g() { return ++count; }"));
        assertThat(callInt(library, "g")).isEqualTo(1);
        Path throwing = cxx("a2", header + "static int x = (throw 1, 2); API int f() { return x + count; }");
        assertFails(Problem.Kind.UNIT_FAILED, () -> unit.replace(throwing, FRESH));
        unit.replace(shop.path("a1.o"), KEPT);
        assertThat(callInt(library, "f")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "void *f(int i) { static void *const labels[] = {&&a, &&b}; if (i < 2) return labels[i]; goto *labels[i & 1]; a: return (void *)(long)hook(1); b: return 0; }",
                "asm(\".text; .globl f; f: ret\");",
                "asm(\".text; .globl f; .type f, @function; f: mov .Ltable(%rip), %rax; ret; .size f, . - f; .Lprivate: ret; .section .data.rel.ro; .Ltable: .quad .Lprivate\");"
            })
    void codeThatCanBeEnteredByALabelIsNotFreedByAScan(String source) {
        ReplaceableUnit unit = library.addReplaceable(c("a", source));
        library.initialize();
        unit.replace(shop.path("a.o"), FRESH);
        assertThat(unit.reclaim().code()).isPositive();
    }

    @Test
    void pointerThatIrMakesToItsOwnFunctionReachesTheNewCode() {
        String module = """
                define dso_local i32 @f() noinline { ret i32 N }
                @pointer = dso_local global ptr @f
                define dso_local i32 @run() {
                  %p = load volatile ptr, ptr @pointer
                  %r = call i32 %p()
                  ret i32 %r
                }""";
        ReplaceableUnit unit =
                library.addReplaceable("1.ll", module.replace("N", "1").getBytes(StandardCharsets.UTF_8));
        assertThat(callInt(library, "run")).isEqualTo(1);
        unit.replace("2.ll", module.replace("N", "2").getBytes(StandardCharsets.UTF_8), KEPT);
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"gcc -O0", "gcc -O2 -fPIC", "gcc -O2 -fno-pic", "clang-22 -O2 -fPIC", "clang-22 -O2 -fno-pic"})
    void tableOfASwitchDoesNotKeepCodeFromBeingFreed(String command) {
        String source = """
                int hook(int);
                int f(int i) {
                    switch (i) { case 0: hook(5); case 1: hook(9); case 2: hook(2); case 3: hook(7); case 4: hook(1); }
                    return hook(i) + 1;
                }""";
        String[] words = command.split(" ", 2);
        Path object = shop.compile(words[0], "a.c", source, words[1].split(" "));
        ReplaceableUnit unit = library.addReplaceable(object);
        library.initialize();
        for (int i = 0; i < 10; i++) {
            unit.replace(object, FRESH);
        }
        long all = library.memory().code();
        // A stale word on some stack may hold one or two.
        assertThat(unit.reclaim().code()).isLessThan(all / 2);
    }

    @Test
    void replacingAHiddenLineLeavesItHidden() {
        Library repl = newLibrary("repl", LibraryOption.SHADOWING);
        ReplaceableUnit first = repl.addReplaceable(c("a", "int x = 1;"));
        repl.initialize();
        repl.add(c("b", "int x = 2;"));
        first.replace(shop.path("a.o"), FRESH);
        assertThat(contents(repl.findOrThrow("x")).get(ValueLayout.JAVA_INT, 0)).isEqualTo(2);
    }

    @Test
    void threadsReplaceUnitsThatUseEachOthersVariables() {
        List<Future<Integer>> threads = new ArrayList<>();
        List<byte[]> objects = List.of(
                bytes(c("a", "int a = 1; extern int b; int f(void) { return b; }")),
                bytes(c("b", "int b = 2; extern int a; int g(void) { return a; }")));
        List<ReplaceableUnit> units = objects.stream()
                .map(object -> library.addReplaceable("first", object))
                .toList();
        library.initialize();
        for (int i = 0; i < 4; i++) {
            ReplaceableUnit unit = units.get(i % 2);
            byte[] object = objects.get(i % 2);
            threads.add(Threads.start(() -> {
                int sum = 0;
                for (int round = 0; round < 300; round++) {
                    unit.replace("next", object, KEPT);
                    sum += callInt(library, "f")
                            + contents(library.findOrThrow("a")).get(ValueLayout.JAVA_INT, 0);
                    library.initialize();
                }
                return sum;
            }));
        }
        assertThat(threads)
                .allSatisfy(thread -> assertThat(Threads.join(thread)).isEqualTo(900));
    }

    @Test
    void firstCallsReplacementsAndClosesMixOnSeveralThreads() {
        byte[] lazy = bytes(c("lazy", "int base(void); int call(void) { return base(); }"));
        byte[] base = bytes(c("base", "int n; int base(void) { return 5; }"));
        ReplaceableUnit unit = library.addReplaceable("base", base);
        List<Future<Integer>> threads = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            Library repl = newLibrary("repl" + i, LibraryOption.SHADOWING);
            repl.linkAgainst(library);
            threads.add(Threads.start(() -> {
                int sum = 0;
                for (int round = 0; round < 100; round++) {
                    try (Unit _ = repl.add("lazy", lazy, LAZY)) {
                        Future<Integer> rival = Threads.start(() -> callInt(repl, "call"));
                        unit.replace("next", base, round % 3 == 0 ? FRESH : KEPT);
                        sum += callInt(repl, "call") + Threads.join(rival);
                        var _ = round % 10 == 0 ? unit.reclaim() : null;
                    }
                }
                return sum;
            }));
        }
        assertThat(threads)
                .allSatisfy(thread -> assertThat(Threads.join(thread)).isEqualTo(1000));
    }

    @Test
    void versionsWorkInAPrunedLibrary() {
        Library pruned = newLibrary("pruned", LibraryOption.gcSections(List.of("f")));
        String source = "static int n, unused = 1; int g(void) { return unused++; } int f(void) { return n += N; }";
        ReplaceableUnit unit = pruned.addReplaceable(c("a", source, "-DN=1", "-ffunction-sections", "-fdata-sections"));
        assertThat(callInt(pruned, "f")).isEqualTo(1);
        unit.replace(c("b", source, "-DN=10", "-ffunction-sections", "-fdata-sections"), KEPT);
        assertThat(callInt(pruned, "f") + callInt(pruned, "g")).isEqualTo(12);
    }

    @Test
    void unitIsNotFreedUnderItsDestructorsInASessionWithLazyUnits() {
        library.add(c("lazy", "int unused(void) { return 0; }"), LAZY);
        Unit unit = library.add(c("a", "AT_EXIT(hook(0); note(\"done\"))"));
        library.initialize();
        try (Gate gate = new Gate()) {
            hook = gate::pass;
            Future<Integer> closing = Threads.start(() -> {
                unit.close();
                return 0;
            });
            gate.awaitArrival();
            assertThatThrownBy(library::close).hasMessageContaining("still running its destructors");
            gate.open();
            Threads.join(closing);
        }
        assertThat(notes).containsExactly("done");
    }

    @Test
    void forkThatWasLinkedBeforeTheFirstLazyInputEndsLazinessToo() {
        library.add(c("forks", "#include <unistd.h>\nint spawn(void) { return fork(); }"));
        library.initialize();
        library.add(c("lazy", "int g(void); int f(void) { return g(); }"), LAZY);
        library.add(c("deeper", "int g(void) { return 1; }"), LAZY);
        library.findOrThrow("f");
        assertThat(library.state("g")).contains(SymbolState.INITIALIZED);
    }

    @Test
    void callWithinALazyUnitThatIsStartingChangesNoRegister() {
        library.add(c("lazy", """
                        int seen;
                        int f(void) { return seen; }
                        void nothing(void) {}
                        AT_START(asm volatile("sub $128, %%rsp; mov $7, %%r11d; call nothing; add $128, %%rsp; mov %%r11d, %0" : "=m"(seen) : : "r11"))
                        """), LAZY);
        assertThat(callInt(library, "f")).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void sharedLibraryThatForksMayBeGivenAPointerToALazyFunction(boolean linkedFirst) {
        String forks = "#include <unistd.h>\nint in_child(int (*work)(void)) { if (!fork()) _exit(work()); return 0; }";
        library.add(shared("libspawn.so", c("spawn", forks, "-fPIC")));
        if (linkedFirst) {
            library.findOrThrow("in_child");
        }
        library.add(c("work", "int work(void) { return 7; }"), LAZY);
        library.add(c("user", "int work(void), in_child(int (*)(void)); int run(void) { return in_child(work); }"));
        library.findOrThrow("run");
        assertThat(library.state("work")).contains(SymbolState.INITIALIZED);
    }

    @Test
    void nothingIsReclaimedWhileALibraryOfCoroutinesIsLinked() {
        Path object = c("versions", "int f(void) { return 1; }");
        ReplaceableUnit unit = library.addReplaceable(object);
        Unit coroutines = library.add(c("coroutines", "void make_fcontext(void) {}"));
        library.initialize();
        unit.replace(object, KEPT);
        assertThat(unit.reclaim().code()).isPositive();
        coroutines.close();
        assertThat(unit.discardOldVersions().code()).isZero();
    }
}

package dev.tenon.tests.api;

import static dev.tenon.core.InputOption.LAZY;
import static dev.tenon.core.ReplaceableUnit.StaticData.FRESH;
import static dev.tenon.core.ReplaceableUnit.StaticData.KEPT;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.InputOption;
import dev.tenon.core.Lease;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplaceTest extends SessionFixture {
    private int versions;

    private Path version(String source, String... flags) {
        return c("v" + ++versions, source, flags);
    }

    private Path cxxVersion(String source, String... flags) {
        return cxx("v" + ++versions, source, flags);
    }

    @Test
    void handlesPointersAndCallersReachTheNewCode() {
        String pointer = "int (*own(void))(void) { return f; }";
        ReplaceableUnit unit = library.addReplaceable(version("int f(void) { return 1; }" + pointer));
        library.add(
                c(
                        "user",
                        "int f(void), (*own(void))(void); static int (*kept)(void); int run(void) { if (!kept) kept = own(); return 10 * kept() + f(); }"));
        MemorySegment f = library.findOrThrow("f");
        assertThat(callInt(library, "run")).isEqualTo(11);

        unit.replace(version("int f(void) { return 2; } int added(void) { return 9; }" + pointer), KEPT);
        assertThat(callInt(f, 0)).isEqualTo(2);
        assertThat(callInt(library, "run")).isEqualTo(22);
        assertThat(callInt(library, "added")).isEqualTo(9);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-O0", "-fPIC", "-fPIC -fno-plt", "-fno-pic"})
    void callUnderWayFinishesInTheOldVersion(String flags) {
        String source =
                "__attribute__((noipa)) int inner(void) { return N; } int outer(int wait) { if (wait) hook(0); return 10 * N + inner(); }";
        ReplaceableUnit unit = library.addReplaceable(version(source, (flags + " -DN=1").split(" ")));
        MemorySegment outer = library.findOrThrow("outer");
        try (Gate gate = new Gate()) {
            hook = gate::pass;
            Future<Integer> underWay = Threads.start(() -> callInt(outer, 1));
            gate.awaitArrival();
            unit.replace(version(source, (flags + " -DN=2").split(" ")), FRESH);
            assertThat(callInt(outer, 0)).isEqualTo(22);
            gate.open();
            assertThat(Threads.join(underWay)).isEqualTo(11);
        }
    }

    @Test
    void ownCallsSwitchOnRequestAndOutliveTheFunctionsName() {
        String outer = "int outer(void) { hook(0); return inner(); }";
        ReplaceableUnit unit = library.addReplaceable(
                version("int inner(void) { return 1; }" + outer, "-fPIC"), InputOption.SWITCH_OWN_CALLS);
        Path second = version("int inner(void) { return 2; }" + outer, "-fPIC");
        Path third = version("int outer(void) { return 3; }");
        hook = _ -> {
            unit.replace(second, KEPT);
            unit.replace(third, KEPT);
            unit.reclaim();
            return 0;
        };
        assertThat(callInt(library, "outer")).isEqualTo(2);
        assertThat(callInt(library, "outer")).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc", "clang-22"})
    void keptVariablesStayWhereTheyAre(String compiler) {
        String source =
                "int global = N; int tentative; static int a = N, b; int f(void) { static int c; return N * 10000 + ++global * 1000 + ++a * 100 + (++b + tentative++) * 10 + ++c; }";
        ReplaceableUnit unit = library.addReplaceable(shop.compile(compiler, "a.c", source, "-DN=1", "-fcommon"));
        assertThat(callInt(library, "f")).isEqualTo(12211);
        MemorySegment global = library.findOrThrow("global");

        unit.replace(shop.compile(compiler, "b.c", source, "-DN=5", "-fcommon"), KEPT);
        unit.discardOldVersions();
        assertThat(callInt(library, "f")).isEqualTo(53332);
        assertThat(library.findOrThrow("global").address()).isEqualTo(global.address());

        unit.replace(shop.compile(compiler, "c.c", source, "-DN=7", "-fcommon"), FRESH);
        assertThat(callInt(library, "f")).isEqualTo(78811);
        assertThat(contents(global).get(ValueLayout.JAVA_INT, 0)).isEqualTo(3);
        assertThat(unit.discardOldVersions()).isEqualTo(MemoryUse.NONE);
    }

    @Test
    void staticCanBeAddedWhenEachHasItsOwnSection() {
        String first = "int f(void) { static int n; return ++n; }";
        String second =
                "int g(void) { static int m; return ++m; } int f(void) { static int k, n; return 10 * ++k + ++n; } int h(void) { static int z; return ++z; }";
        ReplaceableUnit unit = library.addReplaceable(version(first));
        assertThat(callInt(library, "f")).isEqualTo(1);
        assertThat(assertFails(Problem.Kind.ALREADY_BOUND, () -> unit.replace(version(second), KEPT)))
                .hasMessageContainingAll("'n' cannot be kept", "-fdata-sections");
        unit.replace(version(second, "-fdata-sections"), KEPT);
        assertThat(callInt(library, "f")).isEqualTo(12);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int x[2]; int f(void) { return x[0]++; }              | int x[3]; int f(void) { return x[0]++; }              | 'x' has 12 bytes, and had 8
            static int x; int f(void) { return x++; }             | static long x; int f(void) { return x++; }            | 'x' has 8 bytes, and had 4
            __thread int x; int f(void) { return x++; }           |          int x; int f(void) { return 5 + x++; }       | 'x' is thread-local in only one
            int f(void) { static int n; return n++; }             | int f(void) { static int n; { static int n; n++; hook(n); } return n++; } | 'n' is the name of several statics
            """)
    void variableThatCannotBeKeptIsRefusedByName(String before, String after, String message) {
        ReplaceableUnit unit = library.addReplaceable(version(before, "-fPIC"));
        assertThat(callInt(library, "f")).isZero();
        assertThat(assertFails(Problem.Kind.ALREADY_BOUND, () -> unit.replace(version(after, "-fPIC"), KEPT)))
                .hasMessageContaining(message);
        assertThat(callInt(library, "f")).isEqualTo(1);
        unit.replace(version(after, "-fPIC"), FRESH);
    }

    @Test
    void whatOtherCodeIsBoundToCannotGoOrChange() {
        String names = "const char *const names[] = {\"a\", \"b\"};";
        String f = "int f(void) { return 1; }";
        ReplaceableUnit unit = library.addReplaceable(version(f + "int x = 2; const int limit = 3;" + names));
        library.add(
                c(
                        "user",
                        "int f(void); extern int x; extern const int limit; extern const char *const names[]; int run(void) { return f() + x + limit + *names[1]; }"));
        assertThat(callInt(library, "run")).isEqualTo(6 + 'b');

        assertThatThrownBy(() -> unit.replace(version("int x; const int limit = 3;" + names), KEPT))
                .hasMessageContaining("no longer defines the function 'f', and linked code refers to it");
        assertThatThrownBy(() -> unit.replace(version(f + "const int limit = 3;" + names), KEPT))
                .hasMessageContaining("no longer defines the variable 'x'");
        assertThatThrownBy(
                        () -> unit.replace(version(f + "int x(void) { return 0; } const int limit = 3;" + names), KEPT))
                .hasMessageContaining("no longer defines the variable 'x'");
        assertThatThrownBy(() -> unit.replace(version(f + "int x; const int limit = 4;" + names), KEPT))
                .hasMessageContaining("'limit' is a constant that has changed");
        assertThatThrownBy(
                        () -> unit.replace(version(f + "int x; const int limit = 3;" + names.replace("b", "c")), KEPT))
                .hasMessageContaining("'names' is a constant that has changed");
        assertThatThrownBy(() -> unit.replace(version(f + "int x; const int limit = 3;" + names), FRESH))
                .hasMessageContaining("'x' cannot be fresh");

        unit.replace(version("int f(void) { return 11; } int x; const int limit = 3;" + names), KEPT);
        unit.discardOldVersions();
        assertThat(callInt(library, "run")).isEqualTo(16 + 'b');
    }

    @Test
    void functionMayGoOnlyIfNothingHasItsAddress() {
        String all =
                "int a(void) { return 1; } int b(void) { return 2; } int c(void) { return 3; } void *pointer(void) { return c; }";
        ReplaceableUnit unit = library.addReplaceable(version(all));
        library.findOrThrow("a");
        assertThatThrownBy(() -> unit.replace(version("int b(void) { return 0; }"), FRESH))
                .hasMessageContainingAll(
                        "'a', and it has been looked up", "'c', and an earlier version made a pointer to it");
        unit.replace(version("int a(void) { return 4; } int c(void) { return 5; }"), FRESH);
        assertThat(library.find("b")).isEmpty();
        unit.replace(version(all), FRESH);
        assertThat(callInt(library, "b")).isEqualTo(2);
    }

    @Test
    void versionThatFailsToLinkLeavesTheOldOneAsItWas() {
        ReplaceableUnit unit = library.addReplaceable(version("int n; int f(void) { return ++n; }"));
        library.add(c("other", "int taken(void) { return 0; }"));
        assertThat(callInt(library, "f")).isEqualTo(1);
        MemoryUse before = library.memory();

        assertFails(
                Problem.Kind.UNDEFINED_SYMBOL,
                () -> unit.replace(
                        version(
                                "int n, missing(void); int f(void) { return missing(); } int added(void) { return 1; }"),
                        KEPT));
        assertFails(
                Problem.Kind.DUPLICATE_SYMBOL,
                () -> unit.replace(version("int n; int f(void) { return 0; } int taken(void) { return 1; }"), KEPT));
        assertFails(Problem.Kind.MALFORMED_INPUT, () -> unit.replace("junk", new byte[] {1, 2, 3, 4, 0}, KEPT));
        assertFails(Problem.Kind.UNSUPPORTED, () -> unit.replace(shop.archive("lib.a", shop.path("v1.o")), KEPT));

        assertThat(library.find("added")).isEmpty();
        assertThat(library.memory()).isEqualTo(before);
        assertThat(callInt(library, "f")).isEqualTo(2);
        assertThat(contents(library.findOrThrow("n")).get(ValueLayout.JAVA_INT, 0))
                .isEqualTo(2);
    }

    @Test
    void versionWhoseConstructorThrowsDoesNotTakeOver() {
        String shared = "inline int &count() { static int n; return n; }";
        ReplaceableUnit unit = library.addReplaceable(cxxVersion(shared + "API int f() { return ++count(); }", "-O0"));
        assertThat(callInt(library, "f")).isEqualTo(1);
        Path throwing = cxxVersion(
                shared
                        + "static int x = (throw 1, 2); API int f() { return x + count(); } API int added() { return 0; }",
                "-O0");
        assertFails(Problem.Kind.UNIT_FAILED, () -> unit.replace(throwing, FRESH));
        assertThat(library.find("added")).isEmpty();
        assertThat(callInt(library, "f")).isEqualTo(2);
        unit.replace(cxxVersion(shared + "API int f() { return 10 + ++count(); }", "-O0"), KEPT);
        assertThat(callInt(library, "f")).isEqualTo(13);
    }

    @Test
    void versionThatWasNeverLinkedOutlivesStubsThatFailedWithTheNext() {
        Library repl = session.newLibrary("repl", LibraryOption.SHADOWING);
        ReplaceableUnit unit = repl.addReplaceable(cxxVersion("API int f() { return 1; } API int g() { return 2; }"));
        repl.add(version("int f(void) { return 0; }")).close(); // Being hidden gives it stubs.
        Path throwing = cxxVersion("static int x = (throw 1, 2); API int f() { return x; }", "-O0");
        assertFails(Problem.Kind.UNIT_FAILED, () -> unit.replace(throwing, FRESH));
        MemorySegment f = repl.findOrThrow("f");
        assertThat(List.of(callInt(f, 0), callInt(repl, "g"))).containsExactly(1, 2);
        unit.replace(cxxVersion("API int f() { return 3; } API int g() { return 4; }"), FRESH);
        assertThat(List.of(callInt(f, 0), callInt(repl, "g"))).containsExactly(3, 4);
    }

    @Test
    void freshVersionStartsBeforeItTakesOverAndTheOldStopsWhenDiscarded() {
        ReplaceableUnit unit = library.addReplaceable(version("ANNOUNCE(\"1\") int f(void) { return 1; }"));
        MemorySegment f = library.findOrThrow("f");
        hook = _ -> callInt(f, 0);
        unit.replace(
                version(
                        "static int seen; AT_START(seen = hook(0)) AT_EXIT(note(\"-2\")) int f(void) { return 20 + seen; }"),
                FRESH);
        assertThat(callInt(f, 0)).isEqualTo(21);
        unit.reclaim();
        assertThat(notes).containsExactly("+1");
        unit.discardOldVersions();
        unit.close();
        assertThat(notes).containsExactly("+1", "-1", "-2");
        assertThat(library.memory().total()).isZero();
        assertThatThrownBy(() -> unit.replace(shop.path("v1.o"), FRESH)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void keptObjectsAreConstructedAndDestroyedOnce() {
        String shared = """
                #include <string>
                struct Log { std::string text; Log() { note("made"); } ~Log() { note(text.c_str()); } virtual int id(); };
                static Log log;
                int Log::id() { return N; }
                template <class T> __attribute__((noinline)) T twice(T x) { return N * x; }
                API int f() { Log *volatile p = &log; log.text += '0' + p->id(); return twice(100); }
                """;
        ReplaceableUnit unit = library.addReplaceable(cxxVersion(shared, "-DN=1", "-fdata-sections"));
        assertThat(callInt(library, "f")).isEqualTo(100);
        unit.replace(cxxVersion(shared, "-DN=2", "-fdata-sections"), KEPT);
        assertThat(callInt(library, "f")).isEqualTo(200);
        assertThatThrownBy(() -> unit.replace(
                        cxxVersion(shared + "std::string more = \"x\";", "-DN=3", "-fdata-sections"), KEPT))
                .hasMessageContaining("is new and needs its constructor");
        unit.discardOldVersions();
        unit.close();
        assertThat(notes).containsExactly("made", "12");
    }

    @Test
    void unitThatWasNeverLinkedIsSimplyExchanged() {
        ReplaceableUnit unit = library.addReplaceable(
                version("ANNOUNCE(\"1\") int missing(void), n; int f(void) { return missing(); }"));
        unit.replace(version("ANNOUNCE(\"2\") int n = 2; int f(void) { return n; }"), KEPT);
        assertThat(callInt(library, "f")).isEqualTo(2);
        assertThat(notes).containsExactly("+2");
    }

    @Test
    void versionsMayBeIrAndPullMembersIn() {
        library.add(shop.archive("lib.a", c("member", "int helper(void) { return 40; }")));
        ReplaceableUnit unit = library.addReplaceable(
                "1.ll", "@n = global i32 2\ndefine i32 @f() { ret i32 1 }".getBytes(StandardCharsets.UTF_8));
        assertThat(callInt(library, "f")).isEqualTo(1);
        String second = """
                @n = global i32 9
                declare i32 @helper()
                define i32 @f() {
                  %a = call i32 @helper()
                  %b = load i32, ptr @n
                  %c = add i32 %a, %b
                  ret i32 %c
                }""";
        unit.replace("2.ll", second.getBytes(StandardCharsets.UTF_8), KEPT);
        assertThat(callInt(library, "f")).isEqualTo(42);
    }

    @ParameterizedTest
    @ValueSource(strings = {"x86_64-apple-macos11", "x86_64-pc-windows-msvc", "x86_64-w64-windows-gnu"})
    void otherFormatsCanBeReplacedAndLazy(String target) throws Throwable {
        String source =
                "int helper(int); static int n; __attribute__((noinline)) int g(void) { return ++n; } int f(int x) { return N + g() + helper(x); }";
        Library foreign = session.newLibrary("foreign");
        ReplaceableUnit unit =
                foreign.addReplaceable(shop.compile("clang-22", "a.c", source, "--target=" + target, "-DN=100"));
        foreign.add(
                shop.compile("clang-22", "h.c", "int helper(int x) { return 10 * x; }", "--target=" + target), LAZY);
        MethodHandle f = foreign.downcall(
                foreign.findOrThrow("f"), FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT));
        assertThat(foreign.state("helper")).contains(SymbolState.NEVER_SEARCHED);
        assertThat((int) f.invokeExact(3)).isEqualTo(131);
        unit.replace(shop.compile("clang-22", "b.c", source, "--target=" + target, "-DN=200"), KEPT);
        assertThat((int) f.invokeExact(4)).isEqualTo(242);
    }

    @Test
    void aVariablesSegmentDiesWithTheVersionInWhichItLies() {
        Path version = c("version", "int count = 1; const int limit = 9; int next(void) { return ++count; }");
        ReplaceableUnit unit = library.addReplaceable(version);
        MemorySegment next = library.findOrThrow("next");
        MemorySegment first = library.findOrThrow("count");
        unit.replace(version, KEPT);
        MemorySegment kept = library.findOrThrow("count");
        MemorySegment limit = library.findOrThrow("limit");
        unit.replace(version, KEPT);
        unit.discardOldVersions();
        assertThat(callInt(next, 0)).isEqualTo(2);
        assertThat(List.of(first, kept)).allMatch(count -> contents(count).get(ValueLayout.JAVA_INT, 0) == 2);
        assertThat(limit.scope().isAlive()).isFalse();

        unit.replace(version, FRESH);
        MemorySegment fresh = library.findOrThrow("count");
        assertThat(contents(first).get(ValueLayout.JAVA_INT, 0)).isEqualTo(2);
        assertThat(unit.discardOldVersions()).isEqualTo(MemoryUse.NONE);
        assertThat(List.of(first, kept)).noneMatch(count -> count.scope().isAlive());
        assertThat(contents(fresh).get(ValueLayout.JAVA_INT, 0)).isEqualTo(1);
        assertThat(callInt(next, 0)).isEqualTo(2);

        unit.close();
        assertThat(fresh.scope().isAlive()).isFalse();
    }

    @Test
    void aFunctionCannotBecomeAVariable() {
        ReplaceableUnit unit = library.addReplaceable(c("one", "int f(void) { return 1; }"));
        assertThat(callInt(library, "f")).isEqualTo(1);
        Path variable = c("two", "int f = 3;");
        assertThat(assertFails(Problem.Kind.DUPLICATE_SYMBOL, () -> unit.replace(variable, FRESH)))
                .hasMessageContaining("it was a function");
    }

    @Test
    void anInheritedVariableOutlastsReclaimingAndDiesWithItsLastUser() {
        Unit first = library.add(cxx("first", "inline int shared = 9; API int first() { return shared; }"));
        ReplaceableUnit unit = library.addReplaceable(cxx(
                "user", "inline int shared = 9; API int get() { return shared; }", "-fno-asynchronous-unwind-tables"));
        assertThat(callInt(library, "first") + callInt(library, "get")).isEqualTo(18);
        first.close();
        MemorySegment shared = library.findOrThrow("shared");
        unit.replace(cxx("stranger", "API int get() { return 0; }"), KEPT);
        unit.reclaim();
        assertThat(contents(shared).get(ValueLayout.JAVA_INT, 0)).isEqualTo(9);
        unit.discardOldVersions();
        assertThat(shared.scope().isAlive()).isFalse();
        assertThat(library.find("shared")).isEmpty();
    }

    @Test
    void aSharedVariableIsFoundAfterTheVersionsThatHadItHaveClosed() {
        Path version = cxx("version", "inline int shared = 9; API int get() { return ++shared; }");
        ReplaceableUnit unit = library.addReplaceable(version);
        library.add(cxx("other", "inline int shared = 9; API int other() { return ++shared; }"));
        assertThat(callInt(library, "get") + callInt(library, "other")).isEqualTo(21);
        unit.replace(version, KEPT);
        unit.close();
        assertThat(contents(library.findOrThrow("shared")).get(ValueLayout.JAVA_INT, 0))
                .isEqualTo(11);
    }

    @Test
    void aLeaseOnTheLibraryKeepsOldVersions() {
        Path version = c("version", "int count = 1;");
        ReplaceableUnit unit = library.addReplaceable(version);
        MemorySegment count = library.findOrThrow("count");
        unit.replace(version, FRESH);
        try (Lease _ = library.lease()) {
            assertThatThrownBy(unit::discardOldVersions)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("leased");
        }
        assertThat(contents(count).get(ValueLayout.JAVA_INT, 0)).isEqualTo(1);
    }
}

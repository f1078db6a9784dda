package dev.tenon.tests.api;

import static dev.tenon.core.ReplaceableUnit.StaticData.FRESH;
import static dev.tenon.core.ReplaceableUnit.StaticData.KEPT;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a new version takes over is exact, or it is refused. */
class KeptDataTest extends SessionFixture {
    private int versions;

    private Path version(String source, String... flags) {
        return c("v" + ++versions, source, flags);
    }

    private Path cxxVersion(String source, String... flags) {
        return cxx("v" + ++versions, source, flags);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gcc -fPIC",
                "gcc -fPIE",
                "gcc -fPIC -mtls-dialect=gnu2",
                "gcc -fPIC -ftls-model=initial-exec",
                "clang-22 -fPIC",
                "clang-22 --target=x86_64-apple-macos11"
            })
    void threadLocalsKeepEachThreadsValue(String command) {
        String source =
                "__thread int global = N; static __thread int a, b = N; int f(void) { return N * 1000 + 100 * ++global + 10 * ++a + ++b; }";
        String compiler = command.substring(0, command.indexOf(' '));
        String flags = command.substring(compiler.length() + 1);
        ReplaceableUnit unit =
                library.addReplaceable(shop.compile(compiler, "a.c", source, (flags + " -DN=1").split(" ")));
        assertThat(callInt(library, "f")).isEqualTo(1212);
        Path second = shop.compile(compiler, "b.c", source, (flags + " -DN=5").split(" "));
        unit.replace(second, KEPT);
        unit.replace(second, KEPT);
        unit.discardOldVersions();
        assertThat(callInt(library, "f")).isEqualTo(5323);
        assertThat(Threads.join(Threads.start(() -> callInt(library, "f")))).isEqualTo(5212);

        String user = "extern __thread int global; int get(void) { return global; }";
        library.add(shop.compile(compiler, "user.c", user, flags.split(" ")));
        assertThat(callInt(library, "get")).isEqualTo(3);
    }

    @Test
    void threadLocalCanBeAddedUnlessCodeTakesAllForOneBlock() {
        String first = "static __thread int a, b; int f(void) { return ++a + ++b; }";
        String second = "static __thread int a, more = 5, b; int f(void) { return ++a + ++b + 10 * ++more; }";
        ReplaceableUnit unit = library.addReplaceable(version(first, "-fPIC", "-ftls-model=initial-exec"));
        assertThat(callInt(library, "f")).isEqualTo(2);
        assertThatThrownBy(() -> unit.replace(version(second, "-fPIC"), KEPT))
                .hasMessageContaining("in one block with thread-locals that are kept");
        unit.replace(version(second, "-fPIC", "-ftls-model=initial-exec"), KEPT);
        assertThat(callInt(library, "f")).isEqualTo(64);
    }

    @Test
    void staticsOfOneNameStayWithTheirFunctions() {
        String f = "int f(void) { static int n; return n += 1; }";
        String g = "int g(void) { static int n; return n += 100; }";
        String h = "int h(void) { static int n; return n += 7; }";
        ReplaceableUnit unit = library.addReplaceable(version(f + g, "-fdata-sections"));
        assertThat(callInt(library, "f") + callInt(library, "g")).isEqualTo(101);
        unit.replace(version(g + f, "-fdata-sections"), KEPT);
        assertThat(callInt(library, "f")).isEqualTo(2);
        unit.replace(version(f + h + g, "-fdata-sections"), KEPT);
        assertThat(callInt(library, "g")).isEqualTo(200);
        assertThat(callInt(library, "h")).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            static const int row[] = {0, N}; const void *const table = row;
            static int get(void) { return N; } const void *const table = get;
            static __attribute__((noipa)) int deep(void) { return N; } static int get(void) { return 1 + deep(); } const void *const table = get;
            const int row[] = {N}; const void *const table = row;
            asm(".text; .globl table; table: mov $" S(N) ", %eax; ret");
            """)
    void constantThatOthersUseMustNotLeadToWhatHasChanged(String definition) {
        String source = "#define T(x) #x\n#define S(x) T(x)\n" + definition;
        ReplaceableUnit unit = library.addReplaceable(version(source, "-DN=1", "-ffunction-sections"));
        library.add(c("user", "extern char table[]; int run(void) { return *table; }"));
        library.findOrThrow("run");
        unit.replace(version(source + "int added(void) { return hook(1); }", "-DN=1", "-ffunction-sections"), KEPT);
        Path changed = version(source, "-DN=2", "-ffunction-sections");
        assertThat(assertFails(Problem.Kind.ALREADY_BOUND, () -> unit.replace(changed, KEPT)))
                .hasMessageContaining("'table' is a constant that has changed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"x86_64-linux-gnu", "x86_64-apple-macos11", "x86_64-pc-windows-msvc"})
    void tableOfStringsThatOthersUseIsComparedInEveryFormat(String target) {
        String source = "const char *const names[] = {\"a\", B};";
        String flag = "--target=" + target;
        ReplaceableUnit unit = library.addReplaceable(shop.compile("clang-22", "a.c", source, flag, "-DB=\"b\""));
        String user = "extern const char *const names[]; int run(void) { return *names[1]; }";
        library.add(shop.compile("clang-22", "user.c", user, flag));
        library.initialize();
        String more = "const char *other(void) { return \"other\"; }";
        unit.replace(shop.compile("clang-22", "b.c", more + source, flag, "-DB=\"b\""), KEPT);
        assertThatThrownBy(() -> unit.replace(shop.compile("clang-22", "c.c", source, flag, "-DB=\"c\""), KEPT))
                .hasMessageContaining("'names' is a constant that has changed");
    }

    @Test
    void threadLocalOfCoffIsRefusedRatherThanMadeAnew() {
        Path object = shop.compile(
                "clang-22",
                "a.c",
                "static __thread int n; int f(void) { return ++n; }",
                "--target=x86_64-pc-windows-msvc");
        ReplaceableUnit unit = library.addReplaceable(object);
        library.initialize();
        assertThatThrownBy(() -> unit.replace(object, KEPT)).hasMessageContaining("'n' cannot be kept");
    }

    @Test
    void inlineConstantThatAnotherUnitSharesMustNotChange() {
        String header = "inline const int table[] = {N, 2, 3};";
        ReplaceableUnit unit =
                library.addReplaceable(cxxVersion(header + "API int f(int i) { return table[i]; }", "-DN=1"));
        library.add(cxx("user", header + "API int g(int i) { return table[i]; }", "-DN=1"));
        assertThat(callInt(library, "g")).isEqualTo(1);
        assertThatThrownBy(
                        () -> unit.replace(cxxVersion(header + "API int f(int i) { return table[i]; }", "-DN=9"), KEPT))
                .hasMessageContaining("'table' is a constant that has changed");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            __attribute__((section("mine"))) int n; API int f() { return ++n; } | | 'n' cannot be kept
            static int n; AT_START(n = hook(0)) API int f() { return ++n; } | __attribute__((constructor)) void more() { n++; } | is a new constructor
            struct S { MORE virtual int get(); } s, *p = &s; int S::get() { return 1; } API int f() { return p->get(); } | \\n#undef MORE\\n#define MORE virtual void first() {}\\n | table of virtual functions
            struct S { int n; S() { n = hook(1); } }; thread_local S s; API int f() { return s.n; } | \\n#define SECOND\\n | is new and needs its constructor
            """)
    void whatWouldBeLostSilentlyIsRefused(String source, String change, String message) {
        String end = "\n#ifdef SECOND\nthread_local S t;\n#endif\n";
        String addition = change == null ? "" : change.replace("\\n", "\n");
        ReplaceableUnit unit = library.addReplaceable(cxxVersion(source + end, "-DMORE=", "-fPIC", "-fdata-sections"));
        assertThat(callInt(library, "f")).isEqualTo(1);
        String next = addition.contains("#") ? addition + source : source + addition;
        Path second = cxxVersion(next + end, "-DMORE=", "-fPIC", "-fdata-sections");
        assertThatThrownBy(() -> unit.replace(second, KEPT)).hasMessageContaining(message);
        unit.replace(second, FRESH);
    }

    @Test
    void unitsThatUseEachOthersVariablesLeaveNoChainOfVersions() {
        Path a = version("int a = 1; extern int b; int f(void) { return b; }");
        Path b = version("int b = 2; extern int a; int g(void) { return a; }");
        ReplaceableUnit first = library.addReplaceable(a);
        ReplaceableUnit second = library.addReplaceable(b);
        library.initialize();
        MemoryUse early = MemoryUse.NONE;
        for (int round = 0; round < 20; round++) {
            first.replace(a, KEPT);
            second.replace(b, KEPT);
            first.discardOldVersions();
            second.discardOldVersions();
            early = round == 2 ? library.memory() : early;
        }
        assertThat(library.memory()).isEqualTo(early);
        assertThat(callInt(library, "f") + callInt(library, "g")).isEqualTo(3);
    }

    /** Left to itself, LLVM drops the first variable, makes a flag of the second, and gives the third no name. */
    @Test
    void staticsOfIrAreKeptWhateverOneVersionDoesWithThem() {
        String variables = """
                @unread = internal global i32 0
                @mode = internal global i32 0
                @hidden = private global [2 x i32] zeroinitializer
                define i32 @set() {
                  store i32 300, ptr @unread
                  store i32 %d, ptr @mode
                  store volatile i32 1, ptr @hidden
                  ret i32 0
                }
                define i32 @get() {
                  %%mode = load i32, ptr @mode
                  %%hidden = load volatile i32, ptr @hidden
                  %%both = add i32 %%mode, %%hidden
                  %%last = load volatile i32, ptr %s
                  %%all = add i32 %%both, %%last
                  ret i32 %%all
                }
                """;
        ReplaceableUnit unit = library.addReplaceable(shop.write("1.ll", variables.formatted(20, "@hidden")));
        callInt(library, "set");
        unit.replace(shop.write("2.ll", "@added = internal global i32 0\n" + variables.formatted(50, "@unread")), KEPT);
        assertThat(callInt(library, "get")).isEqualTo(321);
    }
}

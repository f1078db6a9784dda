package dev.tenon.platform.ir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.link.Compiler;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class InlinableHelpersTest extends IrTestBase {
    private static final String PRINTF = "int printf(const char *, ...);\n";

    private static byte[] over(Compiler.Module kernel, Compiler.Module... helpers) {
        return compile(new Compiler.Job(List.of(kernel), List.of(helpers), null, List.of()));
    }

    @Test
    void kernelIsTheSameCodeAsInOneFile() throws Exception {
        String helpers = """
                static int scale(int x) { return 3 * x; }
                int column(const int *rows, long i) { return scale(rows[i]); }
                int unused(void) { return 1; }
                """;
        String kernel = """
                int column(const int *, long);
                int sum(const int *rows, long n) { int s = 0; for (long i = 0; i < n; i++) s += column(rows, i); return s; }
                """;
        byte[] object = over(c(kernel), c(helpers, "-g"));
        byte[] oneFile = compile(new Compiler.Job(List.of(c(helpers + kernel)), List.of(), Set.of("sum"), List.of()));
        assertThat(symbols(object)).containsExactly("T sum");
        assertThat(disassembly(object).lines().skip(2).toList())
                .anyMatch(line -> line.contains("paddd"))
                .isEqualTo(disassembly(oneFile).lines().skip(2).toList());
    }

    @Test
    void variablesAndConstructorsExistOnce() throws Exception {
        Compiler.Module helper = c(PRINTF + """
                int total;
                _Thread_local int mine;
                static int calls;
                static int count(void) { return ++calls; }
                static const int squares[] = {0, 1, 4, 9};
                static const int sentinel;
                __attribute__((constructor)) static void start(void) { printf("start "); }
                __asm__(".text; .globl from_asm; from_asm: ret");
                void add(int x) { total += squares[x]; mine++; }
                int next(void) { return count(); }
                const int *none(void) { return &sentinel; }
                void report(const int *p) { printf("%d %d %d %d", total, mine, count(), p == &sentinel); }
                """);
        byte[] object = over(c("""
                void add(int), report(const int *); int next(void); const int *none(void);
                int main(int argc, char **argv) { add(argc + 1); next(); report(none()); }
                """), helper);
        assertThat(symbols(object))
                .contains("U total", "U mine", "U next", "U none", "U report")
                .doesNotContain("U add");
        assertThat(output(object, compile(helper))).isEqualTo("start 4 1 2 1");
    }

    @Test
    void bodiesAreFollowedAcrossHelpersInAnyOrder() throws Exception {
        Compiler.Module first = c("int b(int); int a(int x) { return b(x) + 1; } int c(int x) { return x + 3; }");
        Compiler.Module second = c("int c(int); int b(int x) { return c(x) + 2; }");
        assertThat(symbols(over(c("int a(int); int run(int x) { return a(x); }"), second, first)))
                .containsExactly("T run");
    }

    @Test
    void weakAliasedAndUninlinableFunctionsAreCalled() throws Exception {
        Compiler.Module helper = c("""
                __attribute__((weak)) int weak(void) { return 1; }
                __attribute__((noinline)) int big(void) { return 2; }
                int real(void) { return 3; }
                int alias(void) __attribute__((alias("real")));
                int all(void) { return weak() + big() + alias(); }
                """);
        assertThat(symbols(over(c("int all(void); int run(void) { return all(); }"), helper)))
                .containsExactlyInAnyOrder("T run", "U weak", "U big", "U alias");
    }

    @Test
    void hiddenNamesDoNotLeaveTheirLibrary() throws Exception {
        Compiler.Module helper = c("""
                __attribute__((visibility("hidden"))) int state;
                __attribute__((visibility("hidden"))) int twice(int x) { return 2 * x; }
                int get(void) { return state; }
                int pure(int x) { return twice(x); }
                """);
        assertThat(symbols(over(c("int get(void), pure(int); int run(void) { return pure(get()); }"), helper)))
                .containsExactlyInAnyOrder("T run", "U get");
        assertThat(symbols(over(c("int get(void), twice(int); int run(void) { return twice(get()); }"), helper)))
                .containsExactlyInAnyOrder("T run", "U state");
    }

    @Test
    void helperForAnotherProcessorIsInlinedUnlessItNeedsIt() throws Exception {
        Compiler.Module helper = c("""
                int plain(int x) { return x + 1; }
                int hash(int x) { return __builtin_ia32_crc32si(0, x); }
                """, "-march=haswell");
        Compiler.Module kernel = text("""
                declare i32 @plain(i32)
                declare i32 @hash(i32)
                define i32 @run(i32 %x) {
                  %y = call i32 @plain(i32 %x)
                  %z = call i32 @hash(i32 %y)
                  ret i32 %z
                }
                """);
        Compiler.Job job = new Compiler.Job(List.of(kernel), List.of(helper), null, List.of());
        assertThat(symbols(compile(job))).containsExactlyInAnyOrder("T run", "U hash");
        assertThat(symbols(inProcess(2, "haswell").compile(job))).containsExactly("T run");
    }

    @Test
    void cxxHelperKeepsItsStaticsAndExceptions() throws Exception {
        Compiler.Module helper = cxx("""
                inline int next() { static int count; return ++count; }
                int step() { return next(); }
                __attribute__((noinline)) int peek() { return next(); }
                void check(int x) { if (x > 0) throw x; }
                """);
        byte[] object = over(cxx("""
                extern "C" int printf(const char *, ...);
                int step(), peek(); void check(int);
                int main() { try { check(step()); } catch (int x) { printf("%d %d", x, peek()); } }
                """), helper);
        assertThat(symbols(object)).doesNotContain("U _Z4stepv", "U _Z5checki");
        assertThat(output(object, compile(helper))).isEqualTo("1 2");
    }
}

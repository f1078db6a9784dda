package dev.tenon.platform.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Compiler;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SingleModuleTest extends IrTestBase {
    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void constructorsAndDestructorsRunByPriority(int level) throws Exception {
        Compiler.Module first = c("""
                int puts(const char *);
                __attribute__((constructor)) static void a(void) { puts("a"); }
                __attribute__((constructor)) static void b(void) { puts("b"); }
                __attribute__((constructor(1000))) static void c(void) { puts("1000"); }
                __attribute__((destructor)) static void x(void) { puts("x"); }
                __attribute__((destructor)) static void y(void) { puts("y"); }
                __attribute__((destructor(200))) static void z(void) { puts("~200"); }
                """);
        Compiler.Module second = c("""
                int puts(const char *);
                __attribute__((constructor(200))) static void d(void) { puts("200"); }
                int main(void) { puts("main"); }
                """);
        byte[] object = inProcess(level, "").compile(alone(first));
        assertThat(run("readelf", "-SW", write(".o", object)))
                .contains(".init_array.1000", ".fini_array.200", "INIT_ARRAY", "FINI_ARRAY")
                .doesNotContain(".ctors", ".dtors");
        assertThat(output(object, compile(second)).lines())
                .containsExactly("200", "1000", "a", "b", "main", "y", "x", "~200");
    }

    @Test
    void inlineFunctionsAndVariablesStayAndExistOnce() throws Exception {
        String header = """
                extern "C" int printf(const char *, ...);
                inline int once = printf("once ");
                inline int next() { static int count; return ++count; }
                """;
        byte[] first = compile(cxx(header + "void fail() { throw next(); }"));
        byte[] second = compile(cxx(header + """
                void fail();
                int main() { try { fail(); } catch (int thrown) { printf("%d %d", thrown, next()); } }
                """));
        assertThat(symbols(first)).contains("W _Z4nextv");
        assertThat(output(first, second)).isEqualTo("once 1 2");
    }

    @Test
    void threadLocalsAreNotEmulated() throws Exception {
        byte[] object = compile(c("_Thread_local int count; int next(void) { return ++count; }", "-fPIC"));
        assertThat(symbols(object)).contains("U __tls_get_addr").noneMatch(name -> name.contains("emutls"));
    }

    @Test
    void weakDefinitionIsNotInlined() throws Exception {
        Compiler.Module weak = c("""
                int printf(const char *, ...);
                __attribute__((weak)) int answer(void) { return 1; }
                int main(void) { printf("%d", answer()); }
                """);
        assertThat(output(compile(weak), compile(c("int answer(void) { return 2; }"))))
                .isEqualTo("2");
    }

    @Test
    void splitThinModuleIsCompiledWhole() throws Exception {
        Compiler.Module split =
                cxx("""
                extern "C" int puts(const char *);
                struct Base { virtual void say() { puts("base"); } };
                struct Derived : Base { void say() override { puts("derived"); } };
                Base *volatile made = new Derived;
                int main() { made->say(); }
                """, "-O1", "-flto=thin", "-fsplit-lto-unit", "-fwhole-program-vtables", "-fvisibility=hidden");
        assertThat(run("llvm-bcanalyzer-22", "--dump", write(".bc", split.bytes()))
                        .lines())
                .filteredOn(line -> line.startsWith("<MODULE_BLOCK"))
                .hasSize(2);
        assertThat(output(compile(split))).isEqualTo("derived\n");
    }

    @Test
    void controlFlowChecksAreRefused() throws Exception {
        Compiler.Module checked =
                c("void call(void (*f)(void)) { f(); }", "-fsanitize=cfi-icall", "-fno-sanitize-ignorelist");
        assertThatThrownBy(() -> compile(checked)).hasMessageContaining("-fsanitize=cfi");
    }

    @Test
    void wrappedBitcodeIsCompiledForItsOwnTriple() throws Exception {
        Compiler.Module module =
                c("int kept(void) { return 1; } int other(void) { return 2; }", "--target=arm64-apple-macos13");
        byte[] object =
                inProcess(2, "native").compile(new Compiler.Job(List.of(module), List.of(), Set.of("kept"), List.of()));
        assertThat(object).startsWith(0xcf, 0xfa, 0xed, 0xfe);
        assertThat(symbols(object)).contains("T _kept").doesNotContain("T _other");
    }

    @Test
    void codeModelIsTheModulesOwn() throws Exception {
        byte[] object = compile(c("extern int far; int get(void) { return far; }", "-mcmodel=large"));
        assertThat(disassembly(object)).contains("movabs");
    }

    @Test
    void chosenProcessorReplacesTheModulesOwn() throws Exception {
        Compiler.Job job = alone(c("int bits(unsigned x) { return __builtin_popcount(x); }"));
        assertThat(disassembly(compile(job))).doesNotContain("popcnt");
        assertThat(disassembly(inProcess(2, "x86-64-v2").compile(job))).contains("popcnt");
        assertThat(disassembly(inProcess(2, "native").compile(job))).contains("popcnt");
    }

    @Test
    void textGetsTheHostsTargetAndASymbolTable() throws Exception {
        byte[] bitcode = inProcess(2, "").assemble(text("""
                define i64 @get(ptr %at) {
                  %value = load i64, ptr %at
                  ret i64 %value
                }
                """));
        String file = write(".bc", bitcode);
        assertThat(run("llvm-bcanalyzer-22", "-dump", file)).contains("<SYMTAB_BLOCK");
        assertThat(run("llvm-dis-22", file, "-o", "-")).contains("target triple = \"x86_64", "ptr %at, align 8");
    }

    @Test
    void syntaxErrorHasLineAndColumn() {
        assertThatThrownBy(() -> inProcess(2, "").assemble(text("define i32 @f() {\n  ret i32 %missing\n}")))
                .isInstanceOf(LinkException.class)
                .hasMessageStartingWith("kernel.ll: line 2, column 11: use of undefined value '%missing'");
    }

    @Test
    void invalidIrIsRefused() {
        assertThatThrownBy(() -> compile(text("define i32 @f() {\n %x = add i32 %x, 1\n ret i32 %x\n}")))
                .hasMessageStartingWith("kernel.ll: invalid IR: ");
    }

    @Test
    void truncatedBitcodeAndBadAssemblyAreErrorsEvenInProcess() throws Exception {
        Compiler.Module module = c("void f(void) { __asm__(\"nonsense\"); }");
        Compiler.Module cut = moduleOf("cut.bc", Arrays.copyOf(module.bytes(), 400));
        assertThatThrownBy(() -> compile(cut)).hasMessageStartingWith("cut.bc: LLVM cannot read this bitcode");
        assertThatThrownBy(() -> compile(module))
                .isInstanceOf(LinkException.class)
                .hasMessageContaining("nonsense");
    }
}

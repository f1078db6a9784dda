package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import org.junit.jupiter.api.Test;

/** Sources on the link line, which the command compiles. */
class SourcesTest extends Toolbox {
    @Test
    void cAndCxxAndAssemblyAreCompiledWithTheLinesOptions() {
        shop.write("include/base.h", "#define BASE 30");
        shop.write("main.cpp", """
                #include <stdexcept>
                extern "C" int tens(), ones;
                int main() { __builtin_printf("%s %d", std::runtime_error("sum").what(), tens() + ones); }""");
        shop.write("tens.c", "#include <base.h>\nint tens(void) { int class = BASE; return class; }");
        shop.write("ones.S", ".data\n.globl ones\nones: .long ONES\n.section .note.GNU-stack,\"\"\n");
        assertThat(shop.tenon("run main.cpp tens.c ones.S -Iinclude -D ONES=4").output())
                .isEqualTo("sum 34");
    }

    @Test
    void ccVariableChoosesTheCompiler() {
        shop.write("main.c", "int main(void) { return __clang_major__ + EXTRA; }");
        assertThat(shop.shell("CC='clang-22 -DEXTRA=1' '%s' run main.c".formatted(TENON))
                        .status())
                .isEqualTo(23);
    }

    @Test
    void namedCompilersFoldersAreSearchedButNotItsCLibrary() {
        c("part", "int part(void) { return 30; }");
        c("helper", "int __helper_of_newer_gcc(void) { return 4; }");
        c(
                "main",
                "int part(void), __helper_of_newer_gcc(void); int main(void) { return part() + __helper_of_newer_gcc(); }");
        sh("mkdir own sysroot; ar rcs own/libpart.a part.o; ar rcs own/libgcc.a helper.o");
        sh("echo other | tee sysroot/libc.so.6 sysroot/libm.so");
        String compiler = "CC='gcc -Bsysroot/ -Bown/' '%s' run main.o -lpart -lm".formatted(TENON);
        assertThat(shop.shell(compiler).status()).isEqualTo(34);
        assertThat(errorsOf("run main.o -lpart -lm")).contains("cannot find -lpart");
    }

    @Test
    void openMpLinksTheRuntimeThatTheObjectsCall() {
        c(
                "runtime",
                "int __kmpc_global_thread_num(void *at) { return 40; } int omp_get_max_threads(void) { return 2; }");
        c("llvm", "int __kmpc_global_thread_num(void *); int extra(void) { return __kmpc_global_thread_num(0); }");
        c("gnu", "void GOMP_barrier(void); int extra(void) { GOMP_barrier(); return 10; }");
        c(
                "main",
                "int extra(void), omp_get_max_threads(void); int main(void) { return extra() + omp_get_max_threads(); }");
        sh("gcc -shared runtime.o -o libomp.so");
        String run = "OMP_NUM_THREADS=7 CC=%s '" + TENON + "' run -fopenmp -L. main.o %s.o";
        assertThat(shop.shell(run.formatted("gcc", "llvm")).status()).isEqualTo(42);
        assertThat(shop.shell(run.formatted("clang-22", "gnu")).status()).isEqualTo(17);
    }

    @Test
    void sourceThatDoesNotCompileShowsTheCompilersMessage() {
        shop.write("main.c", "int main(void) { return undeclared_name; }");
        assertThat(errorsOf("run main.c")).contains("main.c", "undeclared_name");
    }

    @Test
    void missingCompilerIsNamed() {
        shop.write("main.c", "int main(void) {}");
        Outcome outcome = shop.shell("CC=no-such-compiler '%s' run main.c".formatted(TENON));
        assertThat(outcome.status()).isEqualTo(125);
        assertThat(outcome.err()).contains("no-such-compiler");
    }

    @Test
    void compilerLeavesStandardInputToTheProgram() {
        shop.write("main.c", "#include <stdio.h>\nint main(void) { putchar(getchar()); }");
        assertThat(sh("echo x | '%s' run main.c".formatted(TENON))).isEqualTo("x");
    }
}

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

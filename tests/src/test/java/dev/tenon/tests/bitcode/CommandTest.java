package dev.tenon.tests.bitcode;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** IR on the command's link line, and {@code tenon compile}. */
class CommandTest extends IrFixture {
    private static final String MAIN = "define i32 @main() { ret i32 42 }\n";
    private static final String RETURNS_WAS_INLINED = """
            define i32 @main() {
              %result = call i32 @was_inlined(i32 1)
              ret i32 %result
            }
            """;

    @Test
    void cacheIsOnUnlessItIsTurnedOff() throws IOException {
        assemble("main", MAIN);
        assertThat(shell("tenon run --no-cache main.bc").status()).isEqualTo(42);
        assertThat(shop.path("cache")).doesNotExist();
        assertThat(shell("tenon link main.bc").output()).isEmpty();
        assertThat(cacheEntries()).hasSize(1);
    }

    @Test
    void cacheIsInTheHomeFolderByDefault() {
        text("main", MAIN);
        assertThat(shell("unset TENON_CACHE XDG_CACHE_HOME; HOME=$PWD/home; tenon run main.ll")
                        .status())
                .isEqualTo(42);
        assertThat(shop.path("home/.cache/tenon")).isNotEmptyDirectory();
    }

    @Test
    void runWithoutIrNeedsNeitherLlvmNorTheCache() {
        shop.c("main", "int main(void) { return 42; }");
        assertThat(shell("tenon run --llvm=absent.so main.o").status()).isEqualTo(42);
        assertThat(shop.path("cache")).doesNotExist();
    }

    @Test
    void absentLlvmSaysWhatToInstall() {
        assemble("main", MAIN);
        assertThat(errorsOf("tenon run --llvm=absent.so main.bc")).contains("main.bc", "absent.so", "install LLVM");
    }

    @Test
    void levelReachesTheCompiler() {
        assemble("main", WAS_INLINED + RETURNS_WAS_INLINED);
        assertThat(shell("tenon run main.bc").status()).isEqualTo(1);
        assertThat(shell("tenon run -O0 main.bc").status()).isZero();
    }

    @Test
    void modulesAreOptimizedTogetherOnRequest() {
        assemble("main", "declare i32 @was_inlined(i32)\n" + RETURNS_WAS_INLINED);
        assemble("callee", WAS_INLINED);
        assertThat(shell("tenon run main.bc callee.bc").status()).isZero();
        assertThat(shell("tenon run --lto-together main.bc callee.bc").status()).isEqualTo(1);
    }

    @Test
    void sourceBecomesBitcodeUnderClangAndNotUnderGcc() throws IOException {
        shop.write("main.c", "int main(void) { return 42; }");
        assertThat(shell("export CC=gcc; tenon run -O2 -flto=auto main.c").status())
                .isEqualTo(42);
        assertThat(shop.path("cache")).doesNotExist();
        assertThat(shell("export CC=clang-22; tenon run -O2 -flto main.c").status())
                .isEqualTo(42);
        assertThat(cacheEntries()).hasSize(1);
    }

    @Test
    void programFindsNoTraceOfTheCompiler() {
        bitcode("main", """
                #include <fcntl.h>
                #include <stdio.h>
                #include <sys/wait.h>
                int main(void) { printf("child %d, descriptor %d", waitpid(-1, 0, WNOHANG), open("/dev/null", O_RDONLY)); }""");
        String cold = shell("tenon run main.o").output();
        assertThat(cold)
                .startsWith("child -1,")
                .isEqualTo(shell("tenon run main.o").output());
    }

    @Test
    void errorInTextHasItsLineAndColumn() {
        text("wrong", "define i32 @main() {\n  ret i32 %missing\n}\n");
        assertThat(errorsOf("tenon run wrong.ll")).contains("wrong.ll", "line 2, column 11");
    }

    @Test
    void compileWritesAnObjectThatAnyLinkerTakes() {
        text("main", MAIN);
        assertThat(shell("tenon compile main.ll -o main.o; cc main.o -o native; ./native")
                        .status())
                .isEqualTo(42);
    }

    @Test
    void compileTakesTheCpu() {
        bitcode("bits", "int bits(unsigned x) { return __builtin_popcount(x); }");
        assertThat(shell("tenon compile -march=nehalem bits.o -o out.o; objdump -d out.o")
                        .output())
                .contains("popcnt");
    }

    @Test
    void compileThatFailsLeavesTheOutputAlone() {
        shop.c("native", "int x;");
        shop.write("out.o", "earlier");
        assertThat(errorsOf("tenon compile native.o -o out.o")).contains("native.o: is not LLVM IR");
        assertThat(errorsOf("tenon compile absent.ll -o out.o")).contains("absent.ll: No such file");
        assertThat(errorsOf("tenon compile out.o -o ./out.o")).contains("both the input and the output");
        assertThat(shop.path("out.o")).hasContent("earlier");
    }
}

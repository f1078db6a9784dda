package dev.tenon.tests.bitcode;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Session;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class PassPluginPollyTest extends IrFixture {
    private static final String MULTIPLY = """
            int printf(const char *, ...);
            enum { N = 100 };
            int a[N][N], b[N][N], c[N][N];
            __attribute__((noinline)) void multiply(void) {
              for (int i = 0; i < N; i++)
                for (int j = 0; j < N; j++)
                  for (int k = 0; k < N; k++) c[i][j] += a[i][k] * b[k][j];
            }
            int main(void) {
              a[3][98] = 6, b[98][5] = 7;
              multiply();
              printf("%d", c[3][5]);
            }
            """;

    /** What Polly's parallel loops call. Nothing else would make the object refer to it. */
    private static final String OPEN_MP = "GOMP_parallel_loop_runtime_start";

    @Test
    void pollyRunsUnderItsOptionAndItsNewReferencesAreLinked() {
        bitcode("main", MULTIPLY, "-Xclang", "-disable-llvm-passes");
        String polly = "-mllvm -polly -mllvm -polly-parallel -mllvm -polly-pattern-matching-based-opts=false";
        assertThat(errorsOf("tenon link " + polly + " main.o")).contains(OPEN_MP);
        assertThat(shell("tenon run " + polly + " main.o -lgomp; tenon run main.o")
                        .output())
                .isEqualTo("4242");
    }

    @Test
    void pollysOwnLibraryStandsForTheOneInLibLlvm() {
        shop.write("main.c", MULTIPLY);
        String polly = "-fpass-plugin=LLVMPolly.so -mllvm -polly -mllvm -polly-parallel";
        assertThat(shell("export CC=clang-22; tenon run -O2 -fpass-plugin=LLVMPolly.so -mllvm -polly main.c")
                        .output())
                .isEqualTo("42");
        assertThat(errorsOf("export CC=clang-22; tenon link -O2 " + polly + " main.c"))
                .contains(OPEN_MP);
    }

    @Test
    void optionThatLlvmWouldPassOverOrExitOnIsRefused() throws IOException {
        byte[] module = Files.readAllBytes(assemble("answer", ANSWER));
        assertThat(errorsOf("tenon link -mllvm -poly answer.bc"))
                .contains("answer.bc: LLVM does not accept its options: -poly", "Did you mean '--polly'");
        Session session = open(Session.builder().llvmOption("--help"));
        assertThat(problemOf(() -> session.compile("answer", module)).message()).contains("--help would end");
    }
}

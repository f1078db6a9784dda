package dev.tenon.tests.bitcode;

import static dev.tenon.tests.support.Calls.callInt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which LLVM compiles, for what processor and at which level, and compiling without linking. */
class SettingsTest extends IrFixture {
    private static final String COUNTS_BITS = """
            declare i32 @llvm.ctpop.i32(i32)
            define i32 @bits(i32 %x) {
              %count = call i32 @llvm.ctpop.i32(i32 %x)
              ret i32 %count
            }
            """;

    @ParameterizedTest
    @CsvSource({"0, 0", "1, 1", "2, 1", "3, 1"})
    void levelDecidesWhetherCallsAreInlined(int level, int inlined) {
        Library library = library(inProcess().optimization(level));
        library.add(text("main", WAS_INLINED + """
                define i32 @run() {
                  %result = call i32 @was_inlined(i32 1)
                  ret i32 %result
                }
                """));
        assertThat(callInt(library, "run")).isEqualTo(inlined);
    }

    @ParameterizedTest
    @CsvSource({"'', false", "x86-64, false", "nehalem, true", "native, true"})
    void cpuDecidesTheInstructions(String cpu, boolean hasPopcnt) throws IOException {
        Files.write(shop.path("bits.o"), open(inProcess().cpu(cpu)).compile("bits.ll", COUNTS_BITS.getBytes(UTF_8)));
        assertThat(shop.shell("objdump -d bits.o").output().contains("popcnt")).isEqualTo(hasPopcnt);
    }

    @Test
    void unknownCpuIsNamed() {
        Session session = open(Session.builder().cpu("abacus"));
        assertThat(failureOf(() -> session.compile("a.ll", ANSWER.getBytes(UTF_8))))
                .hasMessageContaining("'abacus'");
    }

    @Test
    void compiledObjectLinksWhereThereIsNoLlvm() throws IOException {
        archive("base", shop.c("base", "int base(void) { return 41; }"));
        byte[] ir = Files.readAllBytes(bitcode("main", """
                #pragma comment(lib, "base")
                void note(int); int base(void);
                __attribute__((constructor)) static void up(void) { note(1); }
                int answer(void) { return base() + 1; }"""));
        byte[] object = open(inProcess()).compile("main.bc", ir);
        assertThat(notes).isEmpty();

        Library library = library(withoutLlvm());
        library.add("main.o", object);
        assertThat(callInt(library, "answer")).isEqualTo(42);
        assertThat(notes).containsExactly(1);
    }

    @Test
    void irForAnotherMachineCanBeCompiled() throws IOException {
        Path foreign = bitcode("foreign", "int run(void) { return 1; }", "--target=aarch64-linux-gnu");
        Files.write(shop.path("arm.o"), open(inProcess()).compile("foreign.bc", Files.readAllBytes(foreign)));
        assertThat(shop.shell("readelf -h arm.o").output()).contains("AArch64");
    }

    @Test
    void onlyIrCanBeCompiled() throws IOException {
        byte[] object = Files.readAllBytes(shop.c("native", "int x;"));
        Session session = open(inProcess());
        assertThat(failureOf(() -> session.compile("native.o", object))).hasMessage("native.o: is not LLVM IR");
    }

    @Test
    void absentLlvmIsAnErrorOnlyWhenIrIsNeededAndSaysWhatToInstall() {
        Library library = library(withoutLlvm());
        library.add(bitcode("ir", "int compiled(void) { return 1; }"));
        library.add(shop.c("native", "int run(void) { return 2; }"));
        assertThat(callInt(library, "run")).isEqualTo(2);
        Problem problem = problemOf(() -> library.find("compiled"));
        assertThat(problem.kind()).isEqualTo(Problem.Kind.HOST_FAILURE);
        assertThat(problem.toString()).contains("ir.o", "absent.so", "install LLVM");
    }

    @Test
    void llvmThatIsTooOldSaysWhatToInstall() {
        String old = shop.shell("echo $(llvm-config-14 --libdir)/libLLVM-14.so.1")
                .output()
                .strip();
        Library library = library(Session.builder().llvm(Path.of(old)));
        library.add(bitcode("ir", "int run(void) { return 1; }"));
        assertThat(failureOf(() -> library.find("run"))).hasMessageContainingAll("ir.o", "libLLVM-14", "install LLVM");
    }

    @Test
    void fileThatIsNoLlvmIsNamed() {
        Library library = library(Session.builder().llvm(shop.write("libLLVM.so", "nothing of the kind")));
        library.add(bitcode("ir", "int run(void) { return 1; }"));
        assertThat(failureOf(() -> library.find("run"))).hasMessageContainingAll("libLLVM.so", "install LLVM");
    }

    private Session.Builder withoutLlvm() {
        return Session.builder().llvm(shop.path("absent.so"));
    }
}

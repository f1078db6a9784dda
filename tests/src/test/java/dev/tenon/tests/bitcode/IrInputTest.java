package dev.tenon.tests.bitcode;

import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import dev.tenon.core.spi.Responsibility;
import dev.tenon.core.spi.UnitSource;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bitcode and text are inputs like any other. */
class IrInputTest extends IrFixture {
    @ParameterizedTest
    @CsvSource({"clang-22, -flto", "clang-22, -flto=thin", "clang-14, -flto", "clang-14, -flto=thin"})
    void bitcodeAndObjectsCallEachOther(String compiler, String lto) {
        Library library = library();
        library.add(
                shop.compile(compiler, "ir.c", "int base = 40; int add(int); int run(void) { return add(2); }", lto));
        library.add(shop.c("native", "extern int base; int add(int x) { return base + x; }"));
        assertThat(callInt(library, "run")).isEqualTo(42);
    }

    @Test
    void variableHasItsSize() {
        Library library = library();
        library.add(bitcode("table", "int table[3] = {1, 2, 3};"));
        assertThat(library.findOrThrow("table").toArray(JAVA_INT)).containsExactly(1, 2, 3);
    }

    @Test
    void moduleIsCompiledOnlyWhenItIsNeeded() throws IOException {
        Library library = library(inProcess().cache(shop.path("cache"), 1 << 20));
        library.add(bitcode("needed", "int needed(void) { return 1; }"));
        library.add(bitcode("spare", "int spare(void) { return 2; }"));
        assertThat(shop.path("cache")).doesNotExist();
        assertThat(callInt(library, "needed")).isEqualTo(1);
        assertThat(cacheEntries()).hasSize(1);
        assertThat(library.state("spare")).contains(SymbolState.NEVER_SEARCHED);
    }

    @Test
    void referencesThatCompilingAddsAreResolved() {
        Library library = library();
        library.add(bitcode("wide", """
                volatile __int128 big = (__int128) 42 << 70, unit = (__int128) 1 << 70;
                int run(void) { return big / unit; }"""));
        assertThat(callInt(library, "run")).isEqualTo(42);
    }

    @Test
    void referenceThatCompilingAddsPullsInABitcodeMember() {
        Library library = library();
        library.add(bitcode("wide", "volatile __int128 a = 6, b = 3; int run(void) { return a / b; }"));
        library.add(archive("own", bitcode("own", "__int128 __divti3(__int128 a, __int128 b) { return 99; }")));
        assertThat(callInt(library, "run")).isEqualTo(99);
    }

    @Test
    void strongDefinitionInAnObjectBeatsAWeakOneInBitcode() {
        Library library = library();
        library.add(
                bitcode("weak", "__attribute__((weak)) int pick(void) { return 1; } int run(void) { return pick(); }"));
        library.add(shop.c("strong", "int pick(void) { return 2; }"));
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @Test
    void duplicateIsFoundWithoutCompiling() {
        Library library = library(Session.builder().llvm(shop.path("absent.so")));
        library.add(shop.c("first", "int twice = 1;"));
        Path second = bitcode("second", "int twice = 2;");
        assertThat(problemOf(() -> library.add(second)).kind()).isEqualTo(Problem.Kind.DUPLICATE_SYMBOL);
    }

    @Test
    void undefinedNameIsReportedWithTheModuleAndCanBeSupplied() {
        Library library = library();
        library.add(bitcode("main", "int late(void); int run(void) { return late(); }"));
        assertThat(failureOf(() -> library.find("run"))).hasMessageContainingAll("late", "main.o");
        library.add(bitcode("late", "int late(void) { return 4; }"));
        assertThat(callInt(library, "run")).isEqualTo(4);
    }

    @Test
    void deadFunctionNeedsNoDefinitionsWithGcSections() {
        Library library = library(LibraryOption.gcSections(List.of("run")));
        library.add(bitcode(
                "main",
                "int absent(void); int dead(void) { return absent(); } int run(void) { return 3; }",
                "-ffunction-sections"));
        assertThat(callInt(library, "run")).isEqualTo(3);
    }

    @Test
    void namesInModuleAssemblyAreFound() {
        Library library = library();
        library.add(bitcode("asm", "__asm__(\".text; .globl seven; seven: mov $7, %eax; ret\");"));
        assertThat(callInt(library, "seven")).isEqualTo(7);
    }

    @Test
    void closedModuleCanBeReplaced() {
        Library library = library();
        Unit first = library.add(text("first", ANSWER));
        MemorySegment old = library.findOrThrow("answer");
        first.close();
        library.add(text("second", ANSWER.replace("42", "43")));
        assertThat(callInt(library, "answer")).isEqualTo(43);
        assertThatIllegalStateException().isThrownBy(() -> callInt(old, 0));
    }

    @Test
    void bitcodeWithNoTripleGetsTheHosts() {
        Library library = library();
        library.add(assemble("plain", ANSWER));
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\uFEFF", "\r\n\r\n", "\uFEFF; a comment\r\n", "  \t"})
    void textIsRecognizedByItsContents(String opening) {
        Library library = library();
        library.add("generated", (opening + "define i32 @answer() {\r\n  ret i32 42\r\n}\r\n").getBytes(UTF_8));
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void errorInTextHasItsLineAndColumn(String lineEnd) {
        Path wrong = text("wrong", "; a comment\ndefine i32 @f() {\n  ret i32 %missing\n}\n".replace("\n", lineEnd));
        Library library = library();
        Problem problem = problemOf(() -> library.add(wrong));
        assertThat(problem.kind()).isEqualTo(Problem.Kind.MALFORMED_INPUT);
        assertThat(problem.toString()).contains("wrong.ll", "line 3, column 11", "%missing");
    }

    @Test
    void textThatDoesNotVerifyIsRefused() {
        Path wrong = text("wrong", "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 %a, 1\n  ret i32 %a\n}\n");
        Library library = library();
        assertThat(failureOf(() -> library.add(wrong))).hasMessageContainingAll("wrong.ll", "does not dominate");
    }

    @ParameterizedTest
    @ValueSource(strings = {"aarch64-linux-gnu", "i686-linux-gnu", "x86_64-linux-gnux32", "wasm32-unknown-unknown"})
    void bitcodeForAnotherMachineIsRefused(String triple) {
        Path foreign = bitcode("foreign", "int run(void) { return 1; }", "--target=" + triple);
        Library library = library();
        Problem problem = problemOf(() -> library.add(foreign));
        assertThat(problem.kind()).isEqualTo(Problem.Kind.UNSUPPORTED);
        assertThat(problem.toString()).contains("foreign.o", triple.substring(0, triple.indexOf('-')));
    }

    @Test
    void unitSourceMaySupplyText() {
        Library library = library();
        library.add(new Generator("answer", ANSWER.getBytes(UTF_8)));
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @Test
    void unitSourceMaySupplyBitcodeThatNamesALibrary() throws IOException {
        archive("base", bitcode("base", "int base(void) { return 41; }"));
        Path generated = bitcode("generated", """
                #pragma comment(lib, "base")
                int base(void); int answer(void) { return base() + 1; }""");
        Library library = library();
        library.add(new Generator("answer", Files.readAllBytes(generated)));
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @Test
    void unitSourceWhoseIrLacksANameFails() {
        Library library = library();
        library.add(new Generator("promised", ANSWER.getBytes(UTF_8)));
        assertThat(failureOf(() -> library.find("promised"))).hasMessageContainingAll("generator", "promised");
    }

    private static final class Generator implements UnitSource {
        private final String function;
        private final byte[] ir;

        Generator(String function, byte[] ir) {
            this.function = function;
            this.ir = ir;
        }

        @Override
        public String name() {
            return "generator";
        }

        @Override
        public Map<String, Symbol.Kind> symbols() {
            return Map.of(function, Symbol.Kind.FUNCTION);
        }

        @Override
        public void produce(Responsibility responsibility) {
            responsibility.supplyObject(ir);
        }
    }
}

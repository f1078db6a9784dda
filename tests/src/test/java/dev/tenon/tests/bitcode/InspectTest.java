package dev.tenon.tests.bitcode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tenon.core.Inspection;
import dev.tenon.core.Symbol;
import dev.tenon.tests.support.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InspectTest extends IrFixture {
    private static final String SOURCE = """
            #pragma comment(lib, "z")
            #pragma comment(lib, "m")
            void used(void);
            __attribute__((weak, visibility("hidden"))) int spare = 1;
            _Thread_local int own;
            __attribute__((constructor)) void up(void) { used(); }""";

    @ParameterizedTest
    @CsvSource({"-flto, LLVM bitcode, x86_64-pc-linux-gnu", "-fno-lto, ELF object, x86-64"})
    void bitcodeAndObjectAreDescribedAlike(String lto, String format, String machine) {
        Inspection inspection = Inspection.of(bitcode("a", SOURCE, lto));
        assertThat(inspection.format()).isEqualTo(format);
        assertThat(inspection.machine()).isEqualTo(machine);
        assertThat(inspection.dependentLibraries()).containsExactly("z", "m");
        assertThat(inspection.initializers()).hasSize(1);
        assertThat(inspection.symbols())
                .filteredOn(Inspection.Name::defined)
                .extracting(
                        Inspection.Name::name, Inspection.Name::kind, Inspection.Name::weak, Inspection.Name::hidden)
                .containsExactlyInAnyOrder(
                        tuple("up", Symbol.Kind.FUNCTION, false, false),
                        tuple("spare", Symbol.Kind.DATA, true, true),
                        tuple("own", Symbol.Kind.THREAD_LOCAL, false, false));
        assertThat(inspection.symbols())
                .filteredOn(symbol -> !symbol.defined())
                .extracting(Inspection.Name::name)
                .containsExactly("used");
    }

    @Test
    void bitcodeForAnotherSystemIsDescribed() {
        Inspection inspection = Inspection.of(bitcode("a", """
                #pragma comment(lib, "ws2_32")
                #pragma comment(linker, "/include:wanted")
                int x;""", "--target=x86_64-pc-windows-msvc"));
        assertThat(inspection.machine()).startsWith("x86_64-pc-windows-msvc");
        assertThat(inspection.dependentLibraries()).containsExactly("ws2_32.lib");
        assertThat(inspection.linkerOptions()).containsExactly("/include:wanted");
    }

    @ParameterizedTest
    @CsvSource({"-flto", "-fno-lto"})
    void machONamesAreThoseOfC(String lto) {
        String source = "int run, _own; int bare __asm__(\"bare\");";
        assertThat(Inspection.of(bitcode("a", source, lto, "--target=x86_64-apple-macos11"))
                        .symbols())
                .extracting(Inspection.Name::name)
                .containsExactlyInAnyOrder("run", "_own", "\1bare");
    }

    @Test
    void textIsDescribedAndLeavesNoChild() {
        assertThat(Inspection.of(text("a", ANSWER)).symbols())
                .extracting(Inspection.Name::name)
                .containsExactly("answer");
        assertThat(children()).isEmpty();
    }

    @Test
    void commandDescribesEveryKindOfInput() {
        archive("a", bitcode("member", SOURCE));
        shop.c("native", "int table[3];", "-fPIC");
        shop.write("script.so", "GROUP(liba.a -lm)");
        assertThat(shell("cc -shared native.o -o shared.so; tenon inspect liba.a native.o shared.so script.so")
                        .output())
                .containsSubsequence(
                        "liba.a: archive\n",
                        "liba.a(member.o): LLVM bitcode, x86_64-pc-linux-gnu\n  dependent libraries:\n    z\n    m\n",
                        "native.o: ELF object, x86-64\n",
                        " 12 table\n",
                        "shared.so: ELF shared library, x86-64\n",
                        " 12 table\n",
                        "script.so: linker script\n");
    }

    @Test
    void namesStayText() {
        assemble("odd", "@\"a\\0A\\1B[31m\\22\\5C\\C3\\A9\" = global i32 0\n");
        assertThat(shell("tenon inspect odd.bc").output()).contains(" a\\x0a\\x1b[31m\"\\é\n");
        assertThat(shell("tenon inspect --json odd.bc").output())
                .contains("{\"name\": \"a\\u000a\\u001b[31m\\\"\\\\\\u00e9\", \"kind\": \"data\"");
    }

    @Test
    void everyFileIsTriedAndAllErrorsAreReported() {
        shop.c("sound", "int x;");
        shop.write("notes.txt", "not an input at all");
        Outcome outcome = shell("tenon inspect --json absent.o sound.o notes.txt");
        assertThat(outcome.status()).isEqualTo(125);
        assertThat(outcome.out())
                .startsWith("[\n  {\n    \"name\": \"sound.o\"")
                .endsWith("}\n]\n");
        assertThat(outcome.err()).containsSubsequence("tenon: error: absent.o", "tenon: error: notes.txt");
    }
}

package dev.tenon.lto;

import static dev.tenon.lto.Tools.COFF;
import static dev.tenon.lto.Tools.ELF;
import static dev.tenon.lto.Tools.MACH_O;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The reader agrees with {@code llvm-lto2 dump-symtab}, and with itself when the symbol table is taken away. */
class AgreementTest {
    static Stream<Arguments> compilers() {
        return Stream.of(14, 22)
                .flatMap(version -> Stream.of(ELF, MACH_O, COFF, "i686-pc-windows-msvc", "i686-w64-windows-gnu")
                        .map(target -> Arguments.of(version, target)));
    }

    @ParameterizedTest
    @MethodSource("compilers")
    void cWithFullLto(int version, String target) {
        check(version, Tools.clang(version, target, "symbols.c", "-flto -msse2"));
    }

    @ParameterizedTest
    @MethodSource("compilers")
    void cppWithThinLtoAndDebugInformation(int version, String target) {
        check(version, Tools.clang(version, target, "symbols.cpp", "-flto=thin -g -fno-exceptions"));
    }

    @ParameterizedTest
    @MethodSource("compilers")
    void everyLinkage(int version, String target) {
        String ir = new String(Tools.resource("linkages.ll"), UTF_8);
        byte[] file = Tools.assemble(version, target, Tools.dataLayout(version, target) + ir);
        check(version, file);

        Bitcode withoutLayout = Bitcode.read(Tools.assemble(version, target, ir));
        assertThat(comparable(withoutLayout)).containsExactlyElementsOf(comparable(Bitcode.read(file)));
    }

    @Test
    void rust() {
        check(22, Tools.rustc("symbols.rs", "-g"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"x86_64-apple-darwin", COFF})
    void rustForOtherFormats(String target) {
        int minor = Integer.parseInt(new String(Tools.run("rustc --version"), UTF_8).split("\\.", -1)[1]);
        check(22, Tools.rustc("freestanding.rs", "--target=" + target + (minor >= 89 ? " --cfg=sized_hierarchy" : "")));
    }

    @Test
    void thinLtoUnitThatIsSplitInTwoModules() {
        byte[] file = Tools.clang(22, ELF, "symbols.cpp", "-flto=thin -fwhole-program-vtables -fsplit-lto-unit");
        assertThat(Bitcode.read(file).moduleCount()).isEqualTo(2);
        check(22, file);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-b"})
    void joinedFiles(String option) {
        byte[] file = Tools.run(
                "llvm-cat-22 -o OUT " + option,
                Tools.clang(22, ELF, "symbols.c", "-flto"),
                Tools.clang(22, ELF, "symbols.cpp", "-flto"));
        assertThat(Bitcode.read(file).moduleCount()).isEqualTo(2);
        checkAgainstLlvm(22, file);
    }

    private static void check(int version, byte[] file) {
        checkAgainstLlvm(version, file);
        assertThat(Bitcode.read(Tools.withoutSymbolTable(file)))
                .usingRecursiveComparison()
                .ignoringFields("symbols")
                .isEqualTo(Bitcode.read(file));
        assertThat(comparable(Bitcode.read(Tools.withoutSymbolTable(file))))
                .containsExactlyElementsOf(comparable(Bitcode.read(file)));
    }

    /** LLVM's table also marks as used what its code generator may call and, in version 14, what has no name. */
    private static List<String> comparable(Bitcode bitcode) {
        return bitcode.symbols().stream()
                .map(symbol -> symbol.undefined() || symbol.irName().isEmpty()
                        ? symbol.toString().replace("used=true", "used=false")
                        : symbol.toString())
                .toList();
    }

    private static void checkAgainstLlvm(int version, byte[] file) {
        Bitcode bitcode = Bitcode.read(file);
        List<String> dump = new String(Tools.run("llvm-lto2-" + version + " dump-symtab", file), UTF_8)
                .lines()
                .toList();
        assertThat(dump).contains("target triple: " + bitcode.targetTriple());
        assertThat(symbolLines(bitcode))
                .isNotEmpty()
                .containsExactlyElementsOf(dump.stream()
                        .filter(line -> line.matches("[DHP][-A-Z]{7} .*| +(size|comdat|section) .*"))
                        .map(String::strip)
                        .toList());
        if (bitcode.targetTriple().contains("linux")) {
            StringBuilder line = new StringBuilder("dependent libraries:");
            bitcode.dependentLibraries()
                    .forEach(name -> line.append(" \"").append(name).append('"'));
            assertThat(dump).contains(line.toString());
        } else if (bitcode.targetTriple().contains("windows")) {
            checkDirectives(version, dump, bitcode);
        }
    }

    private static void checkDirectives(int version, List<String> dump, Bitcode bitcode) {
        String label = "linker opts:";
        String line =
                dump.stream().filter(text -> text.startsWith(label)).findFirst().orElseThrow();
        List<String> directives = new ArrayList<>();
        bitcode.dependentLibraries().forEach(name -> directives.add("/DEFAULTLIB:" + name));
        directives.addAll(bitcode.linkerOptions());
        directives.removeIf(directive -> version == 14 && directive.startsWith("-exclude-symbols:"));
        assertThat(directives).isEqualTo(CoffDirectives.split(line.substring(label.length())));
    }

    private static List<String> symbolLines(Bitcode bitcode) {
        List<String> lines = new ArrayList<>();
        for (BitcodeSymbol symbol : bitcode.symbols()) {
            if (!symbol.global() || symbol.formatSpecific()) {
                continue;
            }
            lines.add(symbol.visibility().name().charAt(0)
                    + (symbol.undefined() ? "U" : "-")
                    + (symbol.common() ? "C" : "-")
                    + (symbol.weak() ? "W" : "-")
                    + (symbol.alias() ? "I" : "-")
                    + (symbol.mayOmit() ? "O" : "-")
                    + (symbol.threadLocal() ? "T" : "-")
                    + (symbol.executable() ? "X " : "- ")
                    + symbol.name());
            if (symbol.common()) {
                lines.add("size " + symbol.commonSize() + " align " + symbol.commonAlignment());
            }
            if (symbol.comdat().isPresent()) {
                String kind = symbol.comdat().get().selectionKind().name().replace("_", "");
                lines.add("comdat " + kind.toLowerCase(Locale.ROOT) + " "
                        + symbol.comdat().get().name());
            }
            if (!symbol.section().isEmpty()) {
                lines.add("section " + symbol.section());
            }
        }
        return lines;
    }
}

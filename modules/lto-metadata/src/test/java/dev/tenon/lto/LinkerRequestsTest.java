package dev.tenon.lto;

import static dev.tenon.lto.Tools.COFF;
import static dev.tenon.lto.Tools.ELF;
import static dev.tenon.lto.Tools.MACH_O;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkerRequestsTest {
    @ParameterizedTest
    @ValueSource(ints = {14, 22})
    void pragmasAreFoundAmongDebugInformation(int version) {
        assertThat(Bitcode.read(Tools.clang(version, ELF, "symbols.c", "-flto -g"))
                        .dependentLibraries())
                .containsExactly("foo", "two words");
        assertThat(Bitcode.read(Tools.clang(version, COFF, "symbols.c", "-flto -g"))
                        .dependentLibraries())
                .containsExactly("foo.lib", "two words.lib");
        assertThat(Bitcode.read(Tools.clang(version, MACH_O, "symbols.c", "-flto -g"))
                        .dependentLibraries())
                .containsExactly("foo", "two words");
    }

    @Test
    void elfOptionsArePairs() {
        Bitcode bitcode = read(ELF, """
                !llvm.dependent-libraries = !{!0, !1, !0}
                !llvm.linker.options = !{!2}
                !0 = !{!"z"}
                !1 = !{!"a"}
                !2 = !{!"key", !"lib", !"lib", !"m"}
                """);
        assertThat(bitcode.dependentLibraries()).containsExactly("z", "a", "z", "m");
        assertThat(bitcode.linkerOptions()).containsExactly("key", "lib");
    }

    @Test
    void machOFrameworksStayOptions() {
        Bitcode bitcode = read(MACH_O, """
                !llvm.linker.options = !{!0, !1, !2}
                !0 = !{!"-lz"}
                !1 = !{!"-framework", !"Cocoa"}
                !2 = !{!"-l", !"m"}
                """);
        assertThat(bitcode.dependentLibraries()).containsExactly("z", "m");
        assertThat(bitcode.linkerOptions()).containsExactly("-framework", "Cocoa");
    }

    @Test
    void coffDirectivesAreSplitAndUnquoted() {
        Bitcode bitcode = read(COFF, """
                !llvm.linker.options = !{!0, !1}
                !0 = !{!"/DEFAULTLIB:a -defaultlib:\\22b c.lib\\22 /include:x"}
                !1 = !{!"\\22/DefaultLib:d\\22", !"/NODEFAULTLIB:e"}
                """);
        assertThat(bitcode.dependentLibraries()).containsExactly("a", "b c.lib", "d");
        assertThat(bitcode.linkerOptions()).containsExactly("/include:x", "/NODEFAULTLIB:e");
    }

    @Test
    void backslashesEscapeOnlyBeforeQuotes() {
        assertThat(CoffDirectives.split("a\\\\b \"c d\\\\\" e\\\"f \"g\"\"h\""))
                .containsExactly("a\\\\b", "c d\\", "e\"f", "g\"h");
    }

    @Test
    void theOldModuleFlagIsRead() {
        Bitcode bitcode = read(MACH_O, """
                !llvm.module.flags = !{!0}
                !0 = !{i32 6, !"Linker Options", !{!{!"-lz"}, !{!"-framework", !"Cocoa"}}}
                """);
        assertThat(bitcode.dependentLibraries()).containsExactly("z");
        assertThat(bitcode.linkerOptions()).containsExactly("-framework", "Cocoa");
    }

    @Test
    void anUpgradedModuleAsksOnce() {
        Bitcode bitcode = read(MACH_O, """
                !llvm.module.flags = !{!0}
                !llvm.linker.options = !{!1}
                !0 = !{i32 6, !"Linker Options", !{!1}}
                !1 = !{!"-lz"}
                """);
        assertThat(bitcode.dependentLibraries()).containsExactly("z");
    }

    @Test
    void anOptionThatIsNoStringIsAnError() {
        assertThatThrownBy(() -> read(MACH_O, "!llvm.linker.options = !{!0}\n!0 = !{i32 1}"))
                .isInstanceOf(BitcodeException.class)
                .hasMessageMatching("at byte 0x\\p{XDigit}+: metadata 0 should be a string");
    }

    private static Bitcode read(String target, String ir) {
        return Bitcode.read(Tools.assemble(22, target, ir));
    }
}

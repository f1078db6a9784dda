package dev.tenon.tests.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.Toolbox;
import org.junit.jupiter.api.Test;

/** Links what the compilers and binutils of {@code scripts/hosts/tools-fetch} make. */
class ToolsCheck extends Toolbox {
    private static final String TOOL = "$TENON_TOOLS/bin/x86_64-conda-linux-gnu-";

    @Test
    void newerStreamsAreRefusedUnlessTheirCompilerIsNamed() {
        shop.write("main.cpp", "#include <iostream>\nint main() { std::cout << 42; }");
        sh(TOOL + "g++ -O2 -c main.cpp");
        assertThat(errorsOf("run main.o -lstdc++")).contains("needs the libstdc++ of gcc 13.2");
        for (String line : new String[] {"main.o -lstdc++", "main.cpp"}) {
            assertThat(sh("CXX=" + TOOL + "g++ '" + TENON + "' run " + line)).isEqualTo("42");
        }
    }

    @Test
    void stackTraceSectionsAreLeftOut() {
        shop.write(
                "main.cpp",
                "inline int f() { return 7; } int g(); int main() { __builtin_printf(\"%d\", f() + g()); }");
        shop.write("other.cpp", "inline int f() { return 7; } int g() { return f(); }");
        sh(TOOL + "g++ -Wa,--gsframe -c main.cpp other.cpp");
        assertThat(shop.tenon("run main.o other.o").output()).isEqualTo("14");
    }

    /** No processor here need run them: each field must lead to the same words as that of its plain relative. */
    @Test
    void relocationsOfApxLeadWhereThePlainOnesDo() {
        shop.write("forms.s", """
                .macro form instruction:vararg
                .text
                \\instruction
                1:
                .data
                .quad 1b
                .endm
                .data
                .globl ends
                ends:
                .irp operand, puts@GOTPCREL, local@GOTTPOFF
                form add \\operand(%rip), %rax
                form add \\operand(%rip), %r16
                form movrs \\operand(%rip), %rax
                form add \\operand(%rip), %r17, %r20
                .endr
                form lea local@TLSDESC(%rip), %rax
                form lea local@TLSDESC(%rip), %r16
                .irp bytes, 5, 6
                form lea 0(%rip), %rax
                .reloc 1b - 4, R_X86_64_CODE_\\bytes\\()_GOTPC32_TLSDESC, local - 4
                .endr
                .section .note.GNU-stack
                """);
        c("main", """
                __thread int local;
                extern char *ends[12];
                static long *led_to(int i) { return (long *)(ends[i] + ((int *)ends[i])[-1]); }
                int main(void) {
                    for (int i = 0; i < 12; i++) printf("%d", !memcmp(led_to(i), led_to(i & ~3), i < 8 ? 8 : 16));
                    printf(" %d %d", *led_to(0) == (long)puts, *led_to(4) == (char *)&local - (char *)pthread_self());
                }
                """, "-fPIC");
        assertThat(sh(TOOL + "as forms.s -o forms.o; " + TOOL + "readelf -rW forms.o | grep -c _CODE_"))
                .isEqualTo("9\n");
        assertThat(shop.tenon("run main.o forms.o").output()).isEqualTo("111111111111 1 1");
    }
}

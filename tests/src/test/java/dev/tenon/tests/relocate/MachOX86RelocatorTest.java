package dev.tenon.tests.relocate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Problem;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Mach-O for x86-64, whose addends lie in the fields. */
class MachOX86RelocatorTest extends RelocatorFixture {
    private Path object(String source) {
        return assemble("x86_64-apple-macos11", source);
    }

    @Test
    void everythingInReachIsPatchedAsLldDoes() {
        Path object = object("""
                .globl _f, _g, _v
                _f: call _g
                lea _c+3(%rip), %rax
                movb $1, _v(%rip)
                movw $2, _v+2(%rip)
                movl $4, _v+4(%rip)
                movl $4, Llocal(%rip)
                movq _v@GOTPCREL(%rip), %rcx
                _g: jmp _f
                .const
                _c: .long _g - _c, _v - _f + 7
                .quad _v - _c
                .data
                _v: .quad _c - 4, _g
                Llocal: .quad Llocal + 1
                """);
        run("ld64.lld-22 -arch x86_64 -platform_version macos 11 11 -no_fixup_chains -e _f test.o -o out");
        assertLinksLike("out", 1L << 32, object, "__text", "__const", "__data");
    }

    @Test
    void farCallGoesThroughAStub() {
        link(object("""
                .globl _f
                _f: call _distant
                call _nearby
                """));
        long f = addressOf("f");
        assertThat(throughX86Stub(displaced(f + 1))).isEqualTo(DISTANT);
        assertThat(displaced(f + 6)).isEqualTo(NEARBY);
    }

    @Test
    void loadThatCannotBeRelaxedGetsAGotEntry() {
        link(object("""
                .globl _f
                _f: movq _distant@GOTPCREL(%rip), %rax
                addq _nearby@GOTPCREL(%rip), %rax
                """));
        long f = addressOf("f");
        assertThat(hex(f, 3)).as("still a mov").isEqualTo("488b05");
        assertThat(longAt(displaced(f + 3))).isEqualTo(DISTANT);
        assertThat(longAt(displaced(f + 10))).isEqualTo(NEARBY);
    }

    @Test
    void farAddressIn32BitsIsRefused() {
        assertRefused(object(".data\n.long _distant"), Problem.Kind.OUT_OF_RANGE, "'distant'", "32 bits");
    }
}

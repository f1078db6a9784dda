package dev.tenon.tests.relocate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Problem;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** COFF for x86-64. */
class CoffRelocatorTest extends RelocatorFixture {
    private Path object(String source) {
        return assemble("x86_64-pc-windows-msvc", source);
    }

    @Test
    void everythingInReachIsPatchedAsLldDoes() {
        Path object = object("""
                .globl f, g, v
                f: call g
                lea c+3(%rip), %rax
                movb $1, v(%rip)
                movl $4, v+4(%rip)
                movabs $v+9, %rax
                g: jmp f
                .section .rdata,"dr"
                c: .long g@IMGREL, v@IMGREL+4
                .secrel32 w
                .long g - .
                .data
                v: .quad c - 4
                w: .quad g
                """);
        run("lld-link-22 /entry:f /subsystem:console /nodefaultlib /fixed test.o /out:out.exe");
        assertLinksLike("out.exe", 0x1_4000_0000L, object, ".text", ".rdata", ".data");
    }

    @Test
    void everyKindOfFarBranchGoesThroughAStub() {
        link(object("""
                .globl f
                f: call distant
                jmp distant
                jne distant
                call nearby
                """));
        long f = addressOf("f");
        assertThat(throughX86Stub(displaced(f + 1))).isEqualTo(DISTANT);
        assertThat(List.of(displaced(f + 6), displaced(f + 12))).containsOnly(displaced(f + 1));
        assertThat(displaced(f + 17)).isEqualTo(NEARBY);
    }

    @Test
    void importPointerIsAGotEntry() {
        imports.put("__imp_distant", DISTANT);
        link(object("""
                .globl f
                f: call *__imp_distant(%rip)
                """));
        assertThat(longAt(displaced(addressOf("f") + 2))).isEqualTo(DISTANT);
    }

    @Test
    void addressOfFarDataIsLoadedFromTheGot() {
        link(object("""
                .globl f
                .def f; .scl 2; .type 32; .endef
                f: lea distant+8(%rip), %rax
                ret
                """));
        long f = addressOf("f");
        assertThat(hex(f, 3)).as("lea has become mov").isEqualTo("488b05");
        assertThat(longAt(displaced(f + 3))).isEqualTo(DISTANT + 8);
    }

    @Test
    void dataOutsideTheImageHasNoRelativeAddress() {
        assertRefused(object(".data\n.long distant@IMGREL"), Problem.Kind.OUT_OF_RANGE, "ADDR32NB", "'distant'");
    }
}

package dev.tenon.tests.relocate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Problem;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** ELF for the Arm 64-bit architecture. */
class ElfArmRelocatorTest extends RelocatorFixture {
    private Path object(String source) {
        return assemble("aarch64-linux-gnu", source);
    }

    @Test
    void everythingInReachIsPatchedAsLldDoes() {
        Path object = object("""
                .globl f, g, v
                f: bl g
                b other
                b.eq g
                cbz x0, g
                tbnz x1, 3, g
                adr x0, c+4
                ldr x1, c
                adrp x2, v+16
                add x2, x2, :lo12:v+16
                ldrb w3, [x2, :lo12:v+1]
                ldrh w3, [x2, :lo12:v+2]
                ldr w3, [x2, :lo12:v+4]
                ldr x3, [x2, :lo12:v+8]
                ldr q3, [x2, :lo12:v+16]
                movz x4, :abs_g3:wide
                movk x4, :abs_g2_nc:wide
                movk x4, :abs_g1_nc:wide
                movk x4, :abs_g0_nc:wide
                g: ret
                .section .rodata
                .balign 8
                c: .word f - ., other - .
                .xword g + 4, v - .
                .data
                .balign 16
                v: .xword c - 4, wide
                .word g
                """);
        run("ld.lld-22 -e f --no-relax --defsym=other=0x234560 --defsym=wide=0x1122334455667788 test.o -o out");
        imports.putAll(Map.of("other", 0x234560L, "wide", 0x1122334455667788L));
        assertLinksLike("out", 0x200000, object, ".text", ".rodata", ".data");
    }

    @Test
    void callBeyond128MiBGoesThroughAStub() {
        imports.put("beyond", BASE + (200 << 20));
        link(object("""
                .globl f
                f: bl beyond
                b beyond
                bl nearby
                """));
        long f = addressOf("f");
        assertThat(throughArmStub(branched(f))).isEqualTo(BASE + (200 << 20));
        assertThat(branched(f + 4)).isEqualTo(branched(f));
        assertThat(branched(f + 8)).isEqualTo(NEARBY);
    }

    @Test
    void gotLoadGetsAnEntry() {
        link(object("""
                .globl f
                f: adrp x0, :got:distant
                ldr x0, [x0, :got_lo12:distant]
                """));
        assertThat(longAt(paged(addressOf("f"), 3))).isEqualTo(DISTANT);
    }

    @Test
    void farPageIsFormedByAThunk() {
        link(object("""
                .globl f
                f: adrp x5, distant
                add x5, x5, :lo12:distant
                """));
        long f = addressOf("f");
        assertThat(loadedByThunk(f, 5) + (intAt(f + 4) >> 10 & 0xfff)).isEqualTo(DISTANT);
    }

    @Test
    void callOfAnAbsentWeakFunctionDoesNothing() {
        imports.put("absent", 0L);
        link(object("""
                .globl f
                .weak absent
                f: bl absent
                """));
        assertThat(hex(addressOf("f"), 4)).as("nop").isEqualTo("1f2003d5");
    }

    @Test
    void initialExecLoadsTheOffsetFromTheGot() {
        link(object("""
                .globl f
                f: adrp x0, :gottprel:t
                ldr x0, [x0, :gottprel_lo12:t]
                .section .tdata,"awT",@progbits
                .xword 0
                t: .word 1
                """));
        assertThat(longAt(paged(addressOf("f"), 3))).isEqualTo(HeapTarget.TLS_FROM_THREAD_POINTER + 8);
    }

    @Test
    void farConditionalBranchIsRefused() {
        assertRefused(object("b.ne nearby"), Problem.Kind.OUT_OF_RANGE, "R_AARCH64_CONDBR19", "'nearby'");
    }

    @Test
    void misalignedLoadIsRefused() {
        assertRefused(object("ldr x0, [x0, :lo12:nearby+4]"), Problem.Kind.MALFORMED_INPUT, "aligned to 8 bytes");
    }
}

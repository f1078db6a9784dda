package dev.tenon.tests.relocate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Problem;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Mach-O for arm64, whose addends are relocations of their own. */
class MachOArmRelocatorTest extends RelocatorFixture {
    private Path object(String source) {
        return assemble("arm64-apple-macos11", source);
    }

    @Test
    void everythingInReachIsPatchedAsLldDoes() {
        Path object = object("""
                .globl _f, _g, _v
                .p2align 2
                _f: bl _g
                adrp x0, _v@PAGE+16
                add x0, x0, _v@PAGEOFF+16
                ldrb w1, [x0, _v@PAGEOFF+1]
                ldr w1, [x0, _v@PAGEOFF+4]
                ldr x1, [x0, _v@PAGEOFF+8]
                ldr q1, [x0, _v@PAGEOFF]
                _g: b _f
                .const
                .p2align 3
                _c: .long _g - _c, _v - _f + 7
                .quad _v - _c
                .data
                .p2align 4
                _v: .quad _c - 4, _g, 0
                """);
        run("ld64.lld-22 -arch arm64 -platform_version macos 11 11 -no_fixup_chains -e _f test.o -o out");
        assertLinksLike("out", 1L << 32, object, "__text", "__const", "__data");
    }

    @Test
    void farCallGoesThroughAStub() {
        link(object("""
                .globl _f
                .p2align 2
                _f: bl _distant
                bl _nearby
                """));
        long f = addressOf("f");
        assertThat(throughArmStub(branched(f))).isEqualTo(DISTANT);
        assertThat(branched(f + 4)).isEqualTo(NEARBY);
    }

    @Test
    void codeAndDataShareAGotEntry() {
        link(object("""
                .globl _f, _v
                .p2align 2
                _f: adrp x0, _distant@GOTPAGE
                ldr x0, [x0, _distant@GOTPAGEOFF]
                .data
                _v: .long _distant@GOT - .
                """));
        long entry = paged(addressOf("f"), 3);
        assertThat(longAt(entry)).isEqualTo(DISTANT);
        assertThat(addressOf("v") + intAt(addressOf("v"))).isEqualTo(entry);
    }

    @Test
    void farPageIsFormedByAThunk() {
        link(object("""
                .globl _f
                .p2align 2
                _f: adrp x9, _distant@PAGE
                """));
        assertThat(loadedByThunk(addressOf("f"), 9)).isEqualTo(DISTANT & -4096);
    }

    @Test
    void farDifferenceIsRefused() {
        assertRefused(object(".data\n_v: .long _distant - _v"), Problem.Kind.OUT_OF_RANGE, "'distant'", "32 bits");
    }
}

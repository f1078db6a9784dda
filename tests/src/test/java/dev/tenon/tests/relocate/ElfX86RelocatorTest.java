package dev.tenon.tests.relocate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The x86-64 psABI. */
class ElfX86RelocatorTest extends RelocatorFixture {
    private Path object(String source) {
        return assemble("x86_64-linux-gnu", source);
    }

    @Test
    void everythingInReachIsPatchedAsLldDoes() {
        Path object = object("""
                .globl f, g, v
                f: call g@PLT
                call other
                lea c+3(%rip), %rax
                movl $5, v+4(%rip)
                mov $v, %eax
                mov c+8(,%rax,8), %rax
                movabs $other+9, %rax
                mov v@GOTPCREL(%rip), %rcx
                call *g@GOTPCREL(%rip)
                g: jmp other@PLT
                .section .rodata
                c: .long f - ., other - .
                .quad g + 1, v - .
                .long v@SIZE + 2
                .data
                v: .quad c - 4, other
                .long g
                .short small + 1
                .byte small
                .size v, . - v
                """);
        run("ld.lld-22 -e f --defsym=other=0x234560 --defsym=small=0x21 test.o -o out");
        imports.putAll(Map.of("other", 0x234560L, "small", 0x21L));
        assertLinksLike("out", 0x200000, object, ".text", ".rodata", ".data");
    }

    @Test
    void farCallsShareOneStub() {
        link(object("""
                .globl f
                f: call distant@PLT
                jmp distant@PLT
                call nearby@PLT
                """));
        long f = addressOf("f");
        assertThat(throughX86Stub(displaced(f + 1))).isEqualTo(DISTANT);
        assertThat(displaced(f + 6)).isEqualTo(displaced(f + 1));
        assertThat(displaced(f + 11)).isEqualTo(NEARBY);
    }

    @Test
    void loadThatCannotBeRelaxedGetsAGotEntry() {
        link(object("""
                .globl f
                f: mov distant@GOTPCREL(%rip), %rax
                add distant@GOTPCREL(%rip), %rax
                add nearby@GOTPCREL(%rip), %rax
                """));
        long f = addressOf("f");
        assertThat(hex(f, 3)).as("still a mov").isEqualTo("488b05");
        assertThat(longAt(displaced(f + 3))).isEqualTo(DISTANT);
        assertThat(displaced(f + 10)).isEqualTo(displaced(f + 3));
        assertThat(longAt(displaced(f + 17))).isEqualTo(NEARBY);
    }

    @Test
    void largeModelCountsFromTheGot() {
        imports.put("_GLOBAL_OFFSET_TABLE_", BatchUnit.PER_UNIT);
        link(object("""
                .globl f
                f: lea _GLOBAL_OFFSET_TABLE_(%rip), %rbx
                movabs $distant@GOT, %rax
                movabs $distant@GOTOFF, %rax
                """));
        long f = addressOf("f");
        long got = displaced(f + 3);
        assertThat(longAt(got + longAt(f + 9))).isEqualTo(DISTANT);
        assertThat(got + longAt(f + 19)).isEqualTo(DISTANT);
    }

    @Test
    void addressOfFarDataIsLoadedFromTheGot() {
        link(object("""
                .globl f
                .type f, @function
                f: lea distant+8(%rip), %rax
                ret
                .size f, . - f
                """));
        long f = addressOf("f");
        assertThat(hex(f, 3)).as("lea has become mov").isEqualTo("488b05");
        assertThat(longAt(displaced(f + 3))).isEqualTo(DISTANT + 8);
    }

    @Test
    void absoluteAddressMovesTheObjectIntoLowMemory() {
        link(object("""
                .globl f, v
                f: mov $v, %eax
                .data
                v: .long 0
                """));
        assertThat(addressOf("v")).isBetween(HeapTarget.LOW_ADDRESS, 1L << 31).isEqualTo(intAt(addressOf("f") + 1));
    }

    @Test
    void eachTlsModelFindsItsVariable() {
        link(object("""
                .globl f
                f: mov %fs:t@TPOFF, %eax
                mov t@GOTTPOFF(%rip), %rax
                lea t@TLSGD(%rip), %rdi
                lea t@DTPOFF(%rax), %rax
                .section .tdata,"awT",@progbits
                .quad nearby
                t: .long 1
                """));
        long f = addressOf("f");
        assertThat(intAt(f + 4)).isEqualTo(HeapTarget.TLS_FROM_THREAD_POINTER + 8);
        assertThat(longAt(displaced(f + 11))).isEqualTo(HeapTarget.TLS_FROM_THREAD_POINTER + 8);
        assertThat(longAt(displaced(f + 18))).isEqualTo(HeapTarget.TLS_MODULE);
        assertThat(longAt(displaced(f + 18) + 8)).isEqualTo(8);
        assertThat(intAt(f + 25)).isEqualTo(8);
        assertThat(target.initialThreadLocals.getLong(0)).isEqualTo(NEARBY);
    }

    @Test
    void farDistanceInDataIsRefused() {
        assertRefused(
                object(".data\n.long 0, distant - ."),
                Problem.Kind.OUT_OF_RANGE,
                ".data+0x4",
                "R_X86_64_PC32",
                "'distant'",
                "32 bits");
    }

    @Test
    void narrowFieldIsRefused() {
        assertRefused(object(".data\n.short nearby"), Problem.Kind.OUT_OF_RANGE, "R_X86_64_16", "16 bits");
    }

    @Test
    void undefinedNameIsRefused() {
        assertRefused(object("call missing\ncall missing"), Problem.Kind.UNDEFINED_SYMBOL, "undefined");
    }
}

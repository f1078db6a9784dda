package dev.tenon.tests.coff;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RelocationTest extends CoffFixture {
    /** No assembler writes all the types. Each gets a word of {@code fields} that begins with 0x82, against target. */
    private Path objectWith(List<String> types) {
        StringBuilder rows = new StringBuilder();
        for (int i = 0; i < types.size(); i++) {
            rows.append("{VirtualAddress: %d, SymbolName: target, Type: IMAGE_REL_AMD64_%s},"
                    .formatted(8 * i, types.get(i)));
        }
        shop.write(
                "fields.yaml",
                """
                --- !COFF
                header: {Machine: IMAGE_FILE_MACHINE_AMD64}
                sections:
                - {Name: .data, Characteristics: [IMAGE_SCN_MEM_WRITE], SectionData: '%s', Relocations: [%s]}
                - {Name: .mine, Characteristics: [IMAGE_SCN_MEM_READ], SectionData: '%s'}
                symbols:
                - {Name: fields, Value: 0, SectionNumber: 1, %s}
                - {Name: target, Value: 24, SectionNumber: 2, %4$s}
                """.formatted(
                                "8200000000000000".repeat(types.size()),
                                rows,
                                "00".repeat(32),
                                "SimpleType: IMAGE_SYM_TYPE_NULL, ComplexType: IMAGE_SYM_DTYPE_NULL, StorageClass: IMAGE_SYM_CLASS_EXTERNAL"));
        sh("yaml2obj-22 fields.yaml -o fields.o");
        return shop.path("fields.o");
    }

    @Test
    void everyTypeFollowsItsFormula() {
        Library library = library(
                objectWith(List.of(
                        "REL32",
                        "REL32_1",
                        "REL32_2",
                        "REL32_3",
                        "REL32_4",
                        "REL32_5",
                        "ADDR64",
                        "ADDR32",
                        "ADDR32NB",
                        "SECREL",
                        "SECREL7",
                        "SECTION",
                        "ABSOLUTE")),
                coff("base.c", "extern char __ImageBase; char *base = &__ImageBase;"));
        library.initialize();
        MemorySegment fields = library.findOrThrow("fields");
        long target = library.findOrThrow("target").address() + 0x82;
        long base = library.findOrThrow("base").get(JAVA_LONG_UNALIGNED, 0);
        for (int extra = 0; extra <= 5; extra++) {
            assertThat(fields.address() + 8L * extra + 4 + extra + fields.get(JAVA_INT_UNALIGNED, 8L * extra))
                    .isEqualTo(target);
        }
        assertThat(fields.get(JAVA_LONG_UNALIGNED, 48)).isEqualTo(target);
        assertThat((long) fields.get(JAVA_INT_UNALIGNED, 56)).isEqualTo(target);
        assertThat(base + fields.get(JAVA_INT_UNALIGNED, 64)).isEqualTo(target);
        assertThat(fields.get(JAVA_INT_UNALIGNED, 72)).isEqualTo(24 + 0x82);
        assertThat(fields.get(JAVA_BYTE, 80)).isEqualTo((byte) (0x80 | 26));
        assertThat(fields.get(JAVA_SHORT_UNALIGNED, 88) - 0x82)
                .as("the output after code, constants and data")
                .isEqualTo(4);
        assertThat(fields.get(JAVA_LONG_UNALIGNED, 96)).isEqualTo(0x82);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TOKEN", "SREL32", "PAIR", "SSPAN32"})
    void theTypesThatNativeLinkersRefuseAreRefused(String type) {
        assertThat(refusalOf(Problem.Kind.UNSUPPORTED, objectWith(List.of(type))))
                .contains("fields.o:(.data+0x0): IMAGE_REL_AMD64_" + type + " against 'target' is not a supported");
    }

    @Test
    void lowCodeStillReachesTheRuntimeThreadLocalsAndTheEmbeddersData() {
        Library library = library(coff("low.c", """
                int atoi(const char *);
                extern int outside;
                int own = 4;
                _Thread_local int counter = 20;
                int run(int n) {
                    int *address;
                    __asm__("movl $own, %k0" : "=r"(address));
                    outside += n;
                    return *address + counter++ + outside + atoi("300");
                }""", "-fno-builtin"));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment outside = arena.allocateFrom(JAVA_INT, 5000);
            library.define("outside", outside);
            assertThat(call(library, "run", 1000)).isEqualTo(6324);
            assertThat(outside.get(JAVA_INT, 0)).isEqualTo(6000);
        }
    }

    @Test
    void countsThatOverflowTheirFieldsAreRead() {
        Library library = library(coff("many.S", """
                .macro piece
                .section .rdata,"dr",discard,piece\\@
                .globl piece\\@
                piece\\@: .long \\@
                .endm
                .rept 66000
                piece
                .endr
                .section .late,"dr",associative,piece65999
                .globl associated
                associated: .long 8
                .data
                .globl pointers
                pointers: .rept 70000
                .quad piece65998
                .endr"""));
        assertThat(library.findOrThrow("piece65999").get(JAVA_INT_UNALIGNED, 0)).isEqualTo(65999);
        assertThat(library.findOrThrow("associated").get(JAVA_INT_UNALIGNED, 0)).isEqualTo(8);
        assertThat(library.findOrThrow("pointers").get(JAVA_LONG_UNALIGNED, 69999 * 8))
                .isEqualTo(library.findOrThrow("piece65998").address());
    }
}

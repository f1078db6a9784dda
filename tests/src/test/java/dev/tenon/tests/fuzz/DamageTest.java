package dev.tenon.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.tests.support.Calls;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One test for each kind of damage that once ended in something other than a refusal with a cause. */
class DamageTest extends BadInputFixture {
    private static final int SHT_SYMTAB = 2;
    private static final int SHT_RELA = 4;
    private static final int SHT_DYNAMIC = 6;

    @ParameterizedTest
    @CsvSource({
        "local, 0",
        "local, 1",
        "local, 2",
        "local, 4",
        "globl, 0",
        "globl, 1",
        "globl, 2",
        "globl, 3",
        "globl, 4"
    })
    void aValueThatTheLinkReservesIsNotTakenForItsMeaning(String binding, int excess) {
        Path file = assemble(ELF, ".data; .%s odd; odd: .reloc ., R_X86_64_SIZE64, odd; .quad 0".formatted(binding));
        patch(file, bytes -> {
            int symbol = (int) bytes.getLong(elfSection(bytes, SHT_SYMTAB) + 24) + 24;
            bytes.putShort(symbol + 6, (short) 0xfff1).putLong(symbol + 8, Long.MIN_VALUE + excess); // SHN_ABS
            bytes.putInt(
                    (int) bytes.getLong(elfSection(bytes, SHT_RELA) + 24) + 8,
                    1); // R_X86_64_64, for which a local is not named
        });
        assertThat(refusalOf(file)).contains("input.o", "'odd'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0x6ffffef5 | 0  | 0x7fffffff | its hash table runs past the end of the file
            0x6ffffef5 | 8  | 0x20000000 | its hash table runs past the end of the file
            0x6ffffffc | 12 | 0x7ffffff0 | its table of versions runs past the end of the file
            0x6ffffffc | 16 | -20        | its table of versions runs past the end of the file
            0x6ffffffc | 20 | -1         | a name is outside the table of names
            """)
    void aSharedLibrarysDamagedTableIsNamed(int tag, int field, int value, String message) {
        assemble(ELF, ".globl run; run: ret");
        shop.write("versions", "V1 { global: run; };");
        sh("ld -shared --hash-style=gnu --version-script=versions input.o -o some.so");
        Path file = patch(shop.path("some.so"), bytes -> {
            int row = (int) bytes.getLong(elfSection(bytes, SHT_DYNAMIC) + 24);
            while (bytes.getLong(row) != tag) {
                row += 16;
            }
            bytes.putInt((int) bytes.getLong(row + 8) + field, value);
        });
        assertThat(refusalOf(file)).contains("some.so", message);
    }

    @Test
    void typeInformationIsNotReadPastTheEndOfFarZeroFill() {
        Path file = assemble(ELF, """
        .section .lbss,"awl",@nobits; .zero 0xffffe; .globl _ZTI1a; _ZTI1a: .zero 1
        .section .gcc_except_table,"a"; .long _ZTI1a""");
        assertThat(refusalOf(file)).contains("input.o:(.gcc_except_table+0x0)", "cannot reach");
    }

    @ParameterizedTest
    @ValueSource(strings = {"replaceable", "lazy", "unindexed", "versioned"})
    void aNameThatIsNotUtf8KeepsItsBytes(String how) {
        Path callee =
                withLatin1Name(c("callee", "int cafe_(void) { return 7; } __asm__(\".symver cafe_, other@V1\");"));
        Path caller = withLatin1Name(c("caller", "int cafe_(void); int run(void) { return cafe_(); }"));
        try (Session session = Session.open()) {
            Library library = session.newLibrary("latin");
            library.add(caller);
            sh("ar rcS unindexed.a callee.o; ar rcs versioned.a callee.o");
            switch (how) {
                case "replaceable" -> library.addReplaceable(callee);
                case "lazy" -> library.add(callee, InputOption.LAZY);
                default -> library.add(shop.path(how + ".a"));
            }
            assertThat(Calls.callInt(library, "run")).isEqualTo(7);
        }
    }

    @Test
    void aNumberInAMembersNameCannotWrapAround() {
        String header = "%-16s%-32d%-10d`\n".formatted("#1/20", 0, 20);
        Path file = shop.write("wraps.a", "!<arch>\n" + header + "/9223372036854775809");
        assertThat(refusalOf(file)).contains("wraps.a", "9223372036854775809");
    }

    @Test
    void aDamagedNameOfADllFailsOnlyThoseWhoNeedItsMember() {
        Path member = assemble(COFF, """
        .section .idata$5,"dr"; .quad 0
        .section .idata$7,"dr"; .globl some_iname; some_iname: .asciz "some.dll"
        .text; .globl callee; callee: ret""");
        patch(member, bytes -> {
            int row = StandardCharsets.ISO_8859_1
                    .decode(bytes.duplicate())
                    .toString()
                    .indexOf(".idata$7");
            bytes.putInt(row + 20, 1 << 20); // PointerToRawData
        });
        sh("mv input.o member.o; llvm-ar-22 rcs damaged.a member.o");
        try (Session session = Session.open()) {
            Library library = session.newLibrary("damaged");
            library.add(assemble(COFF, ".globl apart; apart: ret"));
            library.add(assemble(COFF, ".globl caller; caller: jmp callee"));
            library.add(shop.path("damaged.a"));
            assertThat(library.find("apart")).isPresent();
            assertThatThrownBy(() -> library.find("caller"))
                    .isInstanceOf(LinkException.class)
                    .hasMessageContainingAll("member.o", "past the end of the file");
        }
    }

    private static Path withLatin1Name(Path object) {
        return patch(
                object,
                bytes -> bytes.put(
                        StandardCharsets.ISO_8859_1
                                        .decode(bytes.duplicate())
                                        .toString()
                                        .indexOf("cafe_")
                                + 3,
                        (byte) 0xe9));
    }
}

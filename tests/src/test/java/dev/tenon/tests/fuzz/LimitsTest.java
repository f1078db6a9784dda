package dev.tenon.tests.fuzz;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Outcome;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The limits of docs/limits.md. Those of response files and of bitcode are tested in their modules. */
class LimitsTest extends BadInputFixture {
    private static final String OVERLAP = "its names or sections overlap";
    private static final int SHT_PROGBITS = 1;
    private static final int SHT_SYMTAB = 2;
    private static final int SHT_NOBITS = 8;

    /** A long name, and then many short ones. */
    private static final String NAMES = ".data; .globl " + "n".repeat(100_000) + "; " + "n".repeat(100_000) + ":\n"
            + repeat(500, ".globl s%1$d; s%1$d: .byte 0\n");

    private static String repeat(int count, String format) {
        return IntStream.range(0, count).mapToObj(format::formatted).collect(joining());
    }

    /** Gives a file a hole at its end. */
    private static Path lengthen(Path file, long size) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            open.setLength(size);
        }
        return file;
    }

    @Test
    void objectIsUnder2GiB() throws IOException {
        assertThat(refusalOf(lengthen(assemble(ELF, "nop"), 1L << 31))).contains("input.o", "2 GiB");
    }

    @ParameterizedTest
    @CsvSource({"large.ld, INPUT()", "large.def, EXPORTS"})
    void textIsAtMost64MiB(String name, String text) throws IOException {
        assertThat(refusalOf(lengthen(shop.write(name, text), (64 << 20) + 1)))
                .contains(name, "too many bytes for a text: the limit is 67108864");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    link /dev/zero                    | /dev/zero: has too many bytes for an input of unknown length
                    run -lm /dev/stdin </dev/zero     | /dev/stdin: has too many bytes for an input of unknown length
                    compile /dev/zero -o out.o        | /dev/zero: has too many bytes for an input of unknown length
                    link --plugin /dev/zero sparse    | /dev/zero: has too many bytes for an input of unknown length
                    inspect sparse                    | sparse: has 104857600 bytes, which is more than half of the Java heap
                    link @/dev/zero                   | @/dev/zero: response files have too many bytes
                    link @words                       | @words has too many words
                    link @commas                      | the line has too many words
                    link @colons                      | the run path has too many bytes
                    link names.ld                     | names.ld: linker scripts have too many names
                    link names.def                    | names.def: has too many words for a module definition
                    """)
    void whatDoesNotFitTheHeapIsRefusedByALimit(String line, String refusal) throws IOException {
        lengthen(shop.write("sparse", ""), 100 << 20);
        shop.write("words", "a ".repeat(3_000_000));
        shop.write("commas", "-Wl" + ",a".repeat(3_000_000));
        shop.write("colons", "-rpath " + "a:".repeat(3_000_000));
        shop.write("names.ld", "INPUT(" + "a ".repeat(3_000_000) + ")");
        shop.write("names.def", "EXPORTS " + "a ".repeat(3_000_000));
        // So the refusal comes before the heap is full, and not from catching the error.
        Outcome outcome = shop.shell(
                "JAVA_TOOL_OPTIONS='-Xmx96m -XX:+ExitOnOutOfMemoryError' '%s' %s".formatted(Toolbox.TENON, line));
        assertThat(outcome.err()).contains(refusal + ": the limit is ");
        assertThat(outcome.status()).isEqualTo(125);
    }

    @Test
    void urlIsReadBeyondTheLimitForStreamsOnlyIfItTellsItsLength() throws IOException {
        Path large = lengthen(assemble(ELF, "nop"), 20 << 20);
        assertThat(shop.java(
                                List.of("-Xmx64m"),
                                UrlReader.class,
                                "file:/dev/zero",
                                large.toUri().toString())
                        .output())
                .matches(
                        "file:/dev/zero: has too many bytes for an input of unknown length: the limit is \\d+\nadded\n");
    }

    static final class UrlReader {
        private UrlReader() {}

        public static void main(String[] urls) throws IOException {
            try (Session session = Session.open()) {
                for (String url : urls) {
                    try {
                        session.newLibrary(url).add(URI.create(url).toURL());
                        System.out.println("added");
                    } catch (LinkException e) {
                        System.out.println(e.getMessage());
                    }
                }
            }
        }
    }

    @Test
    void scriptsNest16Deep() {
        for (int i = 0; i < 16; i++) {
            shop.write("s" + i, "INPUT(s" + (i + 1) + ")");
        }
        shop.write("s16", "INPUT(" + assemble(ELF, "nop") + ")");
        assertThat(check(shop.path("s1"))).hasSize(1);
        assertThat(refusalOf(shop.path("s0"))).contains("s16", "nest too deeply: the limit is 16");
    }

    @Test
    void scriptsThatMultiplyEachOtherStopAt100MentionsOfAFile() {
        for (int i = 0; i < 10; i++) {
            shop.write("s" + i, "INPUT(" + ("s" + (i + 1) + " ").repeat(50) + ")");
        }
        shop.write("s10", "INPUT()");
        assertThat(refusalOf(shop.path("s0"))).hasLineCount(1).contains("s10 too often: the limit is 100");
    }

    @Test
    void scriptsHave100000Names() {
        assertThat(refusalOf(shop.write("many.ld", "EXTERN(" + "a ".repeat(100_001) + ")")))
                .contains("many.ld", "too many names: the limit is 100000");
    }

    @Test
    void scriptsAdd256Folders() {
        assertThat(check(shop.write("most.ld", repeat(256, "SEARCH_DIR(d%d)")))).isEmpty();
        assertThat(refusalOf(shop.write("more.ld", repeat(300, "SEARCH_DIR(d%d)"))))
                .hasLineCount(1)
                .contains("more.ld", "too many folders: the limit is 256");
    }

    @Test
    void scriptStopsAfter100Problems() {
        String errors = refusalOf(shop.write("gone.ld", "INPUT(" + repeat(1000, "gone%d.o ") + ")"));
        assertThat(errors).contains("gone99.o").doesNotContain("gone100.o");
    }

    @Test
    void scriptsAndThinArchivesDoNotWaitForAPipe() {
        assemble(ELF, "nop");
        sh("ar rcT thin.a input.o; rm input.o; mkfifo input.o");
        assertThat(refusalOf(shop.path("thin.a"))).contains("thin.a(input.o)", "a device or a pipe");
        assertThat(refusalOf(shop.write("pipe.ld", "INPUT(input.o)"))).contains("pipe.ld", "cannot find input.o");
    }

    @Test
    void archivesDoNotNestButAThinOneMayListAnothersMembers() {
        assemble(ELF, "nop");
        sh("cp input.o b.o; ar rc one.a input.o b.o; ar rc two.a b.o; ar rcT thin.a one.a two.a; ar rc outer.a one.a");
        assertThat(check(shop.path("thin.a"))).hasSize(3);
        assertThat(refusalOf(shop.path("outer.a"))).contains("outer.a(one.a)", "is not a relocatable object");
        sh("ar rcT self.a b.o; cp self.a b.o");
        assertThat(refusalOf(shop.path("self.a"))).contains("self.a(b.o)", "is not a relocatable object");
        sh("cp thin.a one.a");
        assertThat(refusalOf(shop.path("thin.a"))).contains("thin.a(one.a)", "is not the archive that it was");
    }

    @Test
    void universalFilesDoNotNest() throws IOException {
        ByteBuffer twice = ByteBuffer.allocate(56);
        for (int size : new int[] {28, 0}) {
            twice.putInt(0xcafebabe)
                    .putInt(1)
                    .putLong(0x0100000700000003L)
                    .putInt(28)
                    .putInt(size)
                    .putInt(0);
        }
        assertThat(refusalOf(Files.write(shop.path("fat.o"), twice.array()))).contains("holds another universal file");
    }

    @Test
    void dependentLibrariesNest100Deep() throws IOException {
        String object = Files.readString(assemble(ELF, asksFor("next000")), StandardCharsets.ISO_8859_1);
        for (int i = 0; i <= 100; i++) {
            String next = object.replace("next000", "link%03d".formatted(i + 1));
            Files.writeString(shop.path("link%03d".formatted(i)), next, StandardCharsets.ISO_8859_1);
        }
        Files.copy(assemble(ELF, "nop"), shop.path("link101"));
        assertThat(check(shop.path("link001"))).hasSize(101);
        assertThat(refusalOf(shop.path("link000"))).contains("link100", "nest too deeply: the limit is 100");
    }

    @Test
    void inputAsksFor10000Libraries() {
        shop.write("empty.a", "!<arch>\n");
        assertThat(check(assemble(ELF, asksFor("empty.a").repeat(10_000)))).hasSize(1);
        assertThat(refusalOf(assemble(ELF, asksFor("empty.a").repeat(10_001))))
                .contains("input.o", "too many libraries: the limit is 10000");
    }

    private static String asksFor(String library) {
        return ".section .deplibs,\"MS\",@llvm_dependent_libraries,1; .asciz \"" + library + "\"\n";
    }

    @Test
    void elfSymbolsShareNoMoreThanTheBudget() {
        Path file = patch(assemble(ELF, NAMES), bytes -> {
            int header = elfSection(bytes, SHT_SYMTAB);
            shareFirstName(bytes, (int) bytes.getLong(header + 24) + 24, 24);
        });
        assertThat(refusalOf(file)).contains("input.o", OVERLAP);
    }

    @Test
    void machOSymbolsShareNoMoreThanTheBudget() {
        Path file = patch(assemble(MACH_O, NAMES), bytes -> {
            int command = 32;
            while (bytes.getInt(command) != 2) { // LC_SYMTAB
                command += bytes.getInt(command + 4);
            }
            shareFirstName(bytes, bytes.getInt(command + 8), 16);
        });
        assertThat(refusalOf(file)).contains("input.o", OVERLAP);
    }

    @Test
    void coffSymbolsShareNoMoreThanTheBudget() {
        Path file = patch(assemble(COFF, NAMES), bytes -> {
            int first = bytes.getInt(8) + (bytes.getInt(12) - 501) * 18;
            for (int i = 1; i <= 500; i++) {
                bytes.putLong(first + i * 18, bytes.getLong(first));
            }
        });
        assertThat(refusalOf(file)).contains("input.o", OVERLAP);
    }

    @Test
    void archiveIndexSharesNoMoreThanTheBudget() {
        assemble(ELF, NAMES);
        sh("llvm-ar-22 --format=bsd rcs bsd.a input.o");
        // The rows follow the magic, a header, a name of 12 bytes and their size.
        Path file = patch(shop.path("bsd.a"), bytes -> shareFirstName(bytes, 8 + 60 + 12 + 4, 8));
        assertThat(refusalOf(file)).contains("bsd.a", OVERLAP);
    }

    private static void shareFirstName(ByteBuffer bytes, int firstRow, int rowSize) {
        for (int i = 1; i <= 500; i++) {
            bytes.putInt(firstRow + i * rowSize, bytes.getInt(firstRow));
        }
    }

    @Test
    void elfSectionsShareNoMoreThanTheBudget() {
        Path file = patch(assemble(ELF, ".zero 100000\n" + repeat(500, ".section .s%d,\"a\"\n")), bytes -> {
            int first = elfSection(bytes, SHT_PROGBITS);
            for (int i = 1; i <= 500; i++) {
                bytes.put(first + i * 64, bytes, first, 64);
            }
        });
        assertThat(refusalOf(file)).contains("input.o", OVERLAP);
    }

    @Test
    void machOSectionsShareNoMoreThanTheBudget() {
        Path file = patch(assemble(MACH_O, ".zero 100000\n" + repeat(250, ".section __DATA,__s%d\n")), bytes -> {
            int first = 32 + 72;
            for (int i = 1; i <= 250; i++) {
                bytes.put(first + i * 80, bytes, first, 80);
            }
        });
        assertThat(refusalOf(file)).contains("input.o", OVERLAP);
    }

    @Test
    void coffThreadLocalsHave256MiB() {
        Path file = assemble(COFF, ".section .tls$,\"bw\"; .zero 0x10000000");
        assertThat(refusalOf(file)).contains("input.o", "more than 256 MiB of thread-locals");
    }

    @Test
    void coffSectionsShareNoMoreThanTheBudget() {
        Path file = patch(assemble(COFF, ".zero 100000\n" + repeat(500, ".section .s%d\n")), bytes -> {
            for (int i = 1; i <= 500; i++) {
                bytes.put(20 + i * 40, bytes, 20, 40);
            }
        });
        assertThat(refusalOf(file)).contains("input.o", OVERLAP);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            .bss       | 32 | 0x400000000001 | (.bss+0x0): its size is over the limit of 64 TiB
            .bss       | 48 | 0x80000000     | (.bss+0x0): its alignment is no power of two, or over the limit of 1 GiB
            .tbss      | 32 | 0x40000001     | too many bytes of thread-locals: the limit is 1073741824
            .tbss      | 48 | 0x400000       | aligns a thread-local to too many bytes: the limit is 2097152
            enumerated | 32 | 0x80000000     | (enumerated+0x0): code and data that must reach each other need more than 2 GiB
            """)
    void elfSectionIsLimitedInSizeAndAlignment(String section, int field, long value, String message) {
        String flags = section.equals(".tbss") ? "awT" : "aw";
        Path file = assemble(ELF, ".section %s,\"%s\",@nobits; .zero 1".formatted(section, flags));
        patch(file, bytes -> bytes.putLong(elfSection(bytes, SHT_NOBITS) + field, value));
        assertThat(refusalOf(file)).contains("input.o", message);
    }

    @Test
    void zeroFillBeyondTheAddressSpaceNamesItsObject() {
        assertThat(refusalOf(assemble(ELF, repeat(8, ".comm huge%d,0x400000000000,8\n"))))
                .startsWith(shop.path("input.o") + ": ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"alignment", "size"})
    void machOSectionIsLimitedInSizeAndAlignment(String field) {
        Path file = patch(assemble(MACH_O, "nop"), bytes -> {
            int header = 32 + 72;
            bytes.putInt(header + (field.equals("size") ? 44 : 52), field.equals("size") ? 1 << 15 : 31);
        });
        assertThat(refusalOf(file)).contains("input.o:(__TEXT,__text+0x0): its " + field, "over the limit of");
    }

    @Test
    void machOObjectHas512GiBOfSections() {
        assertThat(refusalOf(assemble(MACH_O, ".zerofill __DATA,__bss,_huge,0x8000000001")))
                .contains("input.o", "over 512 GiB of sections");
    }

    @Test
    void alternateNamesChain64Deep() {
        assertThat(check(chainOfAlternates(60))).hasSize(1);
        assertThat(refusalOf(chainOfAlternates(70))).contains("undefined", "a0");
    }

    private Path chainOfAlternates(int length) {
        String directives = IntStream.range(0, length)
                .mapToObj(i -> " /alternatename:a%d=a%d".formatted(i, i + 1))
                .collect(joining());
        return assemble(
                COFF, ".globl a%1$d; a%1$d: call a0; .section .drectve; .ascii \"%2$s\"".formatted(length, directives));
    }
}

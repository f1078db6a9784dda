package dev.tenon.tests.elf;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs that cannot be linked: each is named in a LinkException, and the library stays usable. */
class BadInputTest extends Toolbox {
    private static final String RUN = "int run(int n) { static int table[4] = {1}; return table[n]++ + n * n; }";

    private final Session session = Session.open();
    private final Library library = session.newLibrary("test");

    @AfterEach
    void closeSession() {
        session.close();
    }

    @Test
    void missingFile() {
        assertRefused("absent.o", Problem.Kind.UNREADABLE_INPUT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"run.o", "librun.a", "librun.so"})
    void truncatedFile(String file) {
        shop.archive("librun.a", c("run", RUN, "-fPIC"));
        shared("run");
        sh("truncate -s 700 " + file);
        assertRefused(file, Problem.Kind.MALFORMED_INPUT, "truncated");
    }

    @Test
    void corruptMemberIsNamed() {
        shop.archive("librun.a", c("run", RUN));
        sh("at=$(grep -abo ELF librun.a | head -1 | cut -d: -f1);"
                + " printf '\\377\\377\\377' | dd of=librun.a bs=1 seek=$((at + 41)) conv=notrunc");
        assertRefused("librun.a", Problem.Kind.MALFORMED_INPUT, "librun.a(run.o)");
    }

    @Test
    void fileThatIsNoObject() {
        sh("echo text | gzip > run.o");
        assertRefused("run.o", Problem.Kind.MALFORMED_INPUT, "not an object");
    }

    @ParameterizedTest
    @ValueSource(strings = {"riscv64-linux-gnu", "i386-linux-gnu", "x86_64-linux-gnux32", "powerpc64-linux-gnu"})
    void objectForAnotherMachine(String target) {
        shop.compile("clang-22", "run.c", RUN, "--target=" + target);
        assertRefused("run.o", Problem.Kind.UNSUPPORTED, "another machine");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-pie", "-no-pie", "-static-pie"})
    void finishedExecutable(String kind) {
        c("main", RUN + "int main(void) {}");
        sh("gcc main.o -o program " + kind);
        assertRefused("program", Problem.Kind.UNSUPPORTED, "finished executable");
    }

    @ParameterizedTest
    @CsvSource({"gcc, address", "gcc, thread", "clang-22, address", "clang-22, memory"})
    void sanitizerObject(String compiler, String sanitizer) {
        shop.compile(compiler, "run.c", RUN, "-fsanitize=" + sanitizer);
        assertRefused("run.o", Problem.Kind.UNSUPPORTED, "Sanitizer", "-fsanitize");
    }

    @Test
    void objectWithOnlyGccsIntermediateCode() {
        c("run", RUN, "-flto");
        assertRefused("run.o", Problem.Kind.UNSUPPORTED, "-ffat-lto-objects");
    }

    @Test
    void objectThatNeedsAnExecutableStack() {
        c("run", "int apply(int (*)(void)); int run(int n) { int inner(void) { return n; } return apply(inner); }");
        assertRefused("run.o", Problem.Kind.UNSUPPORTED, "executable stack");
    }

    @Test
    void sectionThatIsWritableAndExecutable() {
        assembly("run", ".section .patchable,\"awx\"\n.globl run\nrun: ret");
        assertRefused("run.o", Problem.Kind.UNSUPPORTED, ".patchable", "writable and executable");
    }

    @Test
    void unsupportedRelocation() {
        assembly("run", ".data\n.globl run\nrun: .quad 0, 0\n.reloc run + 8, R_X86_64_COPY, environ");
        assertRefused("run.o", Problem.Kind.UNSUPPORTED, "(.data+0x8)", "R_X86_64_COPY", "environ");
    }

    @Test
    void everyRelocationThatIsOutOfRange() {
        assembly("run", ".data\n.globl run\nrun: .word puts\n.byte run");
        assertRefused(
                "run.o",
                Problem.Kind.OUT_OF_RANGE,
                "(.data+0x0)",
                "R_X86_64_16",
                "'puts'",
                "(.data+0x2)",
                "R_X86_64_8");
    }

    @Test
    void undefinedNameIsDataAndCanBeSuppliedAfterwards() {
        library.add(shop.archive("librun.a", c("run", "int missing(void); int run(void) { return missing(); }")));
        LinkException failure = catchThrowableOfType(LinkException.class, () -> library.find("run"));
        assertThat(failure.problems()).singleElement().satisfies(problem -> {
            assertThat(problem.kind()).isEqualTo(Problem.Kind.UNDEFINED_SYMBOL);
            assertThat(problem.symbol()).isEqualTo("missing");
            assertThat(problem.place())
                    .isEqualTo(new Problem.Place(shop.path("librun.a").toString(), "run.o", ".text", 1));
        });

        library.add(c("missing", "int missing(void) { return 3; }"));
        assertThat(callInt(library, "run")).isEqualTo(3);
    }

    @Test
    void duplicateName() {
        library.add(c("first", RUN));
        c("second", RUN);
        assertRefused("second.o", Problem.Kind.DUPLICATE_SYMBOL, "'run'", "first.o:(.text");
    }

    private void assertRefused(String file, Problem.Kind kind, String... words) {
        LinkException failure = catchThrowableOfType(LinkException.class, () -> {
            try (var _ = library.add(shop.path(file))) {
                library.find("run");
            }
        });
        assertThat(failure).hasMessageContaining(file);
        assertThat(words).allSatisfy(word -> assertThat(failure).hasMessageContaining(word));
        assertThat(failure.problems()).extracting(Problem::kind).containsOnly(kind);

        library.add(shop.c("good", "int good(void) { return 5; }"));
        assertThat(callInt(library, "good")).isEqualTo(5);
    }
}

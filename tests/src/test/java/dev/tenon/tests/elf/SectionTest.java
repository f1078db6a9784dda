package dev.tenon.tests.elf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.Toolbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unusual sections, encodings and code models. */
class SectionTest extends Toolbox {
    @Test
    void referencesIntoMergeableSectionsKeepTheirOffsets() {
        assembly("strings", """
                .section .rodata.str1.1,"aMS",@progbits,1
                .Lwalnut: .string "walnut"
                .Lnut: .string "nut"
                .section .rodata.cst8,"aM",@progbits,8
                .double 1.5
                .Lhalf: .double 0.5
                .data
                .globl pointers
                pointers: .quad .Lwalnut + 1, .Lnut, .Lhalf""");
        c("main", """
                extern void *pointers[];
                int main(void) { printf("%s %s %s %g %ls", pointers[0], pointers[1], "nut", *(double *)pointers[2], L"wide"); }""");
        assertPrints("main.o strings.o", "alnut nut nut 0.5 wide");
    }

    @Test
    void objectMayHaveMoreSectionsThanItsHeaderCanCount() {
        assembly("many", """
                .macro piece
                .section .data.piece\\@,"aw"
                .globl piece\\@
                piece\\@: .long \\@
                .endm
                .rept 66000
                piece
                .endr""");
        c("main", """
                extern int piece7, piece65517, piece65518, piece65999;
                int main(void) { printf("%d %d %d %d", piece7, piece65517, piece65518, piece65999); }""");
        assertThat(shop.tenon("run main.o many.o").output()).isEqualTo("7 65517 65518 65999");
    }

    @Test
    void compactRelocationsAreApplied() {
        clang("main", """
                const char *words[] = {"oak", "elm", "ash"};
                __thread int index_ = 2;
                __attribute__((constructor)) static void early(void) { printf("%s ", words[1]); }
                int main(void) { printf("%s", words[index_]); }""", "-Wa,--crel,--allow-experimental-crel");
        assertThat(sh("llvm-readelf-22 -S main.o")).contains("CREL");
        assertThat(shop.tenon("run main.o").output()).isEqualTo("elm ash");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gcc -mcmodel=medium -fPIE",
                "gcc -mcmodel=medium -fno-pic -fcommon",
                "gcc -mcmodel=large -fPIC",
                "gcc -mcmodel=large -fno-pic",
                "clang-22 -mcmodel=medium -fPIC",
                "clang-22 -mcmodel=large -fPIC"
            })
    void fiveGigabytesOfZerosLieBesideSmallData(String compiler) {
        shop.write("main.c", """
                #include <stdio.h>
                char first[3L << 30], second[2L << 30];
                const int table[30000] = {[29999] = 4};
                int small = 3;
                int main(int argc, char **argv) {
                    first[sizeof first - argc] = 1, second[sizeof second - argc] = 2;
                    fprintf(stdout, "%d %d %d %d %d", second[0], first[sizeof first - 1], second[sizeof second - 1],
                            small, table[30000 - argc]);
                }""");
        sh(compiler + " -O1 -c main.c");
        assertPrints("-no-pie main.o", "0 1 2 3 4");
    }

    @Test
    void hugeZeroFillTakesNoMemoryUntilItIsTouched() {
        c("main", """
                #include <sys/resource.h>
                char field[1500L << 20];
                int main(void) {
                    struct rusage usage;
                    field[sizeof field - 1] = 1;
                    getrusage(RUSAGE_SELF, &usage);
                    printf("%d %d", field[12345], usage.ru_maxrss < 1000 << 10);
                }""");
        assertPrints("main.o", "0 1");
    }

    @Test
    void alignmentMayExceedAPage() {
        c("main", """
                _Alignas(1 << 21) int data = 1, zeros;
                _Alignas(1 << 16) const int constant = 2;
                __attribute__((aligned(8192), noipa)) long rest(const void *p, long n) { return (uintptr_t)p % n; }
                int main(void) {
                    printf("%ld", rest(&data, 1 << 21) + rest(&zeros, 1 << 21) + rest(&constant, 1 << 16) + rest(rest, 8192));
                }""");
        assertPrints("main.o", "0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"&constant", "&relocated", "main"})
    void writingToConstantsOrCodeFaults(String target) {
        c("main", """
                const int constant = 1, *const relocated = &constant;
                static void faulted(int signal) { exit(puts("fault") < 0); }
                int main(void) { char *volatile p = (char *)TARGET; signal(SIGSEGV, faulted); *p = 0; }""", "-DTARGET=" + target);
        assertPrints("main.o", "fault\n");
    }

    @Test
    void partialLinkWithCompressedDebugInformationRuns() {
        c("main", "int other(void); int main(void) { printf(\"%d\", other()); }", "-g3", "-gz");
        c(
                "other",
                "static int n = 6; int other(void) { return n++; }",
                "-g3",
                "-fcf-protection",
                "-fpatchable-function-entry=4");
        sh("ld -r --compress-debug-sections=zlib main.o other.o -o both.o");
        assertPrints("both.o", "6");
    }

    @Test
    void excludedSectionNeedsNoDefinitions() {
        assembly("excluded", ".section .discard,\"e\"\n.quad missing");
        c("main", "int main(void) { printf(\"ran\"); }");
        assertPrints("main.o excluded.o", "ran");
    }

    @Test
    void objectFromRawBytesHoldsThem() {
        sh("printf 'plain text' > note.txt; ld -r -b binary -z noexecstack note.txt -o note.o");
        c("main", """
                extern char _binary_note_txt_start[], _binary_note_txt_end[];
                int main(void) { fwrite(_binary_note_txt_start, 1, _binary_note_txt_end - _binary_note_txt_start, stdout); }""");
        assertPrints("main.o note.o", "plain text");
    }

    /** binutils 2.40 writes it as any other constants, and it refers to the copies of groups that are dropped. */
    @Test
    void stackTraceSectionIsLeftOut() {
        cxx(
                "main",
                "inline int f() { return 7; } int g(); int main() { printf(\"%d\", f() + g()); }",
                "-O0",
                "-Wa,--gsframe");
        cxx("other", "inline int f() { return 7; } int g() { return f(); }", "-O0", "-Wa,--gsframe");
        assertPrints("main.o other.o", "14");
    }
}

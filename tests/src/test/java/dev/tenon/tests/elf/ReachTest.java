package dev.tenon.tests.elf;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** 32-bit references to libraries that lie far apart, and code that needs low addresses. */
class ReachTest extends Toolbox {
    @ParameterizedTest
    @ValueSource(strings = {"-fPIE", "-fno-pic"})
    void crowdedJvmReachesTheDataOfLibcAndLibstdcxx(String flag) {
        cxx("both", """
                #include <iostream>
                #include <stdexcept>
                extern "C" int run() {
                    optind += 2;
                    fprintf(stdout, "%d %d ", optind, environ != nullptr);
                    try { throw std::range_error("far"); } catch (const std::exception &e) { std::cout << e.what() << std::endl; }
                    return 0;
                }""", flag);
        assertThat(shop.java(List.of("-Xmx40g", "-Xss16m"), CrowdedJvm.class, "both.o")
                        .output())
                .isEqualTo("3 1 far\n");
    }

    @Override
    protected boolean isAboutRunningProcess() {
        return true;
    }

    @Test
    void crowdedJvmRunsCodeWithAbsoluteAddresses() {
        c("low", """
                static int numbers[] = {30, 4, 100};
                static const char *words[] = {"pine", "ash"};
                int pick = 1;
                int run(void) {
                    int (*volatile compare)(const char *, const char *) = strcmp;
                    printf("%d %s %d\\n", numbers[pick], words[pick], compare("a", "a"));
                    return fflush(stdout);
                }""", "-fno-pic");
        assertThat(shop.java(List.of("-Xmx40g", "-Xss16m"), CrowdedJvm.class, "low.o")
                        .output())
                .isEqualTo("4 ash 0\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIE", "-fno-pic"})
    void everyKindOfAccessSharesALibrarysVariables(String flag) {
        c("state", """
                int count = 1, table[4] = {1, 2, 3, 4};
                double ratio = 1.5;
                void show(void) { printf("%d %d %g", count, table[1], ratio); }""", "-fPIC");
        shared("state");
        c("main", """
                extern int count, table[4];
                extern double ratio;
                void show(void);
                int main(int argc, char **argv) {
                    __atomic_fetch_add(&count, 4, __ATOMIC_SEQ_CST);
                    table[argc] *= count;
                    ratio *= optind + 1;
                    show();
                }""", flag);
        assertPrints("-no-pie main.o ./libstate.so", "5 10 3");
    }

    @Test
    void libraryFunctionHasOneAddressInCodeAndDataWithoutPic() {
        c("pic", "void *from_pic(void) { return puts; }", "-fPIC");
        c("main", """
                void *from_pic(void), *volatile stored = puts;
                int main(void) { printf("%d %d", stored == puts, from_pic() == puts); }""", "-fno-pic");
        assertPrints("-no-pie main.o pic.o", "1 1");
    }

    @Test
    void absoluteAddressOfLibraryDataInDataIsRefusedNamingTheFlag() {
        assembly("table", ".data\n.globl table\ntable: .long stdout");
        c("main", "extern int table; int main(void) { return table; }");
        assertThat(errorsOf(IN_EXECUTOR + "-no-pie main.o table.o"))
                .contains("table.o:(.data+0x0)", "R_X86_64_32", "'stdout'", "-fPIC");
    }

    @Test
    void instructionThatIsNotKnownForCertainIsRefusedNamingTheFlag() {
        assembly("main", ".globl main\nmain: mov $stdout, %eax\nret\n.byte 0x06, 0x07");
        assertThat(errorsOf(IN_EXECUTOR + "-no-pie main.o"))
                .contains("main.o:(.text+0x1)", "'stdout'", "for certain", "-fPIC");
    }

    @Test
    void assemblyWithNoSizesReachesALibrarysVariables() {
        assembly("main", """
                .globl main
                main: push %rax
                    mov $'a', %edi
                    mov stdout(%rip), %rsi
                    call fputc
                again: mov $'b', %edi
                    mov stdout, %rsi
                    call fputc
                    pop %rcx
                    xor %eax, %eax
                    ret""");
        assertPrints("-no-pie main.o", "ab");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIC", "-fno-pic"})
    void libraryFunctionThatNeedsAStubHasOneAddress(String flag) {
        c("twice", "int twice(int x) { return 2 * x; }", "-fPIC");
        shared("twice");
        assembly("table", """
                .section .rodata
                .globl table
                table: .long puts, twice, signal
                .text
                .globl in_code
                in_code: mov $twice, %eax
                    ret
                    .byte 0x06, 0x07""");
        c("main", """
                extern unsigned table[];
                int twice(int);
                void *in_code(void), *volatile stored = puts;
                __thread void *volatile own = twice;
                static void *at(int i) { return (void *)(uintptr_t)table[i]; }
                int main(void) {
                    printf("%d%d%d%d ", at(0) == puts, at(0) == stored, at(1) == own, in_code() == twice);
                    printf("%d %d", at(2) == signal, ((int (*)(int))at(1))(21));
                }""", flag);
        assertPrints("-no-pie main.o table.o ./libtwice.so", "1111 1 42");
    }

    @Test
    void noPieIsUndoneByALaterPie() {
        c("main", "int main(void) { printf(\"%d\", (uintptr_t)main < 1u << 31); }");
        assertPrints("-no-pie main.o", "1");
        assertPrints("-no-pie -pie main.o", "0");
    }

    @Test
    void embedderAsksForLowAddresses() {
        try (Session session = Session.open()) {
            Library library = session.newLibrary("low", LibraryOption.LOW_ADDRESSES);
            library.add(c("low", "int value = 7; int run(void) { return fileno(stderr) + value; }"));
            assertThat(callInt(library, "run")).isEqualTo(9);
            assertThat(library.findOrThrow("run").address()).isLessThan(1L << 31);
            assertThat(library.findOrThrow("value").address()).isLessThan(1L << 31);
        }
    }

    @Test
    void libraryStartsOnceThoughTheProgramHasToMove() {
        c("loud", "__attribute__((constructor)) static void start(void) { puts(\"start\"); } int zero;", "-fPIC");
        shared("loud");
        c("main", "extern int zero; int table[4]; int main(int c, char **v) { return table[c] + zero; }", "-fno-pic");
        assertSame(shop.tenon("run main.o ./libloud.so"), runNatively("-no-pie main.o ./libloud.so"));
    }

    /** Calls an object's run once the stacks of 200 threads lie between libc and what is loaded next. */
    static final class CrowdedJvm {
        private CrowdedJvm() {}

        public static void main(String[] arguments) {
            for (int i = 0; i < 200; i++) {
                Thread.ofPlatform().daemon().start(() -> {
                    while (true) {
                        LockSupport.park();
                    }
                });
            }
            try (Session session = Session.open()) {
                Library library = session.newLibrary("far");
                library.add(Path.of(arguments[0]));
                assertThat(callInt(library, "run")).isZero();
            }
        }
    }
}

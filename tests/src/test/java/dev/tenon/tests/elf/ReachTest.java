package dev.tenon.tests.elf;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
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
        assertThat(errorsOf("run -no-pie main.o table.o"))
                .contains("table.o:(.data+0x0)", "R_X86_64_32", "'stdout'", "-fPIC");
    }

    @Test
    void instructionThatIsNotKnownForCertainIsRefusedNamingTheFlag() {
        assembly("main", ".globl main\nmain: mov $stdout, %eax\nret");
        assertThat(errorsOf("run -no-pie main.o")).contains("main.o:(.text+0x1)", "'stdout'", "for certain", "-fPIC");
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

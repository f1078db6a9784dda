package dev.tenon.tests.elf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A program's own definitions of what the C and C++ libraries use themselves. */
class InterpositionTest extends Toolbox {
    private static final String OWN_NEW = """
            #include <stdexcept>
            static int live;
            void *operator new(size_t size) { live++; return (char *)malloc(size + 16) + 16; }
            void operator delete(void *p) noexcept { live--; free((char *)p - 16); }
            void operator delete(void *p, size_t) noexcept { operator delete(p); }
            extern "C" int run() {
                { std::runtime_error allocated_by_the_library("a message"); printf("%d ", live); }
                return printf("%d", live) < 0;
            }
            int main() { return run(); }""";

    @ParameterizedTest
    @ValueSource(strings = {"-lstdc++", "-l:libstdc++.a"})
    void ownOperatorNewServesTheCxxLibraryToo(String library) {
        cxx("main", OWN_NEW, "-fno-builtin");
        assertThat(shop.tenon("run main.o " + library).output())
                .isEqualTo(runNatively("main.o " + library).output())
                .isEqualTo("1 0");
    }

    @Override
    protected boolean isAboutRunningProcess() {
        return true;
    }

    @Test
    void ownOperatorNewIsRefusedWhereTheCxxLibraryIsShared() {
        try (Session session = Session.open()) {
            Library library = session.newLibrary("embedded");
            library.add(cxx("main", OWN_NEW));
            assertThatThrownBy(() -> library.find("run"))
                    .isInstanceOf(LinkException.class)
                    .hasMessageContainingAll("main.o", "operator new", "libstdc++.a");
        }
    }

    @Test
    void ownMallocIsRefusedInARunningProcess() {
        c("main", """
                static char heap[1 << 20], *next = heap;
                void *malloc(size_t size) { return (next += (size + 15) & -16) - ((size + 15) & -16); }
                void free(void *p) {}
                int main(void) { free(strdup("by libc")); }""", "-fno-builtin");
        assertThat(errorsOf(IN_EXECUTOR + "main.o")).contains("main.o", "'malloc'", "--wrap=malloc");
    }

    @Test
    void mallocOfASharedLibraryIsRefusedInARunningProcess() {
        c("allocator", """
                static char heap[1 << 20], *next = heap;
                void *malloc(size_t size) { return (next += (size + 15) & -16) - ((size + 15) & -16); }
                void free(void *p) {}""", "-fPIC", "-fno-builtin");
        shared("allocator");
        c("main", "int main(void) { free(strdup(\"by libc\")); }", "-fno-builtin");
        assertThat(errorsOf(IN_EXECUTOR + "main.o ./liballocator.so")).contains("liballocator.so", "'malloc'");
    }

    @Test
    void ownVariableOfTheCLibraryIsTheOneThatItUses() {
        c("main", """
                int optind = 2;
                char *optarg;
                int main(void) {
                    int option = getopt(4, (char *[]){"program", "-x", "-a", "oak", NULL}, "a:");
                    printf("%c %s %d", option, optarg, optind);
                }""");
        assertPrints("main.o", "a oak 4");
    }
}

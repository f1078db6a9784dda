package dev.tenon.tests.coff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.tests.support.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the corpus cannot show of the adapters: where they stop a program, and what is not on its standard output. */
class AdapterTest extends CoffFixture {
    private static final int ABORTED = 134;

    @Test
    void aLibraryFailureThatWouldBeCaughtAbortsWithItsMessage() {
        shop.write("main.cpp", """
                #include <array>
                int main(int argc, char **) { try { return std::array<int, 1>{}.at(argc + 6); } catch (...) { return 0; } }
                """);
        sh("x86_64-w64-mingw32-g++-win32 -c main.cpp");
        assertAborts("cannot throw std::out_of_range, and no catch is tried: array::at: __n (which is 7)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cpp | namespace std { void _Xlength_error(const char *); } int main() { std::_Xlength_error("too long"); } | std::length_error, and no catch is tried: too long
            c   | int iswalpha(); int main() { return iswalpha(0x3b1); }                                              | beyond ASCII
            c   | int wcstol(); int main() { return wcstol(L"1\\x661", 0ll, 10); }                                     | digits that only Windows can read
            """)
    void whatCannotBeDoneAsOnWindowsAbortsWithTheReason(String language, String source, String reason) {
        coff("main." + language, source, "-w");
        assertAborts(reason);
    }

    @ParameterizedTest
    @CsvSource({"w, cannot be used", "wb, cannot become text"})
    void theModeOfAReopenedStreamCannotChange(String mode, String reason) {
        coff("main.c", """
                void *freopen(const char *, const char *, void *), *__acrt_iob_func(int);
                int _setmode(int, int);
                int main(void) { return freopen("log", "%s", __acrt_iob_func(1)) && _setmode(1, 0x4000); }
                """.formatted(mode));
        assertAborts(reason);
    }

    /** Each has two meanings, between which an object does not choose. */
    @Test
    void aNameOnWhichTheToolchainsDisagreeIsRefused() {
        String source =
                "int wcstok(), fetestexcept(); float run(_Float16 *h) { return wcstok() + fetestexcept() + (float)*h; }";
        assertThat(refusalOf(Problem.Kind.UNDEFINED_SYMBOL, coff("input.c", source, "-w")))
                .contains("'wcstok'", "'fetestexcept'", "'__extendhfsf2'");
    }

    @Test
    void reopenedOutputIsTextAndQuickExitRunsOnlyItsOwnHandlers() throws IOException {
        coff("main.c", """
                void *freopen(const char *, const char *, void *), *__acrt_iob_func(int), quick_exit(int);
                int printf(const char *, ...), puts(const char *), putchar(int), fflush(void *);
                int atexit(void (*)(void)), at_quick_exit(void (*)(void));
                static void first(void) { puts("first"), fflush(0); }
                static void second(void) { printf("second"), putchar('\\n'); }
                int main(void) {
                    freopen("log", "w", __acrt_iob_func(1));
                    atexit(first), at_quick_exit(first), at_quick_exit(second);
                    quick_exit(5);
                }
                """);
        assertThat(shop.tenon("run main.o")).isEqualTo(new Outcome(5, "", ""));
        assertThat(Files.readString(shop.path("log"))).isEqualTo("second\r\nfirst\r\n");
    }

    @Test
    void embeddedCodeAsksAboutTheProcessorAndLeavesAQuickExitHandler() {
        try (Library library = library(coff("input.c", """
                int at_quick_exit(void (*)(void));
                unsigned long long strnlen_s(const char *, unsigned long long);
                static void handler(void) {}
                int run(void) {
                    note(__builtin_cpu_supports("sse2") != 0);
                    __builtin_cpu_init();
                    note(__builtin_cpu_supports("x86-64-v2") || __builtin_cpu_supports("sse2"));
                    note(strnlen_s(0, 3)), note(strnlen_s("four", 3));
                    return at_quick_exit(handler);
                }
                """, MINGW))) {
            assertThat(call(library, "run")).isZero();
        }
        assertThat(notes).containsExactly(1, 1, 0, 3);
    }

    private void assertAborts(String reason) {
        Outcome outcome = shop.tenon("run main.o");
        assertThat(outcome.err()).contains(reason);
        assertThat(outcome.status()).isEqualTo(ABORTED);
    }
}

package dev.tenon.tests.coff;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.NativeException;
import dev.tenon.core.Problem;
import dev.tenon.tests.support.Outcome;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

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

    @Test
    void microsoftsLibraryFailureAbortsWithItsMessage() {
        coff(
                "main.cpp",
                "namespace std { void _Xlength_error(const char *); } int main() { std::_Xlength_error(\"too long\"); }");
        assertAborts("std::length_error, and no catch is tried: too long");
    }

    @Test
    void aLibraryFailureEndsAGuardedCallAndNotTheJvm() throws Throwable {
        shop.write("input.cpp", """
                #include <vector>
                extern "C" void note(int);
                extern "C" double pick(int a, double b, int c, int d, unsigned long long index) {
                    static const std::vector<int> values{a, c, d};
                    note(a);
                    return index > 9 ? *new char[index] : b + values.at(index);
                }
                """);
        sh("x86_64-w64-mingw32-g++-win32 -c input.cpp");
        Library library = library(shop.path("input.o"));
        MethodHandle pick = MethodHandles.insertArguments(
                library.guardedDowncall(
                        library.findOrThrow("pick"),
                        FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_INT, JAVA_INT, JAVA_LONG)),
                0,
                1,
                0.5,
                2,
                3);
        assertThatThrownBy(() -> pick.invoke(7L))
                .isInstanceOf(NativeException.class)
                .hasMessageStartingWith("std::out_of_range: vector::_M_range_check: __n (which is 7)")
                .hasMessageEndingWith("(no catch was tried, and no destructor has run)");
        assertThatThrownBy(() -> pick.invoke(1L << 60)).hasMessageStartingWith("std::bad_alloc");
        assertThat((double) pick.invokeExact(2L)).isEqualTo(3.5);
        assertThat(notes).containsExactly(1, 1, 1);
    }

    /** The answers are those of Wine's Universal C Runtime. */
    @Test
    void aWideCharacterBeyondAsciiHasItsClasses() {
        Library library = library(coff(
                "input.c",
                "int iswctype(unsigned short, unsigned short); int run(int c) { return iswctype(c, 0x1ff); }"));
        assertThat("éΣ中٥Ａ—²\u3000\u200b€\u0301\uffff".chars().map(letter -> call(library, "run", letter)))
                .containsExactly(0x102, 0x101, 0x100, 0x4, 0x181, 0x10, 0x14, 0x48, 0x20, 0, 0, 0);
    }

    @Test
    void aWideNumberMayHaveAnotherScriptsDigits() {
        Library library = library(coff("input.c", """
                long wcstol(const unsigned short *, const unsigned short **, int);
                double __mingw_wcstod(const unsigned short *, const unsigned short **);
                int run(void) {
                    const unsigned short *text = L"\\x3000" L"1\\x661\\xff13\\x915", *end;
                    note(wcstol(text, &end, 10)), note(end - text);
                    return __mingw_wcstod(text + 1, 0);
                }
                """));
        assertThat(call(library, "run")).isEqualTo(1);
        assertThat(notes).containsExactly(113, 4);
    }

    @Test
    void theModeOfAReopenedStreamCanChange() throws IOException {
        coff("main.c", """
                void *freopen(const char *, const char *, void *), *__acrt_iob_func(int);
                int _setmode(int, int), _write(int, const void *, unsigned), _read(int, void *, unsigned);
                int puts(const char *), fflush(void *);
                int main(void) {
                    char line[8];
                    freopen("log", "w", __acrt_iob_func(1));
                    _write(1, "a\\n", 2);
                    int wrong = _setmode(1, 0x8000) != 0x4000;
                    puts("b"), fflush(0);
                    wrong |= _setmode(1, 0x4000) != 0x8000;
                    puts("c"), fflush(0);
                    freopen("log", "r", __acrt_iob_func(0));
                    return wrong | (_read(0, line, 8) != 6);
                }
                """);
        assertThat(shop.tenon("run main.o")).isEqualTo(new Outcome(0, "", ""));
        assertThat(Files.readString(shop.path("log"))).isEqualTo("a\r\nb\nc\r\n");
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

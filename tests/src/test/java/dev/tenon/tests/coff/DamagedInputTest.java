package dev.tenon.tests.coff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Damager;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever is done to an input, checking it ends in a result or a LinkException. {@code -Drounds=N} tries more. */
class DamagedInputTest extends CoffFixture {
    private static final String SOURCE = """
            #pragma comment(linker, "/alternatename:missing=run /export:go=run /merge:list=.data /failifmismatch:a=b")
            API __declspec(dllimport) int puts(const char *);
            API int missing(int), absent() __attribute__((weak));
            template <class T> struct Box { static inline T value = T(puts("1")); virtual ~Box() {} virtual T get() { return value; } };
            thread_local int counter = puts("2");
            __attribute__((section("list$m"))) int entry = 1;
            __attribute__((weak)) int fallback() { return 3; }
            __asm__(".comm common,8,4; .data; .rva run; .secrel32 common; .secidx run; .text");
            API int run(int n) {
                Box<int> *boxes = new Box<int>[n];
                return boxes->get() + counter++ + fallback() + (absent ? absent() : n ? missing(n - 1) : 0);
            }
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            input.o     | true                                                                                      | false
            input.o     | true                                                                                      | true
            big.o       | x86_64-w64-mingw32-g++-win32 -std=c++17 -w -Dmissing=run -O1 -Wa,-mbig-obj -c input.cpp -o big.o | false
            both.lib    | llvm-lib-22 /out:both.lib input.o other.o                                                 | false
            short.lib   | llvm-dlltool-22 -m i386:x86-64 -d runtime.def -l short.lib                                | false
            liblong.a   | x86_64-w64-mingw32-dlltool -d runtime.def -l liblong.a                                    | false
            exports.def | printf 'NAME a\\nSECTIONS .b READ\\nSTACKSIZE 9,9\\nEXPORTS\\n c = puts @1 DATA\\n "abs" == d\\n' > exports.def | false
            """)
    void endsInAResultOrALinkException(String file, String build, boolean stripped) {
        coff("input.cpp", SOURCE, "-std=c++17");
        coff("other.c", "int other(void) { return 1; }");
        shop.write("runtime.def", "LIBRARY msvcrt.dll\nEXPORTS\nrun == abs\nother == puts\n");
        sh(build);
        String rounds = System.getProperty("rounds", "250");
        assertThat(shop.java(List.of("-Xmx256m", "-Dstripped=" + stripped), Damager.class, file, rounds)
                        .output())
                .isEmpty();
    }
}

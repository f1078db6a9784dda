package dev.tenon.tests.elf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Damager;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever is done to an input, checking it ends in a result or a LinkException. {@code -Drounds=N} tries more. */
class DamagedInputTest extends Toolbox {
    private static final String SOURCE = """
            template <class T> struct Box { static inline T value = T(atoi("1")); virtual T get() { return value; } };
            __thread int counter = 2;
            static __thread int zeros[3];
            __attribute__((section("entries"))) int entry = 1;
            extern int __start_entries[], absent __attribute__((weak));
            extern "C" void *choose() { return (void *)puts; }
            int chosen(const char *) __attribute__((ifunc("choose")));
            __attribute__((constructor(200))) static void up() { fputs("up", stderr); }
            extern "C" int run(int n) {
                try { throw new Box<int>; } catch (Box<int> *box) { n += box->get(); }
                return n + counter++ + zeros[n]++ + __start_entries[0] + !&absent + chosen("text");
            }""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            plain.o    | g++ -O2 -c input.cpp -o plain.o
            fixed.o    | g++ -O2 -fno-pic -c input.cpp -o fixed.o
            compact.o  | clang++-22 -O2 -fPIC -mtls-dialect=gnu2 -Wa,--crel,--allow-experimental-crel -c input.cpp -o compact.o
            libgnu.a   | ar rcs libgnu.a input.o a_member_with_a_long_name.o
            libbsd.a   | llvm-ar-22 --format=bsd rcs libbsd.a input.o a_member_with_a_long_name.o
            libsome.so | g++ -shared -s -Wl,-z,noseparate-code,-z,norelro input.o -o libsome.so
            script.ld  | echo 'OUTPUT_FORMAT(elf64-x86-64) /* all */ GROUP("input.o", AS_NEEDED(-lm))' > script.ld
            """)
    void endsInAResultOrALinkException(String file, String build) {
        cxx("input", SOURCE, "-fPIC");
        shop.c("a_member_with_a_long_name", "int common; int other(void) { return common; }", "-fcommon");
        sh(build);
        String rounds = System.getProperty("rounds", "1000");
        assertThat(shop.java(List.of("-Xmx256m"), Damager.class, file, rounds).output())
                .isEmpty();
    }
}

package dev.tenon.tests.macho;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Damager;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever is done to an input, checking it ends in a result or a LinkException. {@code -Drounds=N} tries more. */
class DamagedInputTest extends MachOFixture {
    private static final String SOURCE = """
            template <class T> struct Box { static inline T value = T(puts("1")); virtual T get() { return value; } };
            __thread int counter = 2;
            static __thread int zeros[3];
            __attribute__((section("__DATA,__entries"))) int entry = 1;
            extern int first[] __asm__("section$start$__DATA$__entries"), absent __attribute__((weak_import));
            __asm__(".linker_option \\"-lm\\"; .comm _common,8; .data; .long _run - .; .globl _alias; _alias = _puts; .text");
            API int run(int n) {
                try { throw new Box<int>; } catch (Box<int> *box) { n += box->get(); }
                return n + counter++ + zeros[n]++ + first[0] + !&absent;
            }
            #ifdef __OBJC__
            API void *sel_registerName() { return 0; }
            SEL selector() { return @selector(run); }
            #endif
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            input.o   | true                                                                                        | ''
            input.o   | true                                                                                        | stripped
            compact.o | $CLANG -xobjective-c++ -O2 -fomit-frame-pointer -femit-dwarf-unwind=no-compact-unwind -c input.cpp -o compact.o | ''
            libfat.a  | llvm-ar-22 --format=darwin rcs thin.a input.o other.o; llvm-lipo-22 -create thin.a -output libfat.a | ''
            """)
    void endsInAResultOrALinkException(String file, String build, String stripped) {
        machO("input.cpp", SOURCE);
        machO("other.c", "int other(void) { return 1; }");
        sh(build.replace("$CLANG", CLANG));
        String rounds = System.getProperty("rounds", "2000");
        List<String> options = List.of("-Xmx256m", "-Dstripped=" + !stripped.isEmpty());
        assertThat(shop.java(options, Damager.class, file, rounds).output()).isEmpty();
    }
}

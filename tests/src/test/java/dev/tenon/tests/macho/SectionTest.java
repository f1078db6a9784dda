package dev.tenon.tests.macho;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SectionTest extends MachOFixture {
    private static final String PRINTS_LIST = """
        #define LISTED __attribute__((section("__DATA,__list")))
        extern const char *first[] __asm("section$start$__DATA$__list"), *end[] __asm("section$end$__DATA$__list");
        __attribute__((destructor)) static void print(void) { for (const char **at = first; at < end; at++) puts(*at); }
        """;

    @Test
    void anInstructionAmongVariablesLeavesThemWritable() {
        machO("main.c", """
                __asm__(".data; _pattern: ret; .text");
                volatile int count = 1;
                int main(void) { count++; puts(count == 2 ? "written" : "lost"); }""");
        assertThat(run("main.o")).isEqualTo("written\n");
    }

    @Test
    void strippingSparesWhatIsReferencedDynamically() {
        machO("main.c", """
                int spared = 1, dropped = 2;
                __asm__(".desc _spared, 0x10");
                int main(void) { return 0; }""");
        sh("ld64.lld-22 -arch x86_64 -platform_version macos 11 11 -dead_strip main.o -o native");
        assertThat(sh("llvm-nm-22 native")).contains("spared").doesNotContain("dropped");
        assertThat(shop.tenon("link -dead_strip main.o -M").output())
                .contains("spared")
                .doesNotContain("dropped");
    }

    @Test
    void aWeakDefinitionThatLosesIsLeftOut() {
        String inBoth = """
            static void start(void) { puts("started"); }
            __attribute__((weak, section("__DATA,__mod_init_func,mod_init_funcs"))) void (*starter)(void) = start;
            __attribute__((weak, section("__DATA,__list"))) const char *both = "both";
            """;
        machO("weak.c", PRINTS_LIST + inBoth + """
            __attribute__((weak)) LISTED const char *entry = "weak";
            LISTED const char *next = "next";
            int missing(void);
            __attribute__((weak)) int answer(void) { return missing(); }
            int main(void) { return answer(); }""");
        machO("strong.c", inBoth + """
            __attribute__((section("__DATA,__list"))) const char *entry = "strong";
            int answer(void) { return 0; }""");
        assertThat(run("weak.o strong.o")).isEqualTo("started\nboth\nnext\nstrong\n");
    }

    @Test
    void theBoundsOfASectionDoNotSaveItsEntriesFromStripping() {
        machO("main.c", PRINTS_LIST + """
            extern char missing[];
            LISTED const char *dead = missing;
            #ifdef KEPT
            __attribute__((used)) LISTED const char *kept = "kept";
            #endif
            int main(void) { return 0; }""", "-DKEPT");
        assertThat(run("main.o -dead_strip")).isEqualTo("kept\n");
        sh(CLANG + " -c main.c");
        assertThat(run("main.o -dead_strip")).isEmpty();
    }

    @Test
    void anEntryThatSupportsADefinitionStaysWithIt() {
        machO("main.c", PRINTS_LIST + "extern char live[], common[]; int main(void) { *common = *live; }");
        machO("texts.c", "char live[] = \"live\", dead[] = \"dead\"; __attribute__((common)) char common[2];");
        machO("list.S", """
            .section __DATA,__list,regular,live_support
            .p2align 3
            _of_dead: .quad _dead
            _of_live: .quad _live
                _of_common: .quad _common
            .subsections_via_symbols""");
        assertThat(run("main.o texts.o list.o -dead_strip")).isEqualTo("live\nl\n");
    }
}

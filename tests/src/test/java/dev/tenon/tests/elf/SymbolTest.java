package dev.tenon.tests.elf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.Toolbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The kinds of symbol, and the names that a linker defines. */
class SymbolTest extends Toolbox {
    @Test
    void strongBeatsCommonWhichBeatsWeak() {
        c("main", "extern int a, b, c; int main(void) { printf(\"%d %d %d\", a, b, c); }");
        c("weak", "__attribute__((weak)) int a = 1, b = 1, c = 1;");
        c("common", "int a, b; __attribute__((weak)) int c = 2;", "-fcommon");
        c("strong", "int a = 3;");
        assertPrints("main.o weak.o common.o strong.o", "3 0 1");
    }

    @Test
    void commonsMergeToTheLargestSizeAndAlignment() {
        c("main", """
                char table[1], after[1];
                int main(void) {
                    char *volatile address = table;
                    memset(address, 1, 5000);
                    printf("%d %d", (int)((uintptr_t)address % 1024), after[0]);
                }""", "-fcommon");
        assembly("large", ".comm table,5000,2");
        assembly("aligned", ".comm table,8,1024");
        assertPrints("main.o large.o aligned.o", "0 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIE", "-fPIC", "-fno-pic"})
    void undefinedWeakNamesAreNull(String flag) {
        c("main", """
                __attribute__((weak)) extern int variable, function(void);
                __attribute__((weak, visibility("hidden"))) extern int hidden(void);
                void *table[] = {&variable, function};
                int main(void) { printf("%p %p %d", table[0], table[1], function ? function() : hidden ? hidden() : !&variable); }
                """, flag);
        assertPrints("-no-pie main.o", "(nil) (nil) 1");
    }

    @Test
    void uniqueSymbolIsOneObject() {
        String counter = "inline int &counter() { static int n; return n; }\n";
        cxx("other", counter + "void other() { counter() += 10; }");
        cxx("main", counter + "void other(); int main() { other(); printf(\"%d\", ++counter()); }");
        assertThat(sh("readelf -sW main.o")).contains("UNIQUE");
        assertPrints("main.o other.o", "11");
    }

    @Test
    void aliasesShareAnAddressUntilOneIsOverridden() {
        c("base", """
                int base(void) { return 1; }
                int same(void) __attribute__((alias("base"))), hook(void) __attribute__((weak, alias("base")));""");
        c("main", """
                int base(void), same(void);
                int hook(void) { return 2; }
                int main(void) { void *volatile p = same; printf("%d %d %d", p == base, base(), hook()); }""");
        assertPrints("base.o main.o", "1 1 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIE", "-fPIC -fno-plt", "-fno-pic"})
    void localAndGlobalIfuncsAreCalledAndStored(String flags) {
        c("main", """
                static int five(void) { return 5; }
                static void *choose(void) { return five; }
                static int local(void) __attribute__((ifunc("choose")));
                int global(void) __attribute__((ifunc("choose")));
                int (*volatile table[])(void) = {local, global};
                __attribute__((constructor)) static void early(void) { printf("%d ", global()); }
                int main(void) { printf("%d %d %d", local(), table[0](), table[1]()); }""", flags.split(" "));
        assertPrints("-no-pie main.o", "5 5 5 5");
    }

    @Test
    void functionClonesDispatchOnTheProcessor() {
        c("main", """
                __attribute__((target_clones("sse4.2", "default"))) int twice(int n) { return 2 * n; }
                int main(int argc, char **argv) { printf("%d", twice(argc)); }""");
        assertPrints("main.o", "2");
    }

    @Test
    void referenceChoosesAVersionOfASharedLibrarysName() {
        c("api", """
                __attribute__((symver("api@V1"))) int old_api(void) { return 1; }
                __attribute__((symver("api@@V2"))) int new_api(void) { return 2; }""", "-fPIC");
        shop.write("versions", "V1 {}; V2 {} V1;");
        shared("api", "-Wl,--version-script=versions");
        c("main", """
                int api(void), first(void);
                __asm__(".symver first, api@V1");
                int main(void) { printf("%d %d", api(), first()); }""");
        assertPrints("main.o ./libapi.so", "2 1");
    }

    @Test
    void defaultVersionInAMemberServesThePlainName() {
        shop.archive("libapi.a", c("api", "__attribute__((symver(\"api@@V2\"))) int new_api(void) { return 2; }"));
        c("main", "int api(void); int main(void) { printf(\"%d\", api()); }");
        assertPrints("main.o libapi.a", "2");
    }

    @Test
    void versionThatDoesNotExistIsUndefined() {
        c("main", "int f(void); __asm__(\".symver f, getpid@NO_SUCH_1\"); int main(void) { return f(); }");
        assertThat(errorsOf("run main.o")).contains("undefined symbol 'getpid@NO_SUCH_1'");
    }

    @Test
    void absoluteSymbolAndSymbolSizeAreValues() {
        assembly("values", """
                .globl magic, values
                magic = 0x1234
                .data
                values: .quad magic + 1, table@SIZE""");
        c(
                "main",
                "extern long values[]; char table[37]; int main(void) { printf(\"%lx %ld\", values[0], values[1]); }");
        assertPrints("-no-pie main.o values.o", "1235 37");
    }

    @Test
    void linkerDefinedNamesBoundTheProgram() {
        c("main", """
                extern char __executable_start[], etext[], edata[], __bss_start[], end[];
                int initialized = 1, zeroed;
                __attribute__((noipa)) static int below(void *a, void *b) { return a < b; }
                int main(void) {
                    printf("%d%d", below(__executable_start, main), below(main, etext));
                    printf("%d%d%d", below(&initialized, edata), !below(&zeroed, __bss_start), below(&zeroed, end));
                }""");
        assertPrints("main.o", "11111");
    }

    @Test
    void elfHeaderIsWhereItsNameSays() {
        c("main", "extern const char __ehdr_start[]; int main(void) { printf(\"%.3s\", __ehdr_start + 1); }");
        assertPrints("main.o", "ELF");
    }

    @Test
    void initArrayCanBeEnumerated() {
        c("main", """
                extern void (*__init_array_start[])(void), (*__init_array_end[])(void);
                __attribute__((constructor)) static void mine(void) { printf("started "); }
                int main(void) {
                    for (void (**entry)(void) = __init_array_start; entry < __init_array_end; entry++)
                        if (*entry == mine) printf("listed");
                }""");
        assertPrints("main.o", "started listed");
    }

    @Test
    void programMayDefineALinkersNameItself() {
        c("names", "int end = 3, etext = 4;");
        c("main", "extern int end, etext; int main(void) { printf(\"%d\", end * etext); }");
        assertPrints("main.o names.o", "12");
    }

    @Test
    void startAndStopSpanOnlyTheMembersThatWereLinked() {
        String entry = "__attribute__((section(\"entries\"))) int NAME = VALUE;";
        shop.archive(
                "libentries.a",
                c("used", entry, "-DNAME=used", "-DVALUE=2"),
                c("idle", entry, "-DNAME=idle", "-DVALUE=9"));
        c("loose", entry, "-DNAME=loose", "-DVALUE=1");
        c("main", """
                extern int used, __start_entries[], __stop_entries[];
                __attribute__((weak)) extern int __start_absent[];
                int main(void) {
                    for (int *entry = __start_entries; entry < __stop_entries; entry++) printf("%d ", *entry);
                    printf("%d %p", used, __start_absent);
                }""");
        assertPrints("main.o loose.o libentries.a", "1 2 2 (nil)");
    }

    @Test
    void jvmsOwnExportsAreNoPartOfTheRuntime() {
        c(
                "main",
                "int JNI_GetCreatedJavaVMs(), inflate(); int main(void) { return JNI_GetCreatedJavaVMs() + inflate(); }");
        assertThat(errorsOf("run main.o"))
                .contains("undefined symbol 'JNI_GetCreatedJavaVMs'", "undefined symbol 'inflate'");
    }
}

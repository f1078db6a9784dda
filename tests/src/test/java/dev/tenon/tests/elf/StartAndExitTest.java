package dev.tenon.tests.elf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.Toolbox;
import org.junit.jupiter.api.Test;

/** The ways in which an object asks for code to run before and after main. */
class StartAndExitTest extends Toolbox {
    private static final String HOOK = """
            #define HOOK(where, name) static void name(void) { printf(#name " "); } \\
                __attribute__((section(where), used, aligned(8))) static void (*name##_entry)(void) = name;
            """;

    @Test
    void everyKindOfHookRunsInTheNativeOrder() {
        c("main", HOOK + """
                HOOK(".fini_array", fini_array)
                HOOK(".init_array", init_array)
                HOOK(".preinit_array", preinit_array)
                void init(void) { printf("init "); }
                void fini(void) { printf("fini "); }
                static void handler(void) { printf("atexit "); }
                int main(void) { atexit(handler); printf("main "); }""");
        assembly("fragments", ".section .init,\"ax\"\ncall init\n.section .fini,\"ax\"\ncall fini");
        assertPrints("main.o fragments.o", "preinit_array init init_array main atexit fini_array fini ");
    }

    @Test
    void fragmentsOfSeveralObjectsRunInLinkOrder() {
        c("main", "void say(int n) { printf(\"%d\", n); } int main(void) { say(0); }");
        String fragments = """
                .section .init,"ax"
                .balign 16
                mov $%d, %%edi
                call say
                .section .fini,"ax"
                mov $%d, %%edi
                call say""";
        assembly("first", fragments.formatted(1, 3));
        assembly("second", fragments.formatted(2, 4));
        assertPrints("main.o first.o second.o", "12034");
    }

    @Test
    void ctorsAndDtorsMergeWithTheArraysInReverse() {
        c("main", HOOK + """
                HOOK(".ctors", c1) HOOK(".ctors", c2) HOOK(".dtors", d1) HOOK(".dtors", d2)
                HOOK(".ctors.65335", c200) HOOK(".dtors.65335", d200)
                int main(void) { printf("main "); }""", "-fno-toplevel-reorder");
        c("arrays", HOOK + """
                HOOK(".init_array", i) HOOK(".init_array.00150", i150) HOOK(".init_array.00300", i300)
                HOOK(".fini_array", f) HOOK(".fini_array.00300", f300)""");
        assertPrints("main.o arrays.o", "i150 c200 i300 c2 c1 i main f d1 d2 f300 d200 ");
    }

    @Test
    void initializersGetTheArgumentsAndTheEnvironment() {
        c("main", """
                __attribute__((constructor)) static void early(int argc, char **argv, char **envp) {
                    printf("%d %s %d", argc, argv[2], envp == environ);
                }
                int main(void) {}""");
        assertThat(shop.tenon("run main.o -- oak elm").output()).isEqualTo("3 elm 1");
    }

    @Test
    void exitInAConstructorEndsTheProgram() {
        c("main", """
                static void handler(void) { printf("atexit "); }
                __attribute__((constructor)) static void early(void) { atexit(handler); exit(4); }
                __attribute__((destructor)) static void late(void) { printf("destructor"); }
                int main(void) { printf("main "); }""");
        assertEnds("main.o", 4, "atexit destructor");
    }

    @Test
    void exitHandlersOfAllKindsInterleave() {
        c("other", "static void two(void) { printf(\"2\"); } void other(void) { atexit(two); }");
        c("main", """
                void other(void);
                static void late(void) { printf("late"); }
                static void one(void) { printf("1"); atexit(late); }
                static void status(int code, void *text) { printf("(%s %d)", (char *)text, code); }
                int main(void) { atexit(one); on_exit(status, "status"); other(); on_exit(status, "again"); return 6; }""");
        assertEnds("main.o other.o", 6, "(again 6)2(status 6)1late");
    }

    @Test
    void quickExitRunsOnlyItsOwnHandlers() {
        c("main", """
                static void quick(void) { dprintf(1, "quick"); }
                __attribute__((destructor)) static void slow(void) { dprintf(1, "slow"); }
                int main(void) { atexit(slow); at_quick_exit(quick); quick_exit(2); }""");
        assertEnds("main.o", 2, "quick");
    }

    @Test
    void sharedLibraryStartsFirstAndEndsLast() {
        c("base", HOOK + "HOOK(\".init_array\", base_up) HOOK(\".fini_array\", base_down) void base(void) {}", "-fPIC");
        shared("base");
        c("main", HOOK + "HOOK(\".init_array\", up) HOOK(\".fini_array\", down) void base(); int main() { base(); }");
        assertPrints("main.o ./libbase.so", "base_up up down base_down ");
    }

    @Test
    void preinitArrayRunsBeforeSharedLibrariesStart() {
        c("base", HOOK + "HOOK(\".init_array\", base_up) void base(void) {}", "-fPIC");
        shared("base");
        c("main", HOOK + "HOOK(\".preinit_array\", preinit) void base(void); int main(void) { base(); }");
        assertPrints("main.o ./libbase.so", "preinit base_up ");
    }
}

package dev.tenon.tests.bitcode;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.tests.support.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One class, so that the plugins' C++ is compiled once. */
class PassPluginTest extends PassPluginFixture {
    private static final String VALUE = "int value(void) { return 1; }";

    private static Session.Builder with(Path... plugins) {
        Session.Builder builder = Session.builder();
        List.of(plugins).forEach(builder::passPlugin);
        return builder;
    }

    @Test
    void pluginsChangeAProgramsOutputOnceEachAndInTheOrderGiven() {
        plugin("two.so", Action.APPEND, 2);
        plugin("thrée 3.so", Action.APPEND, 3, "-Wl,--no-as-needed -lLLVM-22");
        unoptimized("main", PRINTS_VALUE);
        assertThat(shell("""
                tenon run -fpass-plugin=two.so '-fpass-plugin=thrée 3.so' main.o; echo
                tenon run -O0 '-fpass-plugin=thrée 3.so' -fpass-plugin=two.so -fpass-plugin=./two.so main.o; echo
                tenon compile -fpass-plugin=two.so -mllvm -digit2=7 main.o -o native.o; cc native.o; ./a.out
                """).output().lines()).containsExactly("123", "132", "17");
    }

    @Test
    void sourceOnTheLinkLineMeetsThePassOnceAndWhereItWouldInClang() {
        plugin("two.so", Action.APPEND, 2);
        shop.write("main.c", PRINTS_VALUE);
        shop.write("other.s", ".section .note.GNU-stack");
        assertThat(shell("""
                export CC=clang-22
                $CC -O2 -fpass-plugin=./two.so main.c; ./a.out; echo
                tenon run -O2 -fpass-plugin=two.so main.c other.s; echo
                tenon run -O2 -flto=thin -fpass-plugin=two.so -mllvm -digit2=7 main.c
                """).output().lines()).containsExactly("12", "12", "17");
        assertThat(errorsOf("export CC=gcc; tenon link -fpass-plugin=two.so main.c"))
                .contains("main.c: a pass plugin needs LLVM IR, and gcc is not clang");
    }

    @Test
    void cacheKnowsAPluginByItsContents() throws IOException {
        Path value = bitcode("value", VALUE);
        Path plugin = plugin("plugin.so", Action.APPEND, 2);
        assertThat(cachedValue(with(plugin), value)).isEqualTo(12);
        assertThat(cachedValue(with(Files.copy(plugin, shop.path("copy.so"))), value))
                .isEqualTo(12);
        assertThat(cacheEntries()).hasSize(1);
        assertThat(cachedValue(with(plugin).llvmOption("-digit2=5"), value)).isEqualTo(15);
        assertThat(cachedValue(with(plugin("plugin.so", Action.APPEND, 3)), value))
                .isEqualTo(13);
        assertThat(cachedValue(inProcess(), value)).isEqualTo(1);
    }

    @Test
    void workOfAPluginThatReadsAFileIsNotCached() {
        shop.write("digit.c", """
                #include <stdio.h>
                void LLVMParseCommandLineOptions(int, const char **, const char *);
                __attribute__((constructor)) static void configure(void) {
                    static char option[20];
                    FILE *file = fopen("%s", "r");
                    if (fgets(option, sizeof option, file)) LLVMParseCommandLineOptions(2, (const char *[]) {"", option}, "");
                }
                """.formatted(shop.path("settings")));
        Path plugin = plugin("plugin.so", Action.APPEND, 2, "-xc", "digit.c");
        Path value = bitcode("value", VALUE);
        for (int digit = 4; digit <= 5; digit++) {
            shop.write("settings", "-digit2=" + digit);
            assertThat(cachedValue(with(plugin), value)).isEqualTo(10 + digit);
        }
    }

    private int cachedValue(Session.Builder builder, Path module) {
        Library library = library(builder.cache(shop.path("cache"), 1 << 20));
        library.add(module);
        return callInt(library, "value");
    }

    @Test
    void pluginThatIsRebuiltUnderASessionIsRefused() {
        Library library = library(with(plugin("plugin.so", Action.APPEND, 2)));
        library.add(bitcode("value", VALUE));
        plugin("plugin.so", Action.APPEND, 3);
        Path later = bitcode("later", "int later;");
        assertThat(problemOf(() -> library.add(later)).message()).contains("plugin.so has changed");
    }

    @Test
    void namesAndConstructorsThatAPluginAddsAreLinked() {
        Library library = library(with(plugin("names.so", Action.ADD_NAMES, 4)).optimizeTogether(true));
        library.add(shop.c("user", "int added(void); int run(void) { return added(); }"));
        library.add(bitcode("value", VALUE));
        library.add(archive("stale", shop.c("stale", "int added(void) { return -1; }")));
        library.add(archive(
                "hook", bitcode("hook", "void note(int); void hook(void) { note(5); }", "-fvisibility=hidden")));
        assertThat(callInt(library, "added")).isEqualTo(4);
        assertThat(notes).containsExactly(5);
        assertThat(callInt(library, "run")).isEqualTo(4);
    }

    @Test
    void archiveMemberGoesThroughThePluginWhenItIsNeeded() {
        Library library = library(with(plugin("names.so", Action.ADD_NAMES, 4)).optimizeTogether(true));
        library.add(shop.c("user", "int value(void), added(void); int run(void) { return 10 * value() + added(); }"));
        library.add(archive(
                "both", bitcode("value", VALUE), shop.c("hook", "void note(int); void hook(void) { note(5); }")));
        assertThat(callInt(library, "run")).isEqualTo(14);
        assertThat(notes).containsExactly(5);
    }

    @Test
    void helperIsChangedOnceAndCalled() {
        Library library = library(with(plugin("two.so", Action.APPEND, 2)));
        library.add(bitcode("value", VALUE), InputOption.INLINABLE);
        library.add(text("run", "declare i32 @value()\ndefine i32 @run() { %v = call i32 @value()\nret i32 %v }"));
        assertThat(callInt(library, "run")).isEqualTo(12);
    }

    @Test
    void whatAPluginPrintsGoesToStandardErrorAndEachModuleFindsItFresh() {
        plugin("print.so", Action.PRINT, 0);
        unoptimized("main", PRINTS_VALUE);
        unoptimized("other", "int other;");
        assertThat(shell("tenon run -fpass-plugin=print.so main.o other.o"))
                .isEqualTo(new Outcome(0, "1", "outs 1;errs;printf;".repeat(2)));
    }

    @Test
    void sessionsInOneProcessKeepTheirPluginsApartAndMustShareOptions() {
        plugin("two.so", Action.APPEND, 2);
        plugin("three.so", Action.APPEND, 3);
        plugin("four.so", Action.APPEND, 4);
        bitcode("value", VALUE);
        String[] steps = {
            "two.so",
            "three.so",
            "",
            "three.so two.so",
            "two.so -digit2=7",
            "two.so>moved.so",
            "moved.so",
            "four.so>two.so",
            "two.so"
        };
        assertThat(shop.java(List.of(), PassPluginEmbedder.class, steps)
                        .output()
                        .lines())
                .containsExactly(
                        "12",
                        "13",
                        "1",
                        "132",
                        "cannot be compiled with LLVM's options [-digit2=7], since this process already compiles with []",
                        "12",
                        "the pass plugin " + shop.path("two.so") + " has changed since this process loaded it");
        assertThat(shop.java(List.of(), PassPluginEmbedder.class, "three.so -digit3=7", "three.so")
                        .output()
                        .lines())
                .containsExactly(
                        "17",
                        "cannot be compiled with LLVM's options [], since this process already compiles with [-digit3=7]");
    }

    @Test
    void pluginStaysOutOfTheEmbeddersProcess() throws IOException {
        Path plugin = plugin("outside.so", Action.APPEND, 2);
        assertThat(cachedValue(with(plugin), bitcode("value", VALUE))).isEqualTo(12);
        assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("outside.so");
        assertThat(children())
                .allSatisfy(ready -> assertThat(Files.readString(Path.of("/proc/" + ready.pid() + "/maps")))
                        .doesNotContain("outside.so"));
    }

    @Test
    void fileThatIsNoPluginIsNamed() throws IOException {
        Path plain = sharedLibrary("plain.so", "int other;");
        Path cut = Files.write(shop.path("cut.so"), Arrays.copyOf(Files.readAllBytes(plain), 900));
        assertRefused(shop.path("absent.so"), "no such file");
        assertRefused(shop.write("text.so", "words"), "is not a pass plugin: it is not a shared library");
        assertRefused(shop.write("empty.so", ""), "is not a pass plugin: it is not a shared library");
        assertRefused(plain, "is not a pass plugin: it does not export llvmGetPassPluginInfo");
        assertRefused(cut, "shared library");
    }

    @Test
    void pluginForAnotherLlvmIsNamed() {
        String info = """
                struct info { int api; const char *name, *version; void (*add)(void), (*before_code)(void); };
                void getpid(void), only_in_another_llvm(void);
                struct info llvmGetPassPluginInfo(void) { return (struct info) {%s}; }
                """;
        assertRefused(sharedLibrary("old.so", info.formatted("1")), "has version 1 of the plugin interface");
        assertRefused(
                sharedLibrary("linked.so", info.formatted("2"), "-Wl,--no-as-needed", "-lLLVM-14"),
                "is built for libLLVM-14.so.1, not for ");
        assertRefused(
                sharedLibrary("unlinked.so", info.formatted("2, .add = only_in_another_llvm")),
                "cannot be loaded: undefined symbol: only_in_another_llvm");
        assertRefused(sharedLibrary("late.so", info.formatted("2, .before_code = getpid")), "has a PreCodeGenCallback");
    }

    @Test
    void pluginThatCrashesOrBreaksTheIrIsNamed() {
        assertThat(assertRefused(plugin("crash.so", Action.CRASH, 0), "LLVM died")
                        .kind())
                .isEqualTo(Problem.Kind.PLUGIN_FAILED);
        assertRefused(plugin("break.so", Action.BREAK_IR, 0), "is invalid IR after");
    }

    private Path sharedLibrary(String file, String source, String... options) {
        shop.write("library.c", source);
        shop.shell("gcc -w -shared -fPIC library.c -o " + file + " " + String.join(" ", options))
                .output();
        return shop.path(file);
    }

    private Problem assertRefused(Path plugin, String reason) {
        Path module = assemble("answer", ANSWER);
        Library library = library(with(plugin));
        Problem problem = problemOf(() -> library.add(module));
        assertThat(problem.toString()).contains(plugin.toString(), reason);
        return problem;
    }
}

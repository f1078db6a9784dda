package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@InProcess("its exit")
class ExitTest extends SessionFixture {
    private static final String POSIX = """
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>
            #include <sys/wait.h>
            #include <unistd.h>
            #include <pthread.h>
            #define SAY(text) (void)!write(1, text "\\n", sizeof text)
            """;

    private Outcome embed(String steps) {
        return shop.java(List.of(), Embedder.class, steps.split(" "));
    }

    @ParameterizedTest
    @CsvSource({"'', 0", "System.exit, 3", "close-session, 0", "close-in-hook, 0"})
    void destructorsRunOnceAndCanCallJava(String ending, int status) {
        c(
                "a",
                POSIX
                        + "ANNOUNCE(\"a\") static void bye(void) { note(\"atexit\"); } int run(void) { return atexit(bye); }");
        Outcome outcome = embed("a.o run " + ending);
        assertThat(outcome).isEqualTo(new Outcome(status, "+a\nrun = 0\natexit\n-a\n", ""));
    }

    @Test
    void haltRunsNoUpcallIntoTheDeadJvm() {
        c("a", "ANNOUNCE(\"a\") int run(void) { return 0; }");
        assertThat(embed("a.o run halt").status()).isEqualTo(4);
    }

    @Test
    void nativeThreadKeepsItsCodeWhileTheJvmShutsDown() {
        c("a", POSIX + """
                static volatile long turns;
                static void *spin(void *unused) { for (;;) turns++; }
                AT_EXIT(long seen = turns; while (turns == seen); note("still running"))
                int run(void) { pthread_t thread; return pthread_create(&thread, 0, spin, 0); }
                """);
        assertThat(embed("a.o run").output()).isEqualTo("run = 0\nstill running\n");
    }

    @Test
    void exitEndsTheJvmAfterHandlersDestructorsAndAFlush() {
        c("a", POSIX + """
                static void bye(void) { note("atexit"); }
                AT_EXIT(printf("buffered"))
                int run(void) { atexit(bye); exit(7); }
                """);
        assertThat(embed("a.o run")).isEqualTo(new Outcome(7, "atexit\nbuffered", ""));
    }

    @Test
    void exitInAConstructorEndsTheJvm() {
        c(
                "a",
                POSIX
                        + "static void bye(void) { SAY(\"atexit\"); } AT_START(atexit(bye); exit(8)) int run(void) { return 0; }");
        assertThat(embed("a.o run")).isEqualTo(new Outcome(8, "atexit\n", ""));
    }

    @Test
    void exitInAForkedChildRunsItsHandlersThereAndLeavesTheParents() {
        c("a", POSIX + """
                static int in_child;
                static void bye(void) { if (in_child) SAY("child"); else SAY("parent"); }
                int run(void) {
                    atexit(bye);
                    int status, child = fork();
                    if (!child) { in_child = 1; exit(5); }
                    waitpid(child, &status, 0);
                    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
                }
                """);
        assertThat(embed("a.o run").output()).isEqualTo("child\nrun = 5\nparent\n");
    }

    @Test
    void forkedChildKeepsRunningCodeThatTheParentHasReplaced() {
        c("control", POSIX + """
                int channel[2], child;
                int finish(void) {
                    int status;
                    (void)!write(channel[1], "", 1);
                    waitpid(child, &status, 0);
                    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
                }
                """);
        c("forker", POSIX + """
                extern int channel[2], child;
                static const volatile int constant = 40;
                static const char text[] = "2";
                int spawn(void) {
                    char byte;
                    if (pipe(channel) || (child = fork())) return 0;
                    alarm(60);
                    (void)!read(channel[0], &byte, 1);
                    _exit(constant + atoi(text));
                }
                """);
        c("filler", """
                const char filler[4000] = {[0 ... 3999] = '9'};
                int fill(void) { __asm__(".fill 2000, 1, 0x90"); return 1; }
                """);
        assertThat(embed("control.o forker.o spawn close-unit filler.o fill finish")
                        .output())
                .endsWith("finish = 42\n");
    }

    @Test
    void forkAndExitHandlersOfUnloadedCodeAreForgotten() {
        c("a", POSIX + """
                static void never(void) { SAY("never"); }
                int arm(void) { return pthread_atfork(never, never, never) + at_quick_exit(never); }
                """);
        c(
                "b",
                POSIX
                        + "int run(void) { int status, child = fork(); if (!child) quick_exit(0); waitpid(child, &status, 0); return status; }");
        assertThat(embed("a.o arm close-unit b.o run").output()).isEqualTo("arm = 0\nrun = 0\n");
    }

    @Test
    void threadLocalDestructorOfTheClosingThreadRunsOnce() {
        cxx(
                "a",
                POSIX
                        + "struct Local { int n = 1; ~Local() { SAY(\"destroyed\"); } }; thread_local Local local; API int run() { return local.n; }",
                "-fPIC");
        assertThat(embed("a.o run close-session").output()).isEqualTo("run = 1\ndestroyed\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"dependency.o", "libdependency.so"})
    void pendingThreadLocalDestructorKeepsWhatItCalls(String dependency) {
        shared("libdependency.so", c("dependency", POSIX + "void farewell(void) { SAY(\"farewell\"); }", "-fPIC"));
        cxx("a", """
                #include <string>
                API void farewell();
                struct Local { std::string text = std::string(50, 'x'); ~Local() { farewell(); } };
                thread_local Local local;
                API int run() { return local.text.size(); }
                """, "-fPIC");
        c("filler", "int fill(void) { __asm__(\".fill 2000, 1, 0x90\"); return 1; }");
        assertThat(embed(dependency + " a.o run-on-pool close-unit close-unit filler.o fill close-session end-pool")
                        .output())
                .isEqualTo("run = 50\nfill = 1\nfarewell\n");
    }
}

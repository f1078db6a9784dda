package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A crash under {@code tenon run} ends the process as it does natively, after a report. */
class CrashTest extends Toolbox {
    /** Crashes in the way that $HOW names, at the place that $WHERE names. */
    private static final String CRASHER = """
            #define _GNU_SOURCE
            #include <pthread.h>
            #include <signal.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>
            #include <sys/mman.h>
            #include <threads.h>
            #include <unistd.h>
            #define IS(variable, value) (strcmp(getenv(#variable), value) == 0)
            static char *volatile nothing;
            static int deep(int n) { return deep(n + 1) + n; }
            static int wide(int n) { volatile char frame[200000]; frame[0] = 1; return wide(n + 1) + frame[0]; }
            static void smash(void) { memset(__builtin_frame_address(0), 0x41, 64); }
            static int culprit(void) {
                if (IS(HOW, "null")) *nothing = 1;
                if (IS(HOW, "bus")) *(char *)mmap(0, 1, PROT_WRITE, MAP_SHARED, memfd_create("", 0), 0) = 1;
                if (IS(HOW, "divide")) return getpid() / (int)(long)nothing;
                if (IS(HOW, "trap")) __builtin_trap();
                if (IS(HOW, "abort")) abort();
                if (IS(HOW, "libc")) return strlen(nothing);
                if (IS(HOW, "call")) ((void (*)(void))nothing)();
                if (IS(HOW, "deep")) deep(0);
                if (IS(HOW, "wide")) wide(0);
                if (IS(HOW, "smash")) smash();
                if (IS(HOW, "heap")) { char *twice = malloc(5000); nothing = malloc(5000); free(twice); free(twice); }
                return 0;
            }
            __attribute__((constructor)) static void starts(void) { if (IS(WHERE, "starts")) culprit(); }
            __attribute__((destructor)) static void ends(void) { if (IS(WHERE, "ends")) culprit(); }
            static void exits(void) { if (IS(WHERE, "exits")) culprit(); }
            static void *posix(void *unused) { culprit(); return unused; }
            static int c11(void *unused) { return culprit(); }
            int main(void) {
                pthread_t thread;
                printf("never flushed");
                atexit(exits);
                if (IS(WHERE, "main")) culprit();
                if (IS(WHERE, "posix")) pthread_create(&thread, NULL, posix, NULL), pthread_join(thread, NULL);
                if (IS(WHERE, "c11")) thrd_create(&thread, c11, NULL), thrd_join(thread, NULL);
            }""";

    private static Workshop crasher;

    @BeforeAll
    static void buildCrasher(@TempDir Path folder) {
        crasher = new Workshop(folder);
        crasher.c("crasher", CRASHER, "-O0", "-w");
        crasher.shell("gcc crasher.o -o native").output();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            null   | main   | SIGSEGV (segmentation fault) at address 0x0  | culprit main
            bus    | starts | SIGBUS (bus error) at address 0x             | culprit starts
            divide | exits  | SIGFPE (arithmetic exception)                | culprit exits
            trap   | posix  | SIGILL (illegal instruction)                 | culprit posix
            abort  | ends   | SIGABRT (aborted)                            | culprit ends
            libc   | main   | SIGSEGV (segmentation fault) at address 0x0  | culprit main
            call   | main   | SIGSEGV (segmentation fault) at address 0x0  | culprit main
            heap   | main   | SIGABRT (aborted)                            | culprit main
            smash  | main   | SIGSEGV (segmentation fault)                 | smash
            deep   | starts | SIGSEGV (segmentation fault): stack overflow | deep culprit starts
            wide   | main   | SIGSEGV (segmentation fault): stack overflow | wide culprit main
            deep   | posix  | SIGSEGV (segmentation fault): stack overflow | deep culprit posix
            deep   | c11    | SIGSEGV (segmentation fault): stack overflow | deep culprit c11
            """)
    void reportHasTheSignalAndTheFunctions(String how, String where, String signal, String functions) {
        String start = "ulimit -c 0; export HOW=%s WHERE=%s; exec ".formatted(how, where);
        Outcome outcome = crasher.shell(start + "'%s' run crasher.o".formatted(TENON));
        assertSame(outcome, crasher.shell(start + "./native"));
        assertThat(outcome.err())
                .contains("tenon: the program crashed: " + signal)
                .hasLineCount(linesOfReport(outcome));
        assertThat(functionsIn(outcome, "crasher.o")).containsExactly(functions.split(" "));
        assertThat(crasher.path(".").toFile().list()).noneMatch(file -> file.startsWith("hs_err"));
    }

    /** All but the C library's own complaint is the report, which stays short. */
    private static int linesOfReport(Outcome outcome) {
        return (int) outcome.err()
                .lines()
                .filter(line -> line.matches("tenon: .*|  #\\d+ +0x\\p{XDigit}+ .*|  \\.{3} \\d+ more|double free.*"))
                .limit(50)
                .count();
    }

    private static List<String> functionsIn(Outcome outcome, String file) {
        return outcome.err()
                .lines()
                .filter(line -> line.endsWith(" in " + file))
                .map(line -> line.replaceAll("^ *#\\d+ +\\w+ |\\+0x\\w+ in .*", ""))
                .distinct()
                .toList();
    }

    private Outcome crash(String line, int status) {
        Outcome outcome = shop.shell("ulimit -c 0; exec '%s' run %s".formatted(TENON, line));
        assertThat(outcome.status()).as("status of %s", outcome).isEqualTo(status);
        return outcome;
    }

    @Test
    void threadOfASharedLibraryOverflowsInAMemberWithCxxNames() {
        cxx("deep", "namespace wood { int deep(int n) { return deep(n + 1) + n; } }", "-O0");
        shop.archive("libdeep.a", shop.path("deep.o"));
        cxx("main", """
                #include <thread>
                namespace wood { int deep(int); }
                int main() { std::thread(wood::deep, 0).join(); }""");
        Outcome outcome = crash("main.o libdeep.a -lstdc++", 139);
        assertThat(outcome.err()).contains("stack overflow", " more\n", "in libstdc++.so");
        assertThat(functionsIn(outcome, "libdeep.a(deep.o)")).containsExactly("wood::deep(int)");
    }

    @Test
    void constructorOfASharedLibraryCrashesInTheProgram() {
        c("early", "void called(void); __attribute__((constructor)) void early(void) { called(); }", "-fPIC", "-O0");
        shared("early");
        c("main", "void called(void) { *(volatile int *)0 = 1; } int main(void) {}");
        assertThat(crash("main.o -Wl,--no-as-needed ./libearly.so", 139).err())
                .containsSubsequence("SIGSEGV", "called+0x", "in main.o", "early+0x", "in libearly.so");
    }

    @Test
    void lazyFunctionCrashes() {
        c("late", "static void inner(void) { *(volatile int *)0 = 1; } void late(void) { inner(); }", "-O0");
        c("main", "void late(void); int main(void) { late(); }");
        assertThat(crash("--lazy main.o late.o", 139).err())
                .containsSubsequence("inner+0x", "late+0x", "in late.o", "main+0x");
    }

    @ParameterizedTest
    @CsvSource({"x86_64-apple-macos11", "x86_64-pc-windows-msvc"})
    void otherFormatsHaveTheirNames(String target) {
        String source = "static void inner(void) { *(volatile int *)0 = 1; } int main(void) { inner(); }";
        shop.compile("clang-22", "main.c", source, "-O0", "--target=" + target);
        assertThat(functionsIn(crash("main.o", 139), "main.o")).startsWith("inner");
    }

    @Test
    void otherThreadsStopAtOnceThoughTheyBlockEverySignal() {
        c("main", """
                static void *crash(void *unused) { *(volatile int *)0 = 1; return unused; }
                int main(void) {
                    pthread_t thread;
                    sigset_t all;
                    struct sigaction now;
                    sigfillset(&all);
                    pthread_create(&thread, NULL, crash, NULL);
                    pthread_sigmask(SIG_BLOCK, &all, NULL);
                    do sigaction(SIGALRM, NULL, &now); while (now.sa_handler == SIG_DFL); /* the report has begun */
                    _exit(0);
                }""");
        assertThat(functionsIn(crash("main.o", 139), "main.o")).containsExactly("crash");
    }

    @Test
    void programSeesOnlyItsOwnActionsAndStacksAndItsChildrenCrashInSilence() {
        c("looks", """
                int is_default(int number) { struct sigaction now; sigaction(number, NULL, &now); return now.sa_handler == SIG_DFL; }
                """, "-fPIC");
        shared("looks");
        c("main", """
                #include <setjmp.h>
                #include <sys/resource.h>
                #include <sys/wait.h>
                int is_default(int);
                static sigjmp_buf back;
                static void leave(int number) { siglongjmp(back, number); }
                static int deep(int n) { return deep(n + 1) + n; }
                __attribute__((constructor)) static void up(void) { printf("%d", signal(SIGFPE, leave) == SIG_DFL); }
                int main(void) {
                    static char room[1 << 16];
                    stack_t before;
                    int status;
                    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, &before);
                    printf("%d%d%d", before.ss_flags == SS_DISABLE, is_default(SIGSEGV), is_default(SIGABRT));
                    if (!sigsetjmp(back, 1)) raise(SIGFPE);
                    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = leave, .sa_flags = SA_ONSTACK | SA_RESETHAND}, NULL);
                    if (!sigsetjmp(back, 1)) deep(0);
                    printf("%d%d", is_default(SIGSEGV), signal(SIGFPE, SIG_DFL) == leave);
                    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
                    if (!fork()) abort();
                    wait(&status);
                    printf(" %d", WTERMSIG(status));
                }""", "-O0");
        assertThat(shop.tenon("run main.o ./liblooks.so"))
                .isEqualTo(runNatively("main.o ./liblooks.so"))
                .isEqualTo(new Outcome(0, "111111 6", ""));
    }

    @Test
    void threadKeepsItsOwnAlternateStackWhileItEnds() {
        c("main", """
                #include <pthread.h>
                static char room[1 << 16];
                static pthread_key_t key;
                static void end(void *stack) { stack_t now; sigaltstack(NULL, &now); printf("%d", now.ss_sp == stack); }
                static void *run(void *unused) {
                    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
                    pthread_setspecific(key, room);
                    return unused;
                }
                int main(void) {
                    pthread_t thread;
                    pthread_key_create(&key, end);
                    pthread_create(&thread, NULL, run, NULL);
                    pthread_join(thread, NULL);
                }""");
        assertThat(shop.tenon("run main.o")).isEqualTo(runNatively("main.o")).isEqualTo(new Outcome(0, "1", ""));
    }

    @Test
    void handlerThatRestoresTheDefaultGetsTheReportAfterItsOwn() {
        c("main", """
                static void note(int number) { dprintf(1, "mine"); signal(number, SIG_DFL); }
                int main(void) { signal(SIGSEGV, note); *(volatile int *)0 = 1; }""");
        Outcome outcome = crash("main.o", 139);
        assertThat(outcome.out()).isEqualTo("mine");
        assertThat(functionsIn(outcome, "main.o")).containsExactly("main");
    }
}

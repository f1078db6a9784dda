package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A program finds the process as it would natively, whatever the JVM has done to it. */
class FreshProcessTest extends Toolbox {
    @Test
    void argumentsArriveByteForByte() {
        c("main", """
                int main(int argc, char **argv) {
                    while (*++argv) printf("[%s]", **argv == '\\xff' ? "not UTF-8" : *argv);
                    printf("%d", argc);
                }""");
        assertThat(shop.tenon("run main.o -- '' 'a b' -- --help @file '*' \"$(printf '\\377')\"")
                        .output())
                .isEqualTo("[][a b][--][--help][@file][*][not UTF-8]8");
    }

    @Test
    void environmentIsTheCallersAndNothingMore() {
        c("main", "int main(int argc, char **argv, char **envp) { while (*envp) puts(*envp++); }");
        String environment = sh("env -i PATH=/usr/bin WOOD=oak LC_ALL=xx_XX '%s' run main.o".formatted(TENON));
        assertThat(environment.lines().filter(line -> !line.startsWith("PWD=")))
                .containsExactlyInAnyOrder("PATH=/usr/bin", "WOOD=oak", "LC_ALL=xx_XX");
    }

    @Test
    void mainHasANativeSizedStack() {
        c("main", """
                int main(void) {
                    volatile char big[SIZE << 20];
                    for (long i = sizeof big - 1; i >= 0; i -= 1024) big[i] = 1;
                    printf("deep");
                }""", "-DSIZE=30");
        assertThat(sh("ulimit -s 32768; '%s' run main.o".formatted(TENON))).isEqualTo("deep");
    }

    @Test
    void constructorsAndMainShareAThread() {
        c("main", """
                static __thread int mark;
                __attribute__((constructor)) static void up(void) { mark = 1; }
                __attribute__((destructor)) static void down(void) { printf("%d", mark); }
                int main(void) { printf("%d", mark++); }""");
        assertPrints("main.o", "12");
    }

    @Test
    void noFloatingPointExceptionIsRaisedYet() {
        c("main", "#include <fenv.h>\nint main(void) { printf(\"%d\", fetestexcept(FE_ALL_EXCEPT)); }");
        assertPrints("main.o -lm", "0");
    }

    @Test
    void childrenInheritNoDescriptorOfTheJvms() {
        c("main", "int main(void) { return system(\"ls /proc/self/fd\"); }");
        assertSame(shop.tenon("run main.o"), runNatively("main.o"));
    }

    @Test
    void programMayCloseEveryDescriptorThatItDidNotOpen() {
        c("main", """
                #include <execinfo.h>
                int main(void) {
                    void *frame;
                    closefrom(3);
                    printf("%d %d %d", dup(0), backtrace(&frame, 1), dlopen("libz.so.1", RTLD_NOW) != NULL);
                }""");
        assertPrints("main.o", "3 1 1");
    }

    @Test
    void alarmInterruptsPause() {
        c("main", """
                static volatile sig_atomic_t rang;
                static void ring(int signal) { rang = signal; }
                int main(void) {
                    signal(SIGALRM, ring);
                    ualarm(20000, 20000);
                    int result = pause();
                    printf("%d %d %d", result, errno == EINTR, rang);
                }""");
        assertPrints("main.o", "-1 1 14");
    }

    @Test
    void sigwaitReceivesWhatIsSentToTheProcess() {
        c("main", """
                int main(void) {
                    int sent[] = {SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE, SIGTERM, SIGCHLD, SIGRTMAX}, got;
                    sigset_t all;
                    sigfillset(&all);
                    sigprocmask(SIG_BLOCK, &all, NULL);
                    for (int i = 0; i < 9; i++) kill(getpid(), sent[i]), usleep(2000), sigwait(&all, &got), printf("%d ", got);
                }""");
        assertPrints("main.o", "1 2 3 10 12 13 15 17 64 ");
    }

    /** Many run at once, so that some of their threads have to wait for a core. */
    @Test
    void noOtherThreadTakesSignalsOnABusyMachine() {
        c("main", """
                #include <glob.h>
                int main(void) {
                    glob_t threads;
                    char line[256];
                    unsigned long blocked;
                    int open = 0;
                    glob("/proc/self/task/*/status", 0, NULL, &threads);
                    for (char **path = threads.gl_pathv; *path; path++)
                        for (FILE *status = fopen(*path, "r"); status && fgets(line, sizeof line, status);)
                            open += sscanf(line, "SigBlk: %lx", &blocked) == 1 && !(blocked >> (SIGHUP - 1) & 1);
                    printf("%d", open);
                }""");
        String runs =
                "for job in 1 2 3 4; do for run in $(seq 10); do '%s' run main.o; done & done; wait".formatted(TENON);
        assertThat(sh(runs)).isEqualTo("1".repeat(40));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kill(getpid(), SIGTERM); pause()   | 143
            kill(getpid(), SIGABRT); pause()   | 134
            raise(SIGUSR2)                     | 140
            """)
    void signalEndsTheProgramWithNoReportFromTheJvm(String statement, int status) {
        c("main", """
                #include <sys/resource.h>
                int main(void) { setrlimit(RLIMIT_CORE, &(struct rlimit){0}); dprintf(1, "before"); %s; }""".formatted(statement));
        sh("gcc main.o -o native");
        assertThat(shop.tenon("run main.o"))
                .isEqualTo(shop.shell("exec ./native"))
                .isEqualTo(new Outcome(status, "before", ""));
    }

    @Test
    void writingToAClosedPipeEndsTheProgramUnlessTheCallerIgnoresThat() {
        c(
                "main",
                "int main(void) { int ends[2]; pipe(ends); close(ends[0]); return write(ends[1], \"x\", 1) < 0 ? 7 : 0; }");
        assertEnds("main.o", 141, "");
        assertThat(shop.shell("trap '' PIPE; exec '%s' run main.o".formatted(TENON))
                        .status())
                .isEqualTo(7);
    }

    @Test
    void pthreadExitInMainWaitsForTheOtherThreads() {
        c("main", """
                static pthread_t first;
                static void *outlive(void *unused) { pthread_join(first, NULL); printf("thread "); return NULL; }
                __attribute__((destructor)) static void down(void) { printf("destructor"); }
                int main(void) { pthread_t t; first = pthread_self(); pthread_create(&t, NULL, outlive, NULL); pthread_exit(NULL); }""");
        assertPrints("main.o", "thread destructor");
    }

    @Test
    void returnFromMainDoesNotWaitForThreadsAndFlushesFiles() {
        c("main", """
                static void *forever(void *unused) { for (;;) pause(); }
                int main(void) { pthread_t t; pthread_create(&t, NULL, forever, NULL); fputs("kept", fopen("log", "w")); return 300; }""");
        assertThat(shop.tenon("run main.o").status()).isEqualTo(44);
        assertThat(shop.path("log")).hasContent("kept");
    }

    @Test
    void programWaitsForItsOwnChildrenOnly() {
        shop.write("main.c", """
                #include <stdio.h>
                #include <stdlib.h>
                #include <sys/wait.h>
                int main(void) { printf("%d ", WEXITSTATUS(system("exit 3"))); printf("%d", wait(NULL)); }""");
        assertPrints("main.c", "3 -1");
    }
}

package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a process that is started for a program can give it. */
class RealProcessTest extends Toolbox {
    private static final String FAULTY = """
            #include <pthread.h>
            #include <stdlib.h>
            static int shared;
            static void *bump(void *unused) { shared++; return 0; }
            int main(int count, char **words) {
                pthread_t thread;
                pthread_create(&thread, 0, bump, 0);
                shared++;
                pthread_join(thread, 0);
                volatile int most = 2147483647;
                most += count;
                char *volatile block = malloc(4);
                block[3 + count] = 1;
                free(block);
            }""";

    private static final String RUNS_ITSELF = """
            int execl(const char *, const char *, ...), system(const char *), printf(const char *, ...), fflush(void *), sprintf(char *, const char *, ...), chdir(const char *);
            int main(int count, char **words) {
                char command[999];
                if (count > 1) return printf("%s ", words[1]) < 0;
                chdir("/");
                sprintf(command, "'%s' shell", words[0]);
                system(command);
                return execl("/proc/self/exe", words[0], "exe", (char *)0);
            }""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gcc      | address   | heap-buffer-overflow    | main.c:13
            gcc      | undefined | signed integer overflow | main.c:11
            gcc      | thread    | data race               | main.c:4
            clang-22 | address   | heap-buffer-overflow    | main.c:13
            clang-22 | thread    | data race               | main.c:4
            """)
    void sanitizerFindsItsFaultAndItsLine(String compiler, String sanitizer, String finding, String line) {
        shop.write("main.c", FAULTY);
        assertThat(shop.shell("CC=%s '%s' run -g -fsanitize=%s main.c".formatted(compiler, TENON, sanitizer))
                        .err())
                .contains(finding, line)
                .doesNotContain("tenon:");
    }

    @Test
    void executorRefusesASanitizerWithTheWayOut() {
        c("main", "int main(void) {}", "-fsanitize=address");
        assertThat(errorsOf("run --lazy main.o -lasan")).contains("AddressSanitizer", "no --lazy");
    }

    @Test
    void coverageIsWrittenAsAfterCompilingAndLinking() {
        shop.write("main.c", "int main(int count, char **words) {\nif (count > 1)\nreturn 1;\n}");
        assertThat(sh("'%1$s' run --coverage main.c && '%1$s' run --coverage main.c -- && ls && gcov -t main.c"
                        .formatted(TENON)))
                .startsWith("main.c\nmain.gcda\nmain.gcno\n")
                .containsPattern("#####: +3:return 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-ljemalloc", "-l:libjemalloc_pic.a -lm", "-Wl,--gc-sections -l:libjemalloc_pic.a -lm"})
    void allocatorOnTheLineServesTheCLibrary(String library) {
        c("main", """
                size_t sallocx(const void *, int);
                int main(void) {
                    char *line = NULL;
                    size_t size;
                    getline(&line, &size, fopen("/proc/self/stat", "r"));
                    printf("%zu", sallocx(strdup("seventeen letters"), 0));
                }""");
        assertPrints("main.o " + library, "32");
    }

    @ParameterizedTest
    @CsvSource({"'', 4096", "--lazy, 16"})
    void staticTlsHasTheSizeThatTheProgramNeeds(String option, int alignment) {
        c("main", """
                static __thread _Alignas(ALIGNMENT) char room[1 << 20] = {7};
                static void *look(void *unused) { printf("%d %d ", room[0]++, (int)((uintptr_t)room % ALIGNMENT)); return NULL; }
                int main(void) { pthread_t t; look(NULL); pthread_create(&t, NULL, look, NULL); pthread_join(t, NULL); }""", "-DALIGNMENT=" + alignment);
        assertThat(shop.tenon("run " + option + " main.o").output()).isEqualTo("7 0 7 0 ");
    }

    @Test
    void forkedChildPatchesItsOwnCode() {
        c("main", """
                #include <sys/mman.h>
                #include <sys/wait.h>
                __attribute__((noipa)) int one(void) { return 1; }
                int main(void) {
                    if (fork() == 0) {
                        mprotect((void *)((uintptr_t)one & -4096), 8192, PROT_READ | PROT_WRITE | PROT_EXEC);
                        memcpy(one, "\\xb8\\x02\\0\\0\\0\\xc3", 6);
                    }
                    wait(NULL);
                    printf("%d", one());
                }""");
        assertPrints("main.o", "21");
    }

    @ParameterizedTest
    @CsvSource({"x86_64-linux-gnu, ''", "x86_64-linux-gnu, --lazy", "x86_64-apple-macos11, ''"})
    void programRunsItselfAgainInEveryWay(String target, String option) {
        shop.compile("clang-22", "main.c", RUNS_ITSELF, "-w", "-fno-stack-protector", "--target=" + target);
        assertThat(shop.tenon("run " + option + " main.o").output()).isEqualTo("shell exe ");
    }

    @Test
    void deathTestsPassInBothStyles() {
        cxx("main", """
                #include <gtest/gtest.h>
                TEST(Death, Aborts) { EXPECT_EXIT(abort(), testing::KilledBySignal(SIGABRT), "^$"); }""", "-O0");
        for (String style : List.of("fast", "threadsafe")) {
            assertThat(shop.tenon("run main.o -lgtest_main -lgtest -lstdc++ -lm -- --gtest_death_test_style=" + style)
                            .output())
                    .contains("[  PASSED  ] 1 test");
        }
    }

    @ParameterizedTest
    @CsvSource({"x86_64-linux-gnu, '', false", "x86_64-apple-macos11, '', false", "x86_64-linux-gnu, --lazy, true"})
    void jvmLeavesUnlessItIsNeededAndIsNoChild(String target, String option, boolean stays) {
        shop.compile("clang-22", "main.c", """
                int system(const char *), wait(int *), dup(int), printf(const char *, ...);
                int main(void) {
                    int found = wait(0);
                    system("ls /proc/$PPID/task | wc -l; for i in $(seq PATIENCE); do"
                           " grep -qs \\"tenon.launche[r]=$PPID,\\" /proc/[0-9]*/cmdline || exit; sleep 0.05; done; echo stays");
                    printf("%d %d", found, dup(0));
                }""".replace("PATIENCE", stays ? "3" : "400"), "-w", "--target=" + target);
        assertThat(shop.tenon("run " + option + " main.o").output()).isEqualTo(stays ? "1\nstays\n-1 3" : "1\n-1 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--lazy"})
    void allThatAProcessInheritsIsTheCallers(String option) {
        c("main", """
                int main(int count, char **words, char **variables) {
                    while (*variables) puts(*variables++);
                    char row[256];
                    for (FILE *status = fopen("/proc/self/status", "r"); fgets(row, sizeof row, status);)
                        if (strstr(row, "Umask") || strstr(row, "SigBlk") || strstr(row, "SigIgn") || strstr(row, "Pnd")) fputs(row, stdout);
                    fflush(stdout);
                    return system("grep 'open files' /proc/$PPID/limits; cat <&7");
                }""");
        sh("gcc main.o -o native");
        String caller =
                "umask 027; ulimit -Sn 300; exec env --ignore-signal=HUP,PIPE --block-signal=USR1,CHLD -i Z=1 'odd name=2' GLIBC_TUNABLES=glibc.malloc.check=0:glibc.malloc.perturb=0 A=3 %s 7<main.c";
        assertThat(sh(caller.formatted("'" + TENON + "' run " + option + " main.o")))
                .isEqualTo(sh(caller.formatted("./native")));
    }

    @Test
    void executableIsRemovedAtExitOrByTheNextRun() {
        c(
                "main",
                "int main(int count, char **words) { printf(\"%s \", strrchr(words[0], '/')); fflush(stdout); if (count > 1) _exit(0); }");
        assertThat(sh("""
                mkdir tmp; export TMPDIR=$PWD/tmp
                '%1$s' run main.o; ls tmp | wc -l
                for run in 1 2 3; do '%1$s' run main.o -- abruptly; done; find tmp -type f | wc -l
                '%1$s' run missing.o 2>/dev/null || ls tmp | wc -l""".formatted(TENON))).isEqualTo("/main.o 0\n/main.o /main.o /main.o 1\n0\n");
    }

    @Test
    void commandThatIsKilledTakesItsJvmAlong() {
        assertThat(sh("""
                mkdir tmp; mkfifo never.o
                TMPDIR=$PWD/tmp '%s' run never.o & command=$!
                jvm() { grep -qs "tenon.launche[r]=$command," /proc/[0-9]*/cmdline; }
                until jvm; do sleep 0.02; done
                kill -9 $command
                while jvm || [ -n "$(ls tmp)" ]; do sleep 0.02; done; echo gone""".formatted(TENON))).isEqualTo("gone\n");
    }

    @Test
    void nestedFunctionGetsAnExecutableStack() {
        c("main", """
                __attribute__((noipa)) static int call(int (*function)(void)) { return function(); }
                int main(int count, char **words) { int inner(void) { return count + 1; } printf("%d", call(inner)); }""");
        assertPrints("main.o", "2");
    }

    @Test
    void libraryVariableIsCopiedOnlyWhereCodeNeedsThat() {
        c(
                "guarded",
                "__attribute__((visibility(\"protected\"))) int level = 1; int get(void) { return level; }",
                "-fPIC");
        shared("guarded");
        String main =
                "extern int level; int get(void); int *where = &level; int main(void) { level = 5; printf(\"%d %d\", get(), *where); }";
        c("main", main, "-fPIC");
        assertPrints("main.o libguarded.so -Wl,-rpath,.", "5 5");
        c("main", main, "-fPIE");
        assertThat(errorsOf("run main.o libguarded.so")).contains("needs a copy of 'level'", "-fPIC");
    }

    @Test
    void debuggerNeedsNoPluginAndNoWordAboutSignals() {
        shop.c(
                "main",
                "#include <stdio.h>\nstatic __thread int mark = 7; int square(int n) { return n * n + mark; }\nint main(void) { return square(3) != 16; }",
                "-O0",
                "-g3",
                "-gz");
        String commands =
                "-ex 'set breakpoint pending on' -ex 'break square' -ex run -ex backtrace -ex 'print mark' -ex 'print EOF' -ex continue";
        assertThat(sh("gdb -nx -batch %s --args '%s' run main.o".formatted(commands, TENON)))
                .containsSubsequence(
                        "square (n=3) at main.c:2", " in main () at main.c:3", "$1 = 7", "$2 = -1", "exited normally");
    }

    @Test
    void largeProgramIsWrittenWholeOnOneCoreToo() {
        c(
                "main",
                "const char *sqlite3_libversion(void); int sqlite3_open(const char *, void **);\n"
                        + "int main(void) { void *base; printf(\"%d %c\", sqlite3_open(\":memory:\", &base), *sqlite3_libversion()); }");
        assertThat(sh("JAVA_TOOL_OPTIONS=-XX:ActiveProcessorCount=1 '%s' run main.o -l:libsqlite3.a -lm"
                        .formatted(TENON)))
                .isEqualTo("0 3");
    }
}

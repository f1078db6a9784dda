package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run gives the same result with the server and without, whatever happens to that. */
class ServerTest extends Toolbox {
    private static RunningServer server;

    @BeforeAll
    static void start(@TempDir Path folder) {
        server = new RunningServer(folder, "");
    }

    @AfterAll
    static void stop() {
        server.close();
        assertThat(server.command("status")).isEqualTo(new Outcome(1, "no server is running\n", ""));
    }

    private Outcome served(String script) {
        return shop.run(server.environment, List.of("sh", "-ec", script));
    }

    /** Also checks how many links the server did. */
    private Outcome assertSameWithout(String script, int links) {
        long before = server.links();
        Outcome with = served(script);
        assertThat(server.links() - before).as("links, for %s", with).isEqualTo(links);
        assertThat(with).isEqualTo(served("unset XDG_RUNTIME_DIR; " + script));
        return with;
    }

    @Test
    void folderVariablesAndCompilerAreTheCallers() {
        shop.archive("libsix.a", c("six", "int six(void) { return 6; }"));
        c("seven", "int seven(void) { return 7; }", "-fPIC");
        shared("seven");
        sh(
                "mkdir deep; mv libsix.a deep; echo 'INPUT(libseven.so)' >deep/libscript.so; echo '-lsix -lscript -Wl,-rpath,$ORIGIN' >line");
        shop.write(
                "main.c",
                "#warning heard\nint six(void), seven(void); int main(void) { return six() * seven() + MORE; }");
        Outcome outcome = assertSameWithout("CC='cc -DMORE=1' LIBRARY_PATH=deep \"$TENON\" run main.c @line", 1);
        assertThat(outcome.status()).isEqualTo(43);
        assertThat(outcome.err()).containsOnlyOnce("#warning heard [");
    }

    @Test
    void errorsAreTheSame() {
        c("main", "int absent(void); int main(void) { return absent(); }");
        shop.write("broken.c", "int main(void) { return }");
        Outcome outcome = assertSameWithout(
                "for line in main.o 'main.o ./missing.o -lnone' broken.c --what; do \"$TENON\" run $line || echo $?; done",
                4);
        assertThat(outcome.out()).isEqualTo("125\n".repeat(4));
    }

    @Test
    void archiveThatChangesUnseenIsNotServedStale() throws InterruptedException {
        c("main", "int one(void), two(void); int main(void) { printf(\"%d\", one()); }");
        String padding = "char padding[200000] = {1};";
        shop.archive("new.a", c("member", "int two(void) { return 1; } int one(void) { return 2; }" + padding));
        shop.archive("libkept.a", c("member", "int one(void) { return 1; } int two(void) { return 2; }" + padding));
        Thread.sleep(2100); // Only an archive that has been left alone for a while is kept.
        assertThat(served("""
                "$TENON" run main.o libkept.a; "$TENON" run main.o libkept.a
                touch -r libkept.a new.a; test $(stat -c %s new.a) = $(stat -c %s libkept.a)
                dd if=new.a of=libkept.a conv=notrunc status=none; touch -r new.a libkept.a
                "$TENON" run main.o libkept.a""").output()).isEqualTo("112");
    }

    /** The server keeps a program's table of names, and the memory that it wrote the program from. */
    @Test
    void nothingOfAProgramsLastLinkShowsInTheNext() {
        shop.write("main.c", """
                #include <stdio.h>
                #include <string.h>
                int sqlite3_complete(const char *), sqlite3_libversion_number(void), own(void);
                __attribute__((weak)) int optional(void), sqlite3_open(const char *, void *);
                const char filler[1 << 20] = {[1 ... FILLED] = 1};
                #if ROUND == 1
                int own(void) { return 4; }
                int optional(void) { return 5; }
                #elif ROUND == 3
                int sqlite3_complete(const char *text) { return 9; }
                #endif
                int main(void) {
                    printf("%d %d %zu %d\\n", sqlite3_complete(";"), optional ? optional() : 0, strlen(filler + 1), !!sqlite3_open);
                #if ROUND == 4
                    return own();
                #endif
                }""");
        Outcome outcome = assertSameWithout("""
                for round in 1 2 3 4 1; do
                    cc -c -DROUND=$round -DFILLED=$((100 / round)) main.c
                    "$TENON" run main.o -l:libsqlite3.a -lm || echo refused
                done""", 5);
        assertThat(outcome.out()).matches("1 5 100 .\n1 0 50 .\n9 0 33 0\nrefused\n1 5 100 .\n");
        assertThat(outcome.err()).contains("undefined symbol 'own'");
    }

    /** The server keeps each member's names as its last link had them. */
    @Test
    void keptMemberShowsTheNamesThatItWinsInEachLink() throws InterruptedException {
        String padding = "char padding[200000] = {1};";
        shop.archive(
                "libkept.a",
                c(
                        "member",
                        "__attribute__((weak)) int first(void) { return 1; } int second(void) { return 2; }"
                                + padding));
        shop.write("main.c", """
                #define _GNU_SOURCE
                #include <dlfcn.h>
                #include <stdio.h>
                int first(void), second(void);
                #if OWN
                int first(void) { return 3; }
                #endif
                int main(void) {
                    Dl_info one, two;
                    dladdr(first, &one), dladdr(second, &two);
                    int (*found)(void) = dlsym(RTLD_DEFAULT, "first");
                    printf("%s %s %d;", one.dli_sname, two.dli_sname, found());
                }""");
        Thread.sleep(2100);
        assertThat(assertSameWithout("for own in 0 1 0; do \"$TENON\" run -DOWN=$own main.c libkept.a; done", 3)
                        .output())
                .isEqualTo("first second 1;first second 3;first second 1;");
    }

    /** There are more of them than the relocator remembers stubs. */
    @Test
    void eachOfThousandsOfImportsIsCalledThroughItsOwnStub() {
        c("many", forEach(3000, "int f%1$d(void) { return %1$d; }"), "-fPIC");
        shared("many");
        String check = "{ int f%1$d(void); wrong += f%1$d() != %1$d; }";
        c("other", "int other(void) { int wrong = 0; " + forEach(3000, check) + " return wrong; }");
        c(
                "main",
                "int other(void); int main(void) { int wrong = other(); " + forEach(3000, check)
                        + " printf(\"%d\", wrong); }");
        assertThat(assertSameWithout("for _ in 1 2; do \"$TENON\" run main.o other.o ./libmany.so; done", 2)
                        .output())
                .isEqualTo("00");
    }

    private static String forEach(int count, String line) {
        return IntStream.range(0, count).mapToObj(line::formatted).collect(Collectors.joining("\n"));
    }

    @Test
    void severalRunsWorkAtOnce() {
        c(
                "main",
                "int sqlite3_complete(const char *), number(void); int main(void) { printf(\"%d\\n\", number() * sqlite3_complete(\";\")); }");
        assertThat(served("""
                for n in 1 2 3 4 5 6; do mkdir $n; echo "int number(void) { return $n; }" >$n/n.c; done
                for n in 1 2 3 4 5 6; do (cd $n; "$TENON" run ../main.o n.c -l:libsqlite3.a -lm >out) & done; wait; cat ?/out""").output()).isEqualTo("1\n2\n3\n4\n5\n6\n");
    }

    @Test
    void whatOnlyTheCallersOwnJvmCanDoIsLeftToThat() {
        c("main", "int main(void) { printf(\"ran \"); }");
        // A process that has given up gaining privileges may be in a sandbox, which its server is not in.
        String otherwise = sh("grep NoNewPrivs /proc/self/status").contains("0")
                ? "setpriv --no-new-privs"
                : "JAVA_TOOL_OPTIONS=-Xss2m";
        assertThat(assertSameWithout("""
                "$TENON" run /dev/stdin <main.o
                "$TENON" run --lazy main.o
                "$TENON" run --plugin gdb main.o
                %s "$TENON" run main.o""".formatted(otherwise), 0).output()).isEqualTo("ran ".repeat(4));
    }

    @Test
    void serverThatHangsOrDiesIsDoneWithout(@TempDir Path folder) {
        c("main", "int main(void) { printf(\"ran \"); }");
        shop.write("main.c", "int main(void) { return __builtin_printf(\"too \") < 0; }");
        try (RunningServer doomed = new RunningServer(folder, "")) {
            String script = """
                    kill -STOP %1$d; "$TENON" run main.o; kill -CONT %1$d
                    CC='kill -9 %1$d 2>/dev/null; cc' "$TENON" run main.c
                    "$TENON" run main.o""".formatted(doomed.processId());
            assertThat(shop.run(doomed.environment, List.of("sh", "-ec", script))
                            .output())
                    .isEqualTo("ran too ran ");
        }
    }

    @Test
    void idleServerEndsAndLeavesNothing(@TempDir Path folder) throws InterruptedException {
        try (RunningServer idle = new RunningServer(folder, "--idle=3")) {
            assertThat(sh("stat -c %a " + folder + "/tenon")).isEqualTo("700\n");
            for (int i = 0; i < 100 && idle.command("status").status() == 0; i++) {
                Thread.sleep(300);
            }
            assertThat(folder.resolve("tenon")).isEmptyDirectory();
        }
    }

    @Test
    void folderThatOthersCanEnterIsRefused() {
        assertThat(shop.shell("mkdir -m 755 tenon; XDG_RUNTIME_DIR=$PWD '%s' server start".formatted(TENON))
                        .err())
                .contains("no private folder");
    }
}

package dev.tenon.tests.plugins;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.PluginSource;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A real gdb, on code that Tenon has linked. */
class GdbTest extends Toolbox {
    private Outcome debug(String commands, List<String> program) {
        return debugWith(
                commands, Stream.concat(Stream.of("--args"), program.stream()).toList());
    }

    /** gdb's own status, and its last words, depend on a race with the threads of a process that is ending. */
    private Outcome debugWith(String commands, List<String> options) {
        shop.write("commands", """
                set debuginfod enabled off
                set print thread-events off
                set breakpoint pending on
                handle SIGSEGV SIG64 nostop noprint pass
                """ + commands);
        List<String> line = new ArrayList<>(List.of("gdb", "-nx", "-batch", "-x", "commands"));
        line.addAll(options);
        return shop.run(Map.of(), line);
    }

    @Test
    void stopsAtASourceLineAndPrintsVariablesAndOptimizedCallers() {
        shop.c("leaf", """
                int tally = 5, common;
                int leaf(int n) {
                    int local = n * 3;
                    common = 9;
                    return local + tally;
                }
                """, "-g", "-O0", "-fcommon");
        shop.archive("libleaf.a", shop.path("leaf.o"));
        cxx("main", """
                extern "C" int leaf(int);
                [[gnu::noipa]] static int middle(int n) { volatile char room[5000]; room[n] = 1; return leaf(n) + room[n]; }
                static int early = middle(1);
                int main() { printf("result %d\\n", middle(14) + early); }
                """, "-g");
        Outcome gdb = debug("""
                break leaf.c:5
                run
                print local
                continue
                print local
                print tally
                print common
                backtrace 3
                set variable local = 100
                continue
                """, List.of(TENON, "run", "--plugin", "gdb", "main.o", "libleaf.a"));
        assertThat(gdb.out())
                .as(gdb.toString())
                .containsSubsequence(
                        "leaf (n=1) at leaf.c:5",
                        "$1 = 3\n",
                        "5\t    return local + tally;",
                        "$2 = 42\n$3 = 5\n$4 = 9\n",
                        "#1 ",
                        " in middle (",
                        "#2 ",
                        " in main () at main.cpp:4",
                        "result 115\n");
    }

    @Test
    void showsTheDefinitionThatWonAndNoWrongValueOfAThreadLocal() {
        shop.c("gnu", """
                __thread int shared = 5;
                static __thread int own = 6;
                __attribute__((weak)) int level = 1;
                int other(void);
                int main(void) {
                    return shared + own + level + other();
                }
                """, "-g", "-gz", "-O0");
        clang("llvm", "__thread int zero; int other(void) { return zero; }", "-g");
        shop.c("plain", "int level = 2; __thread int bare = 7;");
        List<String> line = new ArrayList<>(List.of("-ex", "print level"));
        for (String name : List.of("shared", "own", "zero", "(int) bare")) {
            line.addAll(List.of("-ex", "print " + name)); // An error would end a file of commands.
        }
        line.addAll(List.of("--args", TENON, "run", "--plugin", "gdb", "gnu.o", "llvm.o", "plain.o"));
        Outcome gdb = debugWith("break gnu.c:6\nrun\n", line);
        assertThat(gdb.out()).as(gdb.toString()).contains("$1 = 2\n").doesNotContain("$2");
        assertThat(gdb.err().lines())
                .filteredOn(text -> text.startsWith("Cannot access memory at address 0xdead"))
                .hasSize(3);
        assertThat(gdb.err()).contains("No symbol \"bare\"");
    }

    /** A page with a breakpoint is a private copy, which code that is linked later must not share. */
    @Test
    void followsCodeThatIsLinkedUnloadedAndReplaced() {
        shop.c("first", "int first(int n) {\nreturn n + 1;\n}", "-g", "-O0");
        shop.c("second", "int second(int n) {\nreturn n + 20;\n}", "-g", "-O0");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Outcome gdb = debug(
                """
                break first.c:2
                break second.c:2
                run
                continue
                continue
                info functions -n ^first$
                continue
                continue
                """,
                List.of(
                        java,
                        "--enable-native-access=ALL-UNNAMED",
                        "-XX:TieredStopAtLevel=1",
                        "-Dtenon.root=" + Workshop.ROOT,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Replacer.class.getName()));
        assertThat(gdb.out())
                .as(gdb.toString())
                .containsSubsequence("first (n=1)", "second (n=2)", "second (n=3)", "first (n=4)", "2 22 23 5\n")
                .doesNotContain("File first.c");
    }

    static final class Replacer {
        private Replacer() {}

        public static void main(String[] arguments) {
            String results;
            try (Session session =
                    Session.builder().plugin(PluginSource.builtIn("gdb")).open()) {
                Library library = session.newLibrary("debugged");
                Unit first = library.add(Path.of("first.o"));
                int a = callInt(library.findOrThrow("first"), 1);
                library.add(Path.of("second.o"));
                MemorySegment second = library.findOrThrow("second");
                int b = callInt(second, 2);
                first.close();
                int c = callInt(second, 3);
                library.add(Path.of("first.o"));
                results = a + " " + b + " " + c + " " + callInt(library.findOrThrow("first"), 4);
            }
            System.out.println(results);
        }
    }
}

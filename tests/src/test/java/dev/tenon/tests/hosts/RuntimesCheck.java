package dev.tenon.tests.hosts;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.ReplaceableUnit.StaticData;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the runtimes of Go, D and Haskell, and Boehm's collector, under the command and embedded. The sources have a {@code run}. */
class RuntimesCheck extends Toolbox {
    private static final Path SOURCES = Workshop.ROOT.resolve("tests/hosts/runtimes");
    private static final String GO_OUTPUT = """
            arguments: [%s] variable: hello page: 4096
            sum: 3040000 fault: true signal: user defined signal 1
            callbacks: 8 10
            """;

    @ParameterizedTest(name = "Go as a {0}")
    @CsvSource({"c-archive, libwork.a", "c-shared, libwork.so"})
    void goAsALibrary(String mode, String file) {
        buildGo("-buildmode=" + mode + " -o \"$out/" + file + "\"");
        assertRunsGo(main() + " ./" + file);
        // A shared library gets the JVM's own arguments, as after System.load.
        assertThat(embedded(file, "run spin").replaceFirst("\\[.* run spin]", "[]"))
                .isEqualTo(GO_OUTPUT.formatted(""));
    }

    @Test
    void goAsAProgram() {
        buildGo("-ldflags \"-linkmode=external -extld=$src/record-link\" -o \"$out/program\"");
        assertRunsGo("@kept/line");
    }

    private void buildGo(String options) {
        sh("out=$PWD src='" + SOURCES + "'; cd \"$src/go\"; KEPT=$out/kept go build -buildvcs=false " + options);
    }

    private void assertRunsGo(String line) {
        String expected = GO_OUTPUT.formatted("one two");
        assertThat(sh("gcc " + line + " -o native; GREETING=hello ./native one two"))
                .isEqualTo(expected);
        assertThat(sh("GREETING=hello '" + TENON + "' run " + line + " -- one two"))
                .isEqualTo(expected);
    }

    @ParameterizedTest(name = "Boehm''s collector from {0}, with {1}")
    @CsvSource({"libgc.so, -mcmodel=medium", "libgc.a, -fPIE", "libgc.a, -fno-pic"})
    void boehm(String library, String flag) {
        String expected = "intact: 500 500 500 500\n";
        sh("gcc -O2 -c " + flag + " '" + SOURCES + "/boehm/roots.c'");
        assertPrints((flag.equals("-fno-pic") ? "-no-pie " : "") + main() + " roots.o -l:" + library, expected);
        assertThat(embedded("roots.o -l:" + library, "run")).isEqualTo(expected);
    }

    @ParameterizedTest(name = "D with {0}")
    @CsvSource({"libgphobos.so", "libgphobos.a"})
    void d(String library) {
        String expected = "thread: 1 500\ncaught: core.exception.ArrayIndexError\nintact: 500 500\n";
        String inputs = "roots.o -l:" + library + " -lz";
        sh("gdc -O1 -fPIC -c '" + SOURCES + "/d/roots.d'");
        assertPrints(main() + " " + inputs + " -lm -lc", expected);
        assertThat(embedded(inputs, "run")).isEqualTo(expected);
    }

    @ParameterizedTest(name = "Haskell with {0}")
    @CsvSource({"-O", "-threaded", "-dynamic"})
    void haskell(String option) {
        sh("KEPT=$PWD/kept ghc -v0 " + option + " -outputdir . -pgml '" + SOURCES + "/record-link' '" + SOURCES
                + "/haskell/Main.hs' -o native");
        assertThat(shop.tenon("run @kept/line -- one").output())
                .endsWith("divide by zero\n[\"one\"]\n")
                .isEqualTo(sh("./native one"));
    }

    private String main() {
        sh("gcc -O2 -c '" + SOURCES + "/main.c'");
        return "main.o";
    }

    private String embedded(String inputs, String functions) {
        shop.c("neighbour", "__thread int own; int neighbour(void) { return own; }", "-fPIC");
        shop.c("version", "int version(void) { return 1; }");
        Outcome outcome = shop.java(Map.of("GREETING", "hello"), List.of(), Embedder.class, inputs, functions);
        return outcome.output();
    }

    /** Links beside other code that has thread-locals, calls, closes, and sees the JVM go on. */
    static final class Embedder {
        private Embedder() {}

        public static void main(String[] arguments) {
            try (Session session = Session.open()) {
                Library neighbour = session.newLibrary("neighbour");
                neighbour.add(Path.of("neighbour.o"));
                assertThat(callInt(neighbour, "neighbour")).isZero();
                Library library = session.newLibrary("guest");
                for (String input : arguments[0].split(" ", -1)) {
                    var _ = input.startsWith("-l")
                            ? library.addLibrary(input.substring(2))
                            : library.add(Path.of(input));
                }
                for (String function : arguments[1].split(" ", -1)) {
                    assertThat(callInt(library, function)).isZero();
                }
                library.close();
                scanThreads(neighbour);
            }
            assertThat(faults()).isEqualTo(1000);
        }

        /** The scan signals each thread that is running, which may be on a goroutine's small stack. */
        private static void scanThreads(Library library) {
            ReplaceableUnit unit = library.addReplaceable(Path.of("version.o"));
            assertThat(callInt(library, "version")).isOne();
            unit.replace(Path.of("version.o"), StaticData.KEPT);
            unit.reclaim();
        }

        /** The JVM takes these as signals, which a guest's handlers must pass on. */
        private static int faults() {
            List<String> words = new ArrayList<>();
            words.add(null);
            int caught = 0;
            for (int i = 0; i < 1000; i++) {
                try {
                    caught -= words.getFirst().length();
                } catch (NullPointerException _) {
                    caught++;
                }
            }
            System.gc();
            return caught;
        }
    }
}

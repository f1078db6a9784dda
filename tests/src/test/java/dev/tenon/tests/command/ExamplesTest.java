package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The commands that a newcomer is told to try. */
class ExamplesTest extends Toolbox {
    private static final Path EXAMPLES = Workshop.ROOT.resolve("examples");
    private static final Path JARS = Workshop.IMAGE.resolveSibling("jars");
    private static final Path JDK = Path.of(System.getProperty("java.home"), "bin");
    private static final Outcome SQUARES = new Outcome(0, """
            n = 1, square = 1
            n = 2, square = 4
            n = 3, square = 9
            n = 4, square = 16
            n = 5, square = 25
            status 0
            run is unloaded
            """, "");

    @Test
    void primesRunsThroughTheProjectsScript() {
        assertThat(shop.shell("cd '%s'; ./tenon run -O2 examples/primes.c -- 100".formatted(Workshop.ROOT)))
                .isEqualTo(new Outcome(0, "25 primes up to 100; the largest is 97\n", ""));
    }

    @Test
    void sqliteRunsOnTheClassPath() {
        compileQuery();
        assertThat(shop.shell("'%s/java' --enable-native-access=ALL-UNNAMED -cp '%s/*' '%s/Sqlite.java' query.o"
                        .formatted(JDK, JARS, EXAMPLES)))
                .isEqualTo(SQUARES);
    }

    @Test
    void sqliteRunsOnTheModulePathAndInTheImage() {
        compileQuery();
        sh("'%s/javac' -cp '%s/*' -d . '%s/Sqlite.java'".formatted(JDK, JARS, EXAMPLES));
        String modules = "-p '%s' --add-modules dev.tenon.core --enable-native-access=dev.tenon.host,dev.tenon.stubs"
                .formatted(JARS);
        String example = "--enable-native-access=ALL-UNNAMED -cp . Sqlite query.o";
        assertThat(shop.shell("'%s/java' %s %s".formatted(JDK, modules, example)))
                .isEqualTo(SQUARES);
        assertThat(shop.shell("'%s/bin/java' %s".formatted(Workshop.IMAGE, example)))
                .isEqualTo(SQUARES);
    }

    @Test
    void expressionEngineGivesOneAnswerBeforeAndAfterItsSwap() {
        long revenue = LongStream.range(0, 1_000_000)
                .filter(row -> row % 50 < 24)
                .map(row -> row % 1000 * (row % 50))
                .sum();
        assertThat(shop.shell("'%s/java' --enable-native-access=ALL-UNNAMED -cp '%s/*' '%s/Expressions.java'"
                                .formatted(JDK, JARS, EXAMPLES))
                        .out())
                .matches(
                        "scan 1: revenue %d in \\d+ us\nscan 200: revenue %d in \\d+ us\n".formatted(revenue, revenue));
    }

    @Test
    void helpAndVersionGoToStandardOutput() {
        assertThat(shop.tenon("--help").output()).contains("run", "link");
        assertThat(shop.tenon("run --help").output()).contains("LINK-LINE");
        assertThat(shop.tenon("--version").output()).matches("tenon \\d\\S+\n");
    }

    @Test
    void unknownSubcommandAndEmptyLineAreErrors() {
        assertThat(errorsOf("rnu main.o")).contains("rnu");
        assertThat(errorsOf("run")).contains("no input");
    }

    private void compileQuery() {
        sh("cc -O2 -c '%s/query.c'".formatted(EXAMPLES));
    }
}

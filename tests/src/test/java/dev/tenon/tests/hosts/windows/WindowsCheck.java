package dev.tenon.tests.hosts.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.SideBySide;
import dev.tenon.tests.hosts.Selection;
import dev.tenon.tests.hosts.TestRunner;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs Tenon's jars on a Windows JVM under Wine. {@code ./check hosts} sets that up, and {@code ./check} leaves it out. */
class WindowsCheck {
    @TestFactory
    Stream<DynamicTest> behavesAsWhenLinkedNatively(@TempDir Path folder) throws IOException {
        Map<String, SideBySide.Check> checks = new LinkedHashMap<>();
        checks.put("sessions", WindowsCheck::runSessions);
        Command.addTo(checks);
        Programs.addTo(checks);
        return SideBySide.run(folder, Selection.of(checks));
    }

    /** Builds the inputs of {@link SessionsOnWindows}, and runs it in a Windows JVM on this one's jars. */
    private static void runSessions(Workshop shop) {
        shop.run(
                        Map.of(),
                        List.of(Workshop.ROOT
                                .resolve("tests/hosts/windows/inputs/build")
                                .toString()))
                .output();
        String classPath = Stream.of(System.getProperty("java.class.path").split(":", -1))
                .filter(entry -> !entry.isEmpty())
                .map(entry -> Wine.pathOf(Path.of(entry)))
                .collect(Collectors.joining(";"));
        Outcome outcome = Wine.java(
                shop,
                List.of(
                        "--enable-native-access=ALL-UNNAMED",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-PrintWarnings",
                        "-cp",
                        classPath,
                        TestRunner.class.getName(),
                        SessionsOnWindows.class.getName()));
        assertThat(outcome.status()).as(outcome.out() + outcome.err()).isZero();
        System.out.println(
                "SessionsOnWindows: " + outcome.out().lines().toList().getLast());
    }
}

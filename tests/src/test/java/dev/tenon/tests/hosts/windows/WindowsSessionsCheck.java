package dev.tenon.tests.hosts.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.hosts.TestRunner;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds the inputs of {@link SessionsOnWindows}, and runs it in a Windows JVM on this one's jars. */
class WindowsSessionsCheck {
    @Test
    void sessionTestsPass(@TempDir Path folder) {
        Workshop shop = new Workshop(folder);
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
        System.out.print(outcome.out());
        assertThat(outcome.output()).contains("passed, 0 failed");
    }
}

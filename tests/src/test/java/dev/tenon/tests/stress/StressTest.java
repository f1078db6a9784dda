package dev.tenon.tests.stress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.api.Watchdog;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Processes;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs {@link Stress} in a JVM of its own. {@code -Dtenon.stress.seconds=600}, {@code -Dtenon.stress.gc=Z} or {@code G1},
 * and {@code -Dtenon.stress.seed=N} choose a long run.
 */
class StressTest {
    @Test
    void nothingHangsCrashesOrGoesWrong(@TempDir Path folder) {
        List<String> options = List.of(
                "-XX:+Use" + System.getProperty("tenon.stress.gc", "G1") + "GC",
                "-Dtenon.stress.seconds=" + Stress.SECONDS,
                "-Dtenon.stress.seed=" + Stress.SEED,
                "-Dtenon.patience=" + Watchdog.SECONDS);
        Workshop shop = new Workshop(folder, Stress.SECONDS + Watchdog.SECONDS + Processes.SECONDS);
        Outcome outcome = shop.java(options, Stress.class, folder.toString());
        assertThat(outcome.status()).as("%s%s", outcome.out(), outcome.err()).isZero();
        assertThat(outcome.out()).endsWith("all closed\n");
    }
}

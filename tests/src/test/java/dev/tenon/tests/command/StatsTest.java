package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tenon.tests.support.Outcome;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatsTest extends Toolbox {
    @Test
    void stepsGoToStandardErrorAndAddUp() {
        c("main", "int main(void) { printf(\"out\"); return 3; }");
        Outcome outcome = shop.tenon("run --stats main.o");
        assertThat(outcome.status()).isEqualTo(3);
        assertThat(outcome.out()).isEqualTo("out");
        assertThat(outcome.err())
                .containsSubsequence(
                        "open a session",
                        "read inputs",
                        "resolve",
                        "lay out",
                        "relocate",
                        "write the executable",
                        "in all");
        List<Double> millis = outcome.err()
                .lines()
                .map(line -> Double.valueOf(line.split(" +", -1)[1]))
                .toList();
        assertThat(millis).allMatch(time -> time >= 0);
        assertThat(millis.stream().mapToDouble(time -> time).sum()).isCloseTo(2 * millis.getLast(), within(1.0));
    }

    @Test
    void onlyRunHasThem() {
        c("main", "int main(void) { return 0; }");
        assertThat(errorsOf("link --stats main.o")).contains("--stats is for 'tenon run'");
        assertThat(errorsOf("link --lazy main.o")).contains("--lazy is for 'tenon run'");
        assertThat(errorsOf("link main.o -- x")).contains("-- is for 'tenon run'");
    }
}

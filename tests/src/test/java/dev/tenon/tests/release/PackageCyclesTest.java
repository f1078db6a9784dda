package dev.tenon.tests.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * No package depends on one that depends on it, with two exceptions that a sealed API makes necessary. {@code core} and
 * {@code core.spi} count as one, since callbacks are handed libraries, and libraries are handed callbacks. And a sealed
 * type names what implements it, as {@code Inspection}'s factories name what does their work.
 */
class PackageCyclesTest {

    private static final String API = "core";

    /** For each package, those that it uses, each with a class that does so. */
    private final Map<String, Map<String, String>> uses = new TreeMap<>();

    @Test
    void thereIsNoCycleAmongTenonsPackages() throws IOException {
        ClassGraph.ofTheJars().uses().forEach(this::note);

        assertThat(uses.get("platform/elf/link")).containsKeys("platform/elf/read", "jitlink/link", API);
        assertThat(usesOnCycles()).isEmpty();
    }

    @Test
    void aCycleThroughThreePackagesIsFound() {
        uses.putAll(Map.of("a", Map.of("b", "A"), "b", Map.of("c", "B"), "c", Map.of("a", "C", "d", "C")));
        assertThat(usesOnCycles()).containsExactly("A uses b", "B uses c", "C uses a");
    }

    private void note(String type, Set<String> used) {
        for (String other : used) {
            if (!packageOf(other).equals(packageOf(type))) {
                uses.computeIfAbsent(packageOf(type), _ -> new TreeMap<>()).put(packageOf(other), type);
            }
        }
    }

    private static String packageOf(String type) {
        return ClassGraph.packageOf(type).equals("core/spi") ? API : ClassGraph.packageOf(type);
    }

    private List<String> usesOnCycles() {
        List<String> found = new ArrayList<>();
        uses.forEach((user, used) -> used.forEach((target, example) -> {
            if (reaches(target, user, new HashSet<>())) {
                found.add(example + " uses " + target);
            }
        }));
        return found;
    }

    private boolean reaches(String from, String goal, Set<String> seen) {
        return from.equals(goal)
                || (seen.add(from)
                        && uses.getOrDefault(from, Map.of()).keySet().stream()
                                .anyMatch(next -> reaches(next, goal, seen)));
    }
}

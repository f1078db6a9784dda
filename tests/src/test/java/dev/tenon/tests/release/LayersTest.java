package dev.tenon.tests.release;

import static dev.tenon.tests.release.ClassGraph.packageOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The shape that docs/architecture.md describes. */
class LayersTest {
    /** A package may use those of earlier layers. Those of one layer do not use each other. */
    private static final List<Set<String>> KERNEL = List.of(
            Set.of("core/support"),
            Set.of("core/input"),
            Set.of("core/symbols"),
            Set.of("core/line"),
            Set.of("core/lifetime"),
            Set.of("core/batch"),
            Set.of("core/lto", "core/live", "core/bind", "core/jvm"),
            Set.of("core/session"));

    /** The public API, and the contract with the other modules. */
    private static final Set<String> OPEN = Set.of("core", "core/spi", "core/link");

    private static final int LARGEST_CYCLE = 12;

    private static ClassGraph graph;

    @BeforeAll
    static void readTheJars() throws IOException {
        graph = ClassGraph.ofTheJars();
    }

    @Test
    void everyPackageOfTheKernelIsInALayer() {
        assertThat(graph.uses().keySet().stream()
                        .map(ClassGraph::packageOf)
                        .filter(folder -> folder.startsWith("core/") && !OPEN.contains(folder))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(
                        KERNEL.stream().flatMap(Set::stream).toList());
    }

    @Test
    void theKernelIsUsedOnlyByItsLaterLayers() {
        assertThat(usesAgainstTheLayers(graph)).isEmpty();
    }

    @Test
    void aUseOfALaterLayerOfAnotherFeatureOrFromOutsideIsFound() {
        ClassGraph wrong = new ClassGraph(Map.of(
                "core/line/A", Set.of("core/batch/B", "core/symbols/C", "core/line/D"),
                "core/live/E", Set.of("core/lto/F"),
                "jitlink/G", Set.of("core/link/H", "core/support/I")));

        assertThat(usesAgainstTheLayers(wrong))
                .containsExactlyInAnyOrder(
                        "core/line/A uses core/batch/B",
                        "core/live/E uses core/lto/F",
                        "jitlink/G uses core/support/I");
    }

    @Test
    void cyclesWithinAPackageAreSmall() {
        assertThat(graph.cycleOf("core/symbols/LinkUnit")).contains("core/symbols/SymbolTable");
        assertThat(graph.uses().keySet().stream()
                        .map(graph::cycleOf)
                        .filter(cycle -> cycle.size() > LARGEST_CYCLE)
                        .distinct())
                .isEmpty();
    }

    private static List<String> usesAgainstTheLayers(ClassGraph classes) {
        return classes.uses().entrySet().stream()
                .flatMap(user -> user.getValue().stream()
                        .filter(used -> !packageOf(used).equals(packageOf(user.getKey())))
                        .filter(used -> layerOf(used) >= 0 && layerOf(used) >= layerOf(user.getKey()))
                        .map(used -> user.getKey() + " uses " + used))
                .toList();
    }

    /** -1 outside the kernel. */
    private static int layerOf(String type) {
        return IntStream.range(0, KERNEL.size())
                .filter(layer -> KERNEL.get(layer).contains(packageOf(type)))
                .findFirst()
                .orElse(-1);
    }
}

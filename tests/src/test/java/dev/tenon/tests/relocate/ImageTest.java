package dev.tenon.tests.relocate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.link.Definitions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of compiled C++ in a target, in each format. */
class ImageTest extends RelocatorFixture {
    private static final String VARIABLES = """
            extern "C" {
            void distant();
            inline constexpr long same[] = {1, 2, 3, 4};
            inline constexpr long edited[] = {1, 2, 3, EDIT};
            inline long state[] = {1, 2, 3, EDIT};
            inline void (*const table[])() = {distant, distant};
            const void *all[] = {same, edited, state, table};
            }
            """;

    private Path compile(String triple, String source, String... flags) {
        List<String> all = new ArrayList<>(List.of("--target=" + triple, "-std=c++17"));
        all.addAll(List.of(flags));
        return shop.compile("clang-22", "test.cc", source, all.toArray(String[]::new));
    }

    private boolean isOutdated(String name, Definitions newer) {
        return unit.image()
                .isOutdatedBy(LoneUnit.entryOf(unit.definitions(), name), newer, LoneUnit.entryOf(newer, name));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "x86_64-linux-gnu",
                "aarch64-linux-gnu",
                "x86_64-apple-macos11",
                "arm64-apple-macos11",
                "x86_64-pc-windows-msvc"
            })
    void constantIsOutdatedByOtherBytesOrByRelocations(String triple) {
        link(compile(triple, VARIABLES, "-DEDIT=4"));
        Definitions newer = read(compile(triple, VARIABLES, "-DEDIT=5"));

        assertThat(isOutdated("same", newer)).isFalse();
        assertThat(isOutdated("edited", newer)).isTrue();
        assertThat(isOutdated("table", newer)).isTrue();
        assertThat(isOutdated("state", newer)).as("writable").isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "x86_64-linux-gnu",
                "aarch64-linux-gnu",
                "x86_64-apple-macos11",
                "arm64-apple-macos11",
                "x86_64-pc-windows-msvc"
            })
    void linkThatRunsOutOfHeapGivesEverythingBack(String triple) {
        Path object =
                compile(triple, "extern \"C\" int distant(); int data[9] = {1}; int f() { return distant() + 1; }");
        for (int requests = 0; ; requests++) {
            target = new HeapTarget(BASE);
            target.requestsLeft = requests;
            try {
                link(object);
                assertThat(requests)
                        .as("the sections, a GOT entry, a stub, and making them runnable")
                        .isEqualTo(4);
                break;
            } catch (OutOfMemoryError _) {
                assertThat(target.allocated).isZero();
            }
        }
        unit.image().release();
        unit.image().release();
        assertThat(target.allocated).isZero();
    }
}

package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import org.junit.jupiter.api.Test;

/** {@code tenon link}. */
class LinkCommandTest extends Toolbox {
    private static final String TRACE = "fclose(fopen(\"ran\", \"w\"));";

    @Test
    void runsNoConstructorResolverOrMain() {
        c("plugin", "__attribute__((constructor)) void plugin(void) { %s }".formatted(TRACE), "-fPIC");
        shared("plugin");
        c("main", """
                void plugin(void);
                static void *choose(void) { %1$s return plugin; }
                void chosen(void) __attribute__((ifunc("choose")));
                __attribute__((constructor, destructor)) static void around(void) { %1$s }
                int main(void) { %1$s chosen(); }""".formatted(TRACE));
        assertThat(shop.tenon("link main.o ./libplugin.so")).isEqualTo(new Outcome(0, "", ""));
        assertThat(shop.path("ran")).doesNotExist();
    }

    @Test
    void needsNoMainButEveryOtherName() {
        c("part", "int missing(void); int part(void) { return missing(); }");
        c("missing", "int missing(void) { return 1; }");
        assertThat(shop.tenon("link part.o missing.o").output()).isEmpty();
        assertThat(errorsOf("link part.o")).contains("undefined symbol 'missing'");
    }

    @Test
    void whyGivesTheReferenceThatPulledEachMemberIn() {
        buildChain();
        assertThat(shop.tenon("link --why main.o libchain.a").output()).isEqualTo("""
                libchain.a(first.o): 'first()', referenced by main.o
                libchain.a(second.o): 'second', referenced by libchain.a(first.o)
                """);
    }

    @Test
    void mapListsUnitsSectionsAndNamesInLinkOrder() {
        buildChain();
        assertThat(shop.tenon("link --map main.o libchain.a").output())
                .containsSubsequence("main.o\n", " main\n", "libchain.a(first.o)\n", "libchain.a(second.o)\n")
                .containsPattern("\n  [0-9a-f]{16} +28 \\.data\n +second\n")
                .doesNotContain("unused");
    }

    @Test
    void mapCanGoToAFile() {
        buildChain();
        assertThat(shop.tenon("link -Wl,-Map=chain.map main.o libchain.a").output())
                .isEmpty();
        assertThat(shop.path("chain.map")).content().contains("libchain.a(second.o)");
    }

    private void buildChain() {
        cxx("main", "int first(); int main() { return first(); }");
        shop.archive(
                "libchain.a",
                c("second", "int second[10] = {1};"),
                c("unused", "int unused;"),
                cxx("first", "extern int second[]; int first() { return second[0]; }"));
    }
}

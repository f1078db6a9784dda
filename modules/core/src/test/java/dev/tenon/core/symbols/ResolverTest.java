package dev.tenon.core.symbols;

import static dev.tenon.core.link.LibraryRules.MemberOrder.SWEEP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.core.InputOption;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.line.ToyLibrary;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Which definition wins. The expectations are GNU ld's, which the tests of the ELF platform run beside Tenon. */
class ResolverTest {
    private final ToyLibrary library = new ToyLibrary(SWEEP);

    @ParameterizedTest
    @CsvSource({
        "T:x, W:x, first",
        "W:x, T:x, second",
        "W:x, W:x, first",
        "W:x, C:x:4, second",
        "C:x:4, W:x, first",
        "C:x:4, D:x, second",
        "D:x, C:x:8, first",
        "C:x:4, C:x:8, second",
        "C:x:8, C:x:8, first",
        "I:x, I:x, first",
        "U:x, W:x, second",
        "w:x, U:x, ''"
    })
    void theStrongerDefinitionWinsAndOtherwiseTheFirst(String first, String second, String winner) {
        library.object("first", first);
        library.object("second", second);

        assertThat(library.winnerOf("x")).isEqualTo(winner);
    }

    @Test
    void aDuplicateIsRefusedAndLeavesNoTrace() {
        library.object("first", "T:x W:y");

        LinkException failure =
                catchThrowableOfType(LinkException.class, () -> library.object("second", "T:y T:x T:z U:other"));

        assertThat(failure.problems()).singleElement().satisfies(problem -> {
            assertThat(problem.kind()).isEqualTo(Problem.Kind.DUPLICATE_SYMBOL);
            assertThat(problem.symbol()).isEqualTo("x");
            assertThat(problem.notes()).contains("first defined in first");
        });
        assertThat(library.winnerOf("y")).isEqualTo("first");
        assertThat(List.of("z", "other")).noneMatch(library::knows);
        assertThat(library.linkOrder()).containsExactly("first");
    }

    @Test
    void aDuplicateThatIsAllowedLosesUntilTheFirstGoes() {
        AddedInput first = library.object("first", "T:x");
        library.object("second", "T:x", InputOption.ALLOW_DUPLICATES);
        assertThat(library.winnerOf("x")).isEqualTo("first");

        library.remove(first);

        assertThat(library.winnerOf("x")).isEqualTo("second");
    }

    @Test
    void oneHiddenMentionHidesANameForAsLongAsItIsThere() {
        library.object("visible", "W:x");
        AddedInput hider = library.object("hider", "H:x");
        assertThat(library.exports("x")).isFalse();

        library.remove(hider);

        assertThat(library.exports("x")).isTrue();
    }

    @Test
    void wrappingRedirectsReferencesAndLeavesDefinitions() {
        ToyLibrary wrapping = new ToyLibrary(SWEEP, LibraryOption.wrap(List.of("f")));
        wrapping.object("main", "U:f");
        wrapping.archive("lib", List.of("wrapper=T:__wrap_f U:__real_f", "real=T:f"));

        assertThat(wrapping.linkOrder()).containsExactly("main", "lib(wrapper)", "lib(real)");
    }

    @Test
    void shadowedDefinitionsComeBackInTheirOrderWhicheverGoesFirst() {
        ToyLibrary shadowing = new ToyLibrary(SWEEP, LibraryOption.SHADOWING);
        shadowing.object("first", "T:x");
        AddedInput second = shadowing.object("second", "D:x");
        AddedInput third = shadowing.object("third", "T:x");
        shadowing.object("weak", "W:x");

        shadowing.remove(second);
        assertThat(shadowing.winnerOf("x")).isEqualTo("third");
        shadowing.remove(third);
        assertThat(shadowing.winnerOf("x")).isEqualTo("first");
    }

    @Test
    void aUnitThatIsAddedAgainTakesInlineFunctionsOverButNotVariables() {
        library.object("stays", "I:function S:variable");
        library.remove(library.object("old", "I:function S:variable"));

        AddedInput edited = library.object("edited", "I:function S:variable");
        library.object("later", "I:function");

        assertThat(library.winnerOf("function")).isEqualTo("edited");
        assertThat(library.winnerOf("variable")).isEqualTo("stays");
        library.remove(edited);
        assertThat(library.winnerOf("function")).isEqualTo("stays");
    }

    static IntStream seeds() {
        return IntStream.range(0, 50);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void winnersAfterRemovalsAreThoseOfALineThatNeverHadTheRemovedInputs(int seed) {
        Random random = new Random(seed);
        List<AddedInput> inputs = new ArrayList<>();
        List<String> texts = new ArrayList<>();
        for (int step = 0; step < 40; step++) {
            if (!inputs.isEmpty() && random.nextInt(3) == 0) {
                int chosen = random.nextInt(inputs.size());
                library.remove(inputs.remove(chosen));
                texts.remove(chosen);
            } else {
                texts.add(randomWord(random, "x") + " " + randomWord(random, "y"));
                inputs.add(library.object("o" + step, texts.getLast(), InputOption.ALLOW_DUPLICATES));
            }
        }

        ToyLibrary fresh = new ToyLibrary(SWEEP);
        for (int i = 0; i < inputs.size(); i++) {
            fresh.object(inputs.get(i).name(), texts.get(i), InputOption.ALLOW_DUPLICATES);
        }
        assertThat(List.of(library.winnerOf("x"), library.winnerOf("y")))
                .containsExactly(fresh.winnerOf("x"), fresh.winnerOf("y"));
        inputs.forEach(library::remove);
        assertThat(List.of("x", "y")).noneMatch(library::knows);
    }

    private static String randomWord(Random random, String name) {
        return List.of("U", "w", "W", "W", "C", "D").get(random.nextInt(6)) + ":" + name + ":"
                + (1 + random.nextInt(3));
    }
}

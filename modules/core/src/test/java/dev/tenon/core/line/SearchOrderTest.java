package dev.tenon.core.line;

import static dev.tenon.core.link.LibraryRules.MemberOrder.BREADTH_FIRST;
import static dev.tenon.core.link.LibraryRules.MemberOrder.DEPTH_FIRST;
import static dev.tenon.core.link.LibraryRules.MemberOrder.SWEEP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.link.LibraryRules.MemberOrder;
import dev.tenon.core.symbols.AddedInput;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Which members each order takes, and where they stand. The expectations are those of GNU ld, ld64.lld and lld-link, which the
 * differential tests run beside Tenon.
 */
class SearchOrderTest {
    @ParameterizedTest
    @CsvSource({
        "SWEEP, main lib(b) lib(a) lib(c) last",
        "DEPTH_FIRST, main lib(b) lib(c) lib(a) last",
        "BREADTH_FIRST, main last lib(b) lib(a) lib(c)"
    })
    void membersStandWhereTheNativeLinkerPutsThem(MemberOrder order, String expected) {
        ToyLibrary library = new ToyLibrary(order);
        library.object("main", "U:a U:b");
        library.archive("lib", List.of("c=T:c", "b=T:b", "a=T:a U:c", "unused=T:unused"));
        library.object("last", "T:last");

        assertThat(String.join(" ", library.linkOrder())).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"SWEEP, after(x)", "DEPTH_FIRST, before(x)", "BREADTH_FIRST, before(x)"})
    void onlyGnuLdPassesOverAnArchiveBeforeTheReferrer(MemberOrder order, String winner) {
        ToyLibrary library = new ToyLibrary(order);
        library.archive("before", List.of("x=T:x"));
        library.object("main", "U:x");
        library.archive("after", List.of("x=T:x"));

        assertThat(library.winnerOf("x")).isEqualTo(winner);
    }

    @ParameterizedTest
    @CsvSource({"SWEEP, ''", "DEPTH_FIRST, lib(x)", "BREADTH_FIRST, ''"})
    void onlyMachOTakesAMemberForAWeakReference(MemberOrder order, String winner) {
        ToyLibrary library = new ToyLibrary(order);
        library.object("main", "w:x");
        library.archive("lib", List.of("x=T:x"));

        assertThat(library.winnerOf("x")).isEqualTo(winner);
    }

    @ParameterizedTest
    @CsvSource({"SWEEP, D:x, lib(x)", "SWEEP, T:x, main", "SWEEP, C:x:8, main", "BREADTH_FIRST, D:x, main"})
    void onlyGnuLdTakesAMemberForACommonSymbolAndOnlyForAVariable(MemberOrder order, String member, String winner) {
        ToyLibrary library = new ToyLibrary(order);
        library.object("main", "C:x:4");
        library.archive("lib", List.of("x=" + member));

        assertThat(library.winnerOf("x")).isEqualTo(winner);
    }

    @Test
    void aGroupIsSearchedAgainBeforeTheArchiveThatFollowsIt() {
        ToyLibrary library = new ToyLibrary(SWEEP);
        InputOption group = InputOption.newGroup();
        library.object("main", "U:b");
        library.archive("one", List.of("a=T:a"), group);
        library.archive("two", List.of("b=T:b U:a"), group);
        library.archive("later", List.of("a=T:a"));

        assertThat(library.linkOrder()).containsExactly("main", "two(b)", "one(a)");
    }

    @Test
    void machOPutsAnObjectAfterTheMembersThatItPullsIn() {
        ToyLibrary library = new ToyLibrary(DEPTH_FIRST);
        library.archive("lib", List.of("a=T:a U:b", "b=T:b"));
        library.object("main", "U:a");

        assertThat(library.linkOrder()).containsExactly("lib(b)", "lib(a)", "main");
    }

    @Test
    void coffTakesAQueuedMemberEvenIfALaterObjectDefinesItsName() {
        ToyLibrary library = new ToyLibrary(BREADTH_FIRST);
        library.object("main", "U:x");
        library.archive("lib", List.of("x=W:x"));
        library.object("last", "T:x");

        assertThat(library.linkOrder()).containsExactly("main", "last", "lib(x)");
        assertThat(library.winnerOf("x")).isEqualTo("last");
    }

    @ParameterizedTest
    @EnumSource
    void aLookupTakesAMemberAndWhatThatNeeds(MemberOrder order) {
        ToyLibrary library = new ToyLibrary(order);
        library.archive("lib", List.of("b=T:b", "a=T:a U:b", "unused=T:unused"));

        assertThat(library.demand("a")).isEqualTo("lib(a)");
        assertThat(library.linkOrder()).containsExactlyInAnyOrder("lib(a)", "lib(b)");
    }

    @ParameterizedTest
    @EnumSource
    void membersThatWereNeverLinkedLeaveWithTheirLastReferrer(MemberOrder order) {
        ToyLibrary library = new ToyLibrary(order);
        AddedInput one = library.object("one", "U:a U:b");
        library.object("two", "U:b");
        AddedInput archive = library.archive("lib", List.of("a=T:a", "b=T:b"));

        library.remove(one);
        assertThat(library.linkOrder()).containsExactly("two", "lib(b)");
        library.remove(archive);
        assertThat(library.linkOrder()).containsExactly("two");
        assertThat(library.knows("a")).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void aLongChainOfMembersNeedsNoStack(MemberOrder order) {
        int length = 20_000;
        ToyLibrary library = new ToyLibrary(order);
        library.object("main", "U:f0");
        library.archive(
                "lib",
                IntStream.range(0, length)
                        .mapToObj(i -> "m" + i + "=T:f" + i + " U:f" + (i + 1))
                        .toList());

        assertThat(library.linkOrder()).hasSize(length + 1);
    }
}

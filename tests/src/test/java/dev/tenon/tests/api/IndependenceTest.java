package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.Unit;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens to one unit does not change what the others get. */
class IndependenceTest extends SessionFixture {
    private static final String WEAK_F = "__attribute__((weak)) int f(void) { return 2; }";

    private Path archiveWithF() {
        return shop.archive("libf.a", c("member", "int f(void) { return 1; }"));
    }

    @Test
    void closingAnUnrelatedUnitLeavesTheWinnerOfAName() {
        library.add(c("main", "int f(void); int run(void) { return f(); }"));
        library.add(archiveWithF());
        library.add(c("weak", WEAK_F));
        library.add(c("other", "int other;")).close();
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @Test
    void memberWhoseFirstUserClosedStillWinsForAnother() {
        Unit first = library.add(c("first", "int f(void); int first(void) { return f(); }"));
        library.add(c("second", "int f(void); int second(void) { return f(); }"));
        library.add(archiveWithF());
        library.add(c("weak", WEAK_F));
        assertThat(callInt(library, "first")).isEqualTo(1);
        first.close();
        assertThat(callInt(library, "second")).isEqualTo(1);
    }

    @Test
    void closingThePendingUserOfAMemberFreesItsNames() {
        Unit user = library.add(c("main", "int f(void); int run(void) { return f(); }"));
        library.add(archiveWithF());
        user.close();
        library.add(c("own", "int f(void) { return 3; }"));
        assertThat(callInt(library, "f")).isEqualTo(3);
    }

    @Test
    void weakReferenceDoesNotDecideForAStrongOne() {
        Library dice = newLibrary("dice");
        dice.add(shop.archive("libdice.a", c("dice", "int rand(void) { return 4; }")));
        library.linkAgainst(dice);
        library.add(c("weak", "int rand(void) __attribute__((weak)); int weakly(void) { return rand(); }"));
        library.add(c("strong", "int rand(void); int strongly(void) { return rand(); }"));
        library.initialize();
        assertThat(callInt(library, "weakly")).isEqualTo(4);
        assertThat(callInt(library, "strongly")).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void sharedLibraryIsUnloadedWhileAnotherStays(boolean oneBatch) {
        Path counter = shared("libcounter.so", c("counter", "int next(void) { static int n; return ++n; }", "-fPIC"));
        Unit unit = library.add(counter);
        if (!oneBatch) {
            library.initialize();
        }
        library.add(shared("libother.so", c("other", "int other(void) { return 7; }", "-fPIC")));
        assertThat(callInt(library, "other")).isEqualTo(7);
        assertThat(callInt(library, "next")).isEqualTo(1);
        unit.close();
        library.add(counter);
        assertThat(callInt(library, "next")).isEqualTo(1);
    }

    @Test
    void unitThatNeverStartedDoesNotStop() {
        Library failing = newLibrary("failing");
        failing.add(c("before", "ANNOUNCE(\"before\")"));
        failing.add(cxx("thrower", "struct T { T() { throw 1; } } t;"));
        failing.add(c("after", "ANNOUNCE(\"after\")"));
        assertFails(Problem.Kind.UNIT_FAILED, failing::initialize);
        failing.close();
        assertThat(notes).containsExactly("+before", "-before");
    }

    @Test
    void lateContributorThatLeavesAgainDoesNotScatterItsSection() {
        String entry = "__attribute__((used, section(\"entries\"))) static int entry = 5;";
        library.add(c("early", entry));
        library.initialize();
        library.add(c("late", entry)).close();
        library.add(
                c(
                        "count",
                        "extern int __start_entries[], __stop_entries[]; int count(void) { return __stop_entries - __start_entries; }"));
        assertThat(callInt(library, "count")).isEqualTo(1);
    }
}

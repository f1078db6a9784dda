package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.UNDEFINED_SYMBOL;
import static dev.tenon.core.SymbolState.INITIALIZED;
import static dev.tenon.core.SymbolState.READY;
import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Lease;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Unit;
import dev.tenon.tests.support.Workshop;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClosingTest extends SessionFixture {
    private Path counter() {
        return c("counter", "ANNOUNCE(\"counter\") int count = 10; int next(void) { return ++count; }");
    }

    private Path user() {
        return c("user", "ANNOUNCE(\"user\") int next(void); int use(void) { return next(); }");
    }

    @Test
    void namesCanBeDefinedAgainWithFreshState() {
        Path object = c("a", "static int zeroed, set = 10; int next(void) { return ++zeroed + ++set; }");
        for (int round = 0; round < 3; round++) {
            try (Unit _ = library.add(object)) {
                assertThat(callInt(library, "next")).isEqualTo(12);
                assertThat(callInt(library, "next")).isEqualTo(14);
            }
            assertThat(library.find("next")).isEmpty();
            assertThat(library.symbols()).isEmpty();
        }
    }

    @Test
    void handlesToUnloadedCodeThrow() {
        Unit unit = library.add(counter());
        MemorySegment next = library.findOrThrow("next");
        MemorySegment count = library.findOrThrow("count");
        unit.close();
        unit.close();
        library.add(counter());
        library.initialize();
        assertThatIllegalStateException().isThrownBy(() -> callInt(next, 0));
        assertThatIllegalStateException().isThrownBy(() -> contents(count).get(JAVA_INT, 0));
        assertThatIllegalStateException().isThrownBy(unit::lease);
        assertThat(notes).containsExactly("+counter", "-counter", "+counter");
    }

    @Test
    void closedLibraryAndSessionRefuseEverythingButClose() {
        Path object = counter();
        Unit unit = library.add(object);
        MemorySegment next = library.findOrThrow("next");
        session.close();
        List<ThrowingCallable> uses = List.of(
                () -> callInt(next, 0),
                () -> library.find("next"),
                () -> library.findAll(List.of(), READY),
                () -> join(library.findAsync("next")),
                () -> library.state("next"),
                () -> library.symbolAt(next.address()),
                () -> library.add(object),
                () -> library.define("x", next),
                () -> library.linkAgainst(_ -> Optional.empty()),
                library::initialize,
                library::symbols,
                library::memory,
                library::lease,
                library::check,
                () -> session.newLibrary("late"),
                () -> Upcalls.ofInt(session, x -> x, _ -> {}));
        assertThat(uses)
                .allSatisfy(use -> assertThatIllegalStateException()
                        .as("use %d", uses.indexOf(use))
                        .isThrownBy(use));
        unit.close();
        library.close();
        assertThat(notes).containsExactly("+counter", "-counter");
    }

    @Test
    void unitOfABatchClosesAlone() {
        Unit unit = library.add(counter());
        library.add(c("other", "ANNOUNCE(\"other\") int other(void) { return 5; }"));
        MemorySegment other = library.findOrThrow("other");
        unit.close();
        assertThat(notes).containsExactly("+counter", "+other", "-counter");
        assertThat(callInt(other, 0)).isEqualTo(5);
    }

    @Test
    void unitThatNeverStartedRunsNoDestructor() {
        Unit unit = library.add(counter());
        assertThat(library.find("next", READY)).isPresent();
        unit.close();
        library.initialize();
        assertThat(notes).isEmpty();
    }

    @Test
    void destructorsRunInTheOrderOfANativeProgram() {
        String source = """
                #include <stdlib.h>
                static struct Static { ~Static() { note("static " NAME); } } object;
                AT_EXIT(note("fini " NAME))
                __attribute__((destructor(101))) static void last(void) { note("last " NAME); }
                API int FUNCTION() { return atexit([] { note("atexit " NAME); }); }
                """;
        library.add(cxx("a", source, "-DNAME=\"a\"", "-DFUNCTION=a"));
        library.add(cxx("b", source, "-DNAME=\"b\"", "-DFUNCTION=b"));
        c(
                "main",
                "int puts(const char *), a(void), b(void); void note(const char *s) { puts(s); } int main(void) { a(); b(); a(); }");
        String natively = shop.shell("g++ main.o a.o b.o && " + Workshop.EMULATOR + " ./a.out")
                .output();
        List.of("a", "b", "a").forEach(name -> callInt(library, name));
        library.close();
        assertThat(notes).hasSize(9).isEqualTo(natively.lines().toList());
    }

    @Test
    void exitHandlersBelongToTheUnitThatRegisteredThem() {
        String source =
                "int atexit(void (*)(void)); static void bye(void) { note(\"NAME\"); } int NAME(void) { return atexit(bye); }";
        Unit a = library.add(c("a", source.replace("NAME", "a")));
        library.add(c("b", source.replace("NAME", "b")));
        List.of("a", "b").forEach(name -> callInt(library, name));
        a.close();
        assertThat(notes).containsExactly("a");
    }

    @Test
    void handlerThatADestructorRegistersRunsToo() {
        library.add(
                c("a", "int atexit(void (*)(void)); static void late(void) { note(\"late\"); } AT_EXIT(atexit(late))"));
        library.initialize();
        library.close();
        assertThat(notes).containsExactly("late");
    }

    @Test
    void eachUnitHasADsoHandleOfItsOwn() {
        library.add(c("a", "extern char __dso_handle; void *a = &__dso_handle;"));
        library.add(c("b", "extern char __dso_handle; void *b = &__dso_handle;"));
        library.initialize();
        assertThat(contents(library.findOrThrow("a")).get(JAVA_LONG, 0))
                .isNotZero()
                .isNotEqualTo(contents(library.findOrThrow("b")).get(JAVA_LONG, 0));
    }

    @Test
    void destructorMayLookUpNamesThatStay() {
        library.add(c("stays", "int stays(void) { return 8; }"));
        Unit unit = library.add(c("a", "AT_EXIT(note(hook(0) == 8 ? \"found\" : \"lost\"))"));
        library.findOrThrow(unit.initializerSymbol().orElseThrow());
        hook = _ -> callInt(library, "stays");
        unit.close();
        assertThat(notes).containsExactly("found");
    }

    @Test
    void closingDuringACallIsRefusedAndLosesNothing() {
        Unit unit = library.add(c("a", "ANNOUNCE(\"a\") int run(int x) { return hook(x) + 1; }"));
        MemorySegment run = library.findOrThrow("run");
        try (Gate gate = new Gate()) {
            hook = gate::pass;
            Future<Integer> call = start(() -> callInt(run, 1));
            gate.awaitArrival();
            assertThatIllegalStateException().isThrownBy(unit::close);
            assertThatIllegalStateException().isThrownBy(library::close);
            assertThatIllegalStateException().isThrownBy(session::close);
            gate.open();
            assertThat(join(call)).isEqualTo(2);
        }
        assertThat(callInt(run, 2)).isEqualTo(3);
        assertThat(callInt(library, "run")).isEqualTo(1);
        assertThat(notes).containsExactly("+a");
    }

    @Test
    void closeThatStopsAtABusyUnitCanBeRepeated() {
        library.add(c("busy", "ANNOUNCE(\"busy\") int run(int x) { return hook(x); }"));
        library.add(counter());
        assertThat(callInt(library, "next")).isEqualTo(11);
        hook = _ -> {
            assertThatIllegalStateException().isThrownBy(library::close);
            return callInt(library, "next");
        };
        assertThat(callInt(library, "run")).isEqualTo(12);
        library.close();
        assertThat(notes).containsExactly("+busy", "+counter", "-counter", "-busy");
    }

    @Test
    void unitCannotCloseWhileItStarts() {
        Unit unit = library.add(c("a", "AT_START(hook(0)) int a;"));
        hook = _ -> {
            assertThatIllegalStateException().isThrownBy(unit::close).withMessageContaining("started");
            notes.add("refused");
            return 0;
        };
        assertThat(library.find("a")).isPresent();
        assertThat(notes).containsExactly("refused");
    }

    @Test
    void refusalNamesTheDependents() {
        Library base = newLibrary("base");
        Unit counter = base.add(counter());
        library.linkAgainst(base);
        Unit user = library.add(user());
        assertThat(callInt(library, "use")).isEqualTo(11);
        MemorySegment next = base.findOrThrow("next");
        assertThatIllegalStateException().isThrownBy(counter::close).withMessageContaining("user.o");
        assertThatIllegalStateException().isThrownBy(base::close).withMessageContainingAll("user.o", "main");
        assertThatIllegalStateException().isThrownBy(() -> counter.closeWhenIdle(Duration.ofDays(1)));
        assertThat(callInt(next, 0)).isEqualTo(12);
        user.close();
        base.close();
        assertThat(notes).containsExactly("+counter", "+user", "-user", "-counter");
    }

    @Test
    void definitionCannotCloseUnderItsUser() {
        Unit definition = library.define("next", Upcalls.ofInt(session, _ -> 1, Throwable::printStackTrace));
        library.add(user());
        library.initialize();
        assertThatIllegalStateException().isThrownBy(definition::close).withMessageContaining("user.o");
    }

    @Test
    void userThatIsNotLinkedIsNoDependent() {
        Unit counter = library.add(counter());
        library.initialize();
        library.add(user());
        counter.close();
        assertFails(UNDEFINED_SYMBOL, () -> library.find("use"));
    }

    @Test
    void unitsInACycleCloseTogether() {
        Unit even = library.add(
                c("even", "ANNOUNCE(\"even\") int odd(int); int even(int n) { return n ? odd(n - 1) : 1; }"));
        library.add(c("odd", "ANNOUNCE(\"odd\") int even(int); int odd(int n) { return n ? even(n - 1) : 0; }"));
        MemorySegment odd = library.findOrThrow("odd");
        even.close();
        assertThat(notes).containsExactly("+even", "+odd", "-odd", "-even");
        assertThat(library.symbols()).isEmpty();
        assertThatIllegalStateException().isThrownBy(() -> callInt(odd, 1));
    }

    @Test
    void leaseKeepsCodeLoadedUntilTheLastOneEnds() {
        Unit unit = library.add(counter());
        library.initialize();
        Lease first = unit.lease();
        try (Lease _ = unit.lease()) {
            first.close();
            first.close();
            assertThatIllegalStateException().isThrownBy(unit::close).withMessageContaining("leased");
            assertThatIllegalStateException().isThrownBy(library::close);
            assertThatIllegalStateException().isThrownBy(session::close);
        }
        try (Lease _ = library.lease()) {
            assertThatIllegalStateException().isThrownBy(unit::close);
        }
        assertThat(callInt(library, "next")).isEqualTo(11);
        unit.close();
        assertThat(notes).containsExactly("+counter", "-counter");
    }

    @Test
    void closeWhenIdleWaitsForACall() throws InterruptedException {
        Unit unit = library.add(
                c("a", "AT_EXIT(note(\"closed\")) int run(int x) { hook(x); note(\"returning\"); return x; }"));
        try (Gate gate = new Gate()) {
            hook = gate::pass;
            Future<Integer> call = start(() -> callInt(library, "run"));
            gate.awaitArrival();
            assertThat(unit.closeWhenIdle(Duration.ofMillis(20))).isFalse();
            assertThat(library.closeWhenIdle(Duration.ZERO)).isFalse();
            assertThat(session.closeWhenIdle(Duration.ZERO)).isFalse();
            Future<Boolean> closing = start(() -> unit.closeWhenIdle(Duration.ofSeconds(Long.MAX_VALUE)));
            gate.open();
            assertThat(join(closing)).isTrue();
            assertThat(join(call)).isZero();
        }
        assertThat(notes).containsExactly("returning", "closed");
    }

    @Test
    void closeWhenIdleCanBeInterrupted() {
        try (Lease _ = library.lease()) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> library.closeWhenIdle(Duration.ofDays(1)))
                    .isInstanceOf(InterruptedException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @InProcess("the JDK's hold on an arena")
    void tiedLibraryClosesWithItsArena(boolean confined) {
        Library tied;
        MemorySegment next;
        try (Arena arena = confined ? Arena.ofConfined() : Arena.ofShared()) {
            tied = newLibrary("tied", LibraryOption.tiedTo(arena));
            Unit unit = tied.add(counter());
            next = tied.findOrThrow("next");
            assertThat(next.scope()).isEqualTo(arena.scope());
            assertThatIllegalStateException().isThrownBy(unit::close).withMessageContaining("arena");
            assertThat(callInt(next, 0)).isEqualTo(11);
        }
        assertThat(notes).containsExactly("+counter", "-counter");
        assertThatIllegalStateException().isThrownBy(() -> callInt(next, 0));
        assertThatIllegalStateException().isThrownBy(() -> tied.find("next"));
    }

    @Test
    void tiedLibraryOutlivesItsArenaWhileNeededOrLeased() {
        Unit user = library.add(user());
        Lease lease;
        try (Arena arena = Arena.ofConfined()) {
            Library tied = newLibrary("tied", LibraryOption.tiedTo(arena));
            tied.add(counter());
            library.linkAgainst(tied);
            library.initialize();
            lease = tied.lease();
        }
        assertThat(callInt(library, "use")).isEqualTo(11);
        user.close();
        assertThat(notes).doesNotContain("-counter");
        lease.close();
        assertThat(notes).endsWith("-user", "-counter");
    }

    @Test
    void arenaMayCloseAfterTheSessionIfNoAddressWasHandedOut() {
        try (Arena arena = Arena.ofConfined()) {
            Library tied = newLibrary("tied", LibraryOption.tiedTo(arena));
            tied.add(counter());
            tied.initialize();
            session.close();
        }
        assertThat(notes).containsExactly("+counter", "-counter");
    }

    @Test
    void closingOneLibraryOfACycleTakesOnlyTheCycleFromTheOther() {
        Library other = newLibrary("other");
        library.linkAgainst(other);
        other.linkAgainst(library);
        library.add(c("even", "int odd(int); int even(int n) { return n ? odd(n - 1) : 1; }"));
        other.add(c("odd", "int even(int); int odd(int n) { return n ? even(n - 1) : 0; }"));
        other.add(counter());
        library.initialize();
        library.close();
        assertThat(other.find("odd")).isEmpty();
        assertThat(callInt(other, "next")).isEqualTo(11);
    }

    @Test
    void destructorMayCloseAnotherUnitButNotWhatItNeeds() {
        Unit counter = library.add(counter());
        Unit other = library.add(c("other", "AT_EXIT(note(\"-other\"))"));
        Unit unit = library.add(c("a", "int next(void); AT_EXIT(hook(0); note(next() == 11 ? \"-a\" : \"wrong\"))"));
        library.initialize();
        hook = _ -> {
            unit.close();
            other.close();
            assertThatIllegalStateException().isThrownBy(counter::close);
            assertThatIllegalStateException().isThrownBy(library::close);
            assertThatIllegalStateException().isThrownBy(session::close);
            return 0;
        };
        unit.close();
        assertThat(notes).containsExactly("+counter", "-other", "-a");
    }

    @Test
    void confinedArenaConfinesLookupsAndLosesNothing() {
        try (Arena arena = Arena.ofConfined()) {
            Library tied = newLibrary("tied", LibraryOption.tiedTo(arena));
            tied.add(counter());
            assertThatThrownBy(() -> join(start(() -> callInt(tied, "next")))).isInstanceOf(WrongThreadException.class);
            assertThat(callInt(tied, "next")).isEqualTo(11);
        }
        assertThat(notes).containsExactly("+counter", "-counter");
    }

    @Test
    void archiveInACycleWithAnObjectClosesWithItEvenIfItsMemberWasFound() {
        Unit even = library.add(c("even", "int odd(int); int even(int n) { return n ? odd(n - 1) : 1; }"));
        library.add(shop.archive("lib.a", c("odd", "int even(int); int odd(int n) { return n ? even(n - 1) : 0; }")));
        MemorySegment odd = library.findOrThrow("odd");
        even.close();
        assertThatIllegalStateException().isThrownBy(() -> callInt(odd, 1));
    }

    @Test
    void archivesInACycleCanBeClosedAfterBothWereFound() {
        Unit even = library.add(
                shop.archive("libeven.a", c("even", "int odd(int); int even(int n) { return n ? odd(n - 1) : 1; }")));
        library.add(
                shop.archive("libodd.a", c("odd", "int even(int); int odd(int n) { return n ? even(n - 1) : 0; }")));
        MemorySegment odd = library.findAll(List.of("even", "odd"), INITIALIZED).get("odd");
        even.close();
        assertThatIllegalStateException().isThrownBy(() -> callInt(odd, 1));
        assertThat(library.memory()).isEqualTo(MemoryUse.NONE);
    }

    @Test
    void dependentCycleThroughAMemberIsNotClosedUnasked() {
        Unit counter = library.add(counter());
        library.add(c("even", "int odd(int); int even(int n) { return n ? odd(n - 1) : 1; }"));
        library.add(shop.archive(
                "lib.a", c("odd", "int even(int), next(void); int odd(int n) { return n ? even(n - 1) : next(); }")));
        MemorySegment even = library.findOrThrow("even");
        assertThatIllegalStateException().isThrownBy(counter::close).withMessageContaining("even.o");
        assertThat(callInt(even, 1)).isEqualTo(11);
    }
}

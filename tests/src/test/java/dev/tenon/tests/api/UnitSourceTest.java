package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.DUPLICATE_SYMBOL;
import static dev.tenon.core.Problem.Kind.UNDEFINED_SYMBOL;
import static dev.tenon.core.Problem.Kind.UNIT_FAILED;
import static dev.tenon.core.SymbolState.FAILED;
import static dev.tenon.core.SymbolState.INITIALIZED;
import static dev.tenon.core.SymbolState.MATERIALIZING;
import static dev.tenon.core.SymbolState.NEVER_SEARCHED;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tenon.core.Symbol;
import dev.tenon.core.Unit;
import dev.tenon.core.spi.Responsibility;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class UnitSourceTest extends SessionFixture {
    private final AtomicInteger productions = new AtomicInteger();

    private Consumer<Responsibility> supplying(String source) {
        return owed -> owed.supplyObject(bytes(c("generated" + productions.incrementAndGet(), source)));
    }

    @Test
    void isProducedOnceWhenFirstNeeded() {
        library.add(new Generator("pair", List.of("f", "g"), false, owed -> {
            assertThat(owed.symbols()).containsExactlyInAnyOrder("f", "g");
            assertThat(library.state("g")).contains(MATERIALIZING);
            supplying("int f(void) { return 1; } int g(void) { return 2; }").accept(owed);
        }));
        library.add(c("other", "int other;"));
        library.findOrThrow("other");
        assertThat(library.symbols()).contains(new Symbol("f", Symbol.Kind.FUNCTION, 0, NEVER_SEARCHED, "pair"));
        assertThat(productions).hasValue(0);
        assertThat(callInt(library, "f") + callInt(library, "g")).isEqualTo(3);
        assertThat(productions).hasValue(1);
    }

    @Test
    void maySupplyAddresses() {
        library.add(Generator.of(
                "twice",
                owed -> owed.supplyAddresses(
                        Map.of("twice", Upcalls.ofInt(session, x -> 2 * x, Throwable::printStackTrace)))));
        library.add(c("a", "int twice(int); int run(void) { return twice(21); }"));
        assertThat(callInt(library, "run")).isEqualTo(42);
    }

    @Test
    void producedObjectMayReferToMoreGeneratorsMembersAndTheRuntime() {
        library.add(Generator.of(
                "f", supplying("int g(void), getpid(void); int f(void) { return g() + !!getpid(); } int extra;")));
        library.add(Generator.of("g", supplying("int member(void); int g(void) { return member() + 10; }")));
        library.add(shop.archive("lib.a", c("member", "int member(void) { return 100; }")));
        assertThat(callInt(library, "f")).isEqualTo(111);
        assertThat(library.find("extra")).isPresent();
    }

    @Test
    void generatorsMayReferToEachOther() {
        library.add(Generator.of("even", supplying("int odd(int); int even(int n) { return n ? odd(n - 1) : 1; }")));
        library.add(Generator.of("odd", supplying("int even(int); int odd(int n) { return n ? even(n - 1) : 0; }")));
        assertThat(callInt(library.findOrThrow("odd"), 7)).isEqualTo(1);
    }

    @Test
    void producerMayAddAndLookUpOtherNames() {
        library.add(Generator.of("f", owed -> {
            library.add(c("constant", "int constant(void) { return 6; }"));
            supplying("int f(void) { return " + callInt(library, "constant") + " * 7; }")
                    .accept(owed);
        }));
        assertThat(callInt(library, "f")).isEqualTo(42);
    }

    @Test
    void eagerProducerMayLookUpOtherNames() {
        library.add(c("constant", "int constant(void) { return 6; }"));
        library.add(new Generator(
                "eager",
                List.of("f"),
                true,
                owed -> supplying("ANNOUNCE(\"f\") int f(void) { return " + callInt(library, "constant") + "; }")
                        .accept(owed)));
        assertThat(callInt(library, "f")).isEqualTo(6);
        assertThat(notes).containsExactly("+f");
    }

    @Test
    void producerThatLooksUpItsOwnNameFails() {
        library.add(Generator.of("f", _ -> library.findOrThrow("f")));
        assertThat(assertFails(UNIT_FAILED, () -> library.find("f"))).hasMessageContaining("deadlock");
    }

    @Test
    void unitWithAnInitializerIsProducedWithTheNextLink() {
        Unit unit = library.add(new Generator("eager", List.of(), true, supplying("ANNOUNCE(\"eager\")")));
        String initializer = unit.initializerSymbol().orElseThrow();
        library.add(c("other", "int other;"));
        library.findOrThrow("other");
        assertThat(library.state(initializer)).contains(INITIALIZED);
        unit.close();
        assertThat(notes).containsExactly("+eager", "-eager");
    }

    @Test
    void constructorThatWasNotDeclaredStillRuns() {
        library.add(Generator.of("f", supplying("ANNOUNCE(\"f\") int f(void) { return 1; }")));
        library.findOrThrow("f");
        assertThat(notes).containsExactly("+f");
    }

    @Test
    void failureReachesEveryUserAndIsRetriedOnlyAfterAnAdd() {
        Exception cause = new IOException("syntax error");
        library.add(Generator.of("f", owed -> {
            if (productions.getAndIncrement() == 0) {
                owed.fail(cause);
            } else {
                supplying("int f(void) { return 1; }").accept(owed);
            }
        }));
        library.add(c("user", "int f(void); int user(void) { return f(); }"));
        assertThat(assertFails(UNIT_FAILED, () -> library.find("f"))).cause().isSameAs(cause);
        assertThat(assertFails(UNIT_FAILED, () -> library.find("user"))).cause().isSameAs(cause);
        assertThat(library.state("f")).contains(FAILED);
        assertThat(productions).hasValue(1);
        library.add(c("unrelated", "int unrelated;"));
        assertThat(callInt(library, "user")).isEqualTo(1);
    }

    @Test
    void throwingCountsAsFailing() {
        Error cause = new StackOverflowError();
        library.add(Generator.of("f", _ -> {
            throw cause;
        }));
        assertThat(assertFails(UNIT_FAILED, () -> library.find("f"))).cause().isSameAs(cause);
    }

    @Test
    void unitFailsUnlessItSuppliesAllThatItDeclared() {
        library.add(Generator.of("silent", _ -> {}));
        library.add(Generator.of("no_address", owed -> owed.supplyAddresses(Map.of())));
        library.add(Generator.of("not_in_object", supplying("int other;")));
        for (String name : List.of("silent", "no_address", "not_in_object")) {
            assertThat(assertFails(UNIT_FAILED, () -> library.find(name))).hasMessageContaining(name);
        }
        assertThat(library.find("other")).isEmpty();
    }

    @Test
    void producedObjectMayNotRedefineAName() {
        library.add(c("a", "int taken = 1;"));
        library.add(Generator.of("f", supplying("int taken = 2; int f(void) { return 0; }")));
        assertFails(DUPLICATE_SYMBOL, () -> library.find("f"));
        assertThat(contents(library.findOrThrow("taken")).get(JAVA_INT, 0)).isEqualTo(1);
    }

    @Test
    void responsibilityIsSettledOnce() {
        AtomicReference<Responsibility> kept = new AtomicReference<>();
        library.add(Generator.of("f", owed -> {
            kept.set(owed);
            supplying("int f(void) { return 1; }").accept(owed);
            assertThatIllegalStateException().isThrownBy(() -> owed.fail(new Exception()));
        }));
        assertThat(callInt(library, "f")).isEqualTo(1);
        assertThatIllegalStateException().isThrownBy(() -> kept.get().supplyAddresses(Map.of()));
    }

    @Test
    void resultIsKeptWhenItsBatchFails() {
        library.add(Generator.of("f", supplying("int late(void); int f(void) { return late(); }")));
        assertFails(UNDEFINED_SYMBOL, () -> library.find("f"));
        library.add(c("late", "int late(void) { return 2; }"));
        assertThat(callInt(library, "f")).isEqualTo(2);
        assertThat(productions).hasValue(1);
    }

    @Test
    void unitThatClosesUnusedIsNeverProduced() {
        library.add(new Generator("eager", List.of("f"), true, supplying(""))).close();
        library.initialize();
        assertThat(library.find("f")).isEmpty();
        assertThat(productions).hasValue(0);
    }
}

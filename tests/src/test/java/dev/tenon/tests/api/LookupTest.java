package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.ALREADY_BOUND;
import static dev.tenon.core.Problem.Kind.UNDEFINED_SYMBOL;
import static dev.tenon.core.Problem.Kind.UNSUPPORTED;
import static dev.tenon.core.SymbolState.INITIALIZED;
import static dev.tenon.core.SymbolState.NEVER_SEARCHED;
import static dev.tenon.core.SymbolState.READY;
import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Session;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LookupTest extends SessionFixture {

    @Test
    void findRunsConstructorsBeforeItReturns() {
        library.add(c("a", "static int value; AT_START(value = hook(7)) int get(void) { return value; }"));
        assertThat(library.state("get")).contains(NEVER_SEARCHED);
        assertThat(callInt(library, "get")).isEqualTo(7);
        assertThat(library.state("get")).contains(INITIALIZED);
    }

    @Test
    void findAnswersOnlyForTheLibrarysOwnExportedNames() {
        Library other = newLibrary("other");
        other.add(c("other", "int theirs(void) { return 1; }"));
        library.linkAgainst(other);
        library.add(c("a", """
                #include <stdlib.h>
                int theirs(void);
                __attribute__((used)) static int local;
                __attribute__((visibility("hidden"))) int hidden;
                int run(void) { return theirs() + !getenv("PATH") * 0; }
                """));
        assertThat(callInt(library, "run")).isEqualTo(1);
        for (String name :
                List.of("theirs", "local", "hidden", "getenv", "__dso_handle", "absent", "", "run\0", "rün")) {
            assertThat(library.find(name)).as(name).isEmpty();
            assertThat(library.state(name)).as(name).isEmpty();
        }
    }

    @Test
    void hiddenNameOfAnUnreadMemberIsNotFound() {
        library.add(shop.archive("liba.a", c("a", "__attribute__((visibility(\"hidden\"))) int hidden;")));
        assertThat(library.find("hidden")).isEmpty();
    }

    @Test
    void namesAreUtf8() {
        library.add(c("a", "int größe(void) { return 3; }"));
        assertThat(callInt(library, "größe")).isEqualTo(3);
    }

    @Test
    void variableHasItsSize() {
        library.add(c("a", "int table[5] = {1, 2, 3, 4, 5}; int last(void) { return table[4]; }"));
        MemorySegment table = library.findOrThrow("table");
        assertThat(contents(table).toArray(JAVA_INT)).containsExactly(1, 2, 3, 4, 5);
        session.copy(MemorySegment.ofArray(new int[] {9}), table.asSlice(4 * Integer.BYTES), Integer.BYTES);
        assertThat(callInt(library, "last")).isEqualTo(9);
    }

    @Test
    void threadLocalHasNoSingleAddress() {
        library.add(c("a", "__thread int each;"));
        assertThat(assertFails(UNSUPPORTED, () -> library.find("each"))).hasMessageContaining("thread-local");
    }

    @ParameterizedTest
    @ValueSource(strings = {"RESOLVED", "EMITTED", "READY"})
    void lookupShortOfInitializedRunsNoInitializer(SymbolState state) {
        library.add(c("a", "ANNOUNCE(\"a\") int f(void) { return 1; }"));
        MemorySegment early = library.find("f", state).orElseThrow();
        assertThat(library.state("f")).contains(READY);
        assertThat(notes).isEmpty();
        assertThat(library.findOrThrow("f").address()).isEqualTo(early.address());
        assertThat(notes).containsExactly("+a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"NEVER_SEARCHED", "MATERIALIZING", "FAILED"})
    void lookupCannotWaitForAStateWithoutAnAddress(SymbolState state) {
        assertThatIllegalArgumentException().isThrownBy(() -> library.find("f", state));
        assertThatIllegalArgumentException().isThrownBy(() -> library.findAll(List.of("f"), state));
    }

    @Test
    void onlyWhatIsNeededOrEagerIsLinked() {
        library.add(c("wanted", "int wanted(void) { return 1; }"));
        library.add(c("eager", "ANNOUNCE(\"eager\") int eager;"));
        library.add(c("idle", "int absent(void); int idle(void) { return absent(); }"));
        assertThat(callInt(library, "wanted")).isEqualTo(1);
        assertThat(library.state("eager")).contains(INITIALIZED);
        assertThat(library.state("idle")).contains(NEVER_SEARCHED);
    }

    @Test
    void objectsThatAddToAnEnumeratedSectionAreEager() {
        library.add(
                c(
                        "count",
                        "extern int __start_items[], __stop_items[]; int count(void) { return __stop_items - __start_items; }"));
        Path item = c("item", "__attribute__((section(\"items\"), used)) static int item = 1;");
        library.add(item);
        library.add("again.o", bytes(item));
        assertThat(callInt(library, "count")).isEqualTo(2);
        LinkException late = assertFails(ALREADY_BOUND, () -> {
            library.add("late.o", bytes(item));
            library.initialize();
        });
        assertThat(late).hasMessageContaining("late.o");
    }

    @Test
    void findAllKeepsTheOrderAndLeavesOutWhatIsAbsent() {
        library.add(c("a", "int a(void) { return 1; }"));
        library.add(c("b", "int b(void) { return 2; }"));
        Map<String, MemorySegment> found = library.findAll(List.of("b", "absent", "a", "b"), INITIALIZED);
        assertThat(found.keySet()).containsExactly("b", "a");
        assertThat(callInt(found.get("b"), 0)).isEqualTo(2);
    }

    @Test
    void findAllIsOneBatch() {
        library.add(shop.archive(
                "lib.a",
                c("a", "int a; __attribute__((constructor(200))) static void s(void) { note(\"a\"); }"),
                c("b", "int b; __attribute__((constructor(101))) static void s(void) { note(\"b\"); }")));
        assertThat(library.findAll(List.of("a", "b"), INITIALIZED)).hasSize(2);
        assertThat(notes).containsExactly("b", "a");
    }

    @Test
    void findAsyncWorksOnAnotherThread() {
        library.add(c("a", "AT_START(hook(0)) int f(void) { return 4; }"));
        try (Gate gate = new Gate()) {
            hook = gate::pass;
            CompletableFuture<Optional<MemorySegment>> found = library.findAsync("f");
            gate.awaitArrival();
            assertThat(found).isNotDone();
            gate.open();
            assertThat(callInt(join(found).orElseThrow(), 0)).isEqualTo(4);
        }

        assertThat(join(library.findAsync("absent"))).isEmpty();
    }

    @Test
    void findAsyncFailsItsFuture() {
        try (Session plain = Session.open()) {
            Library broken = plain.newLibrary("broken");
            broken.add(c("a", "int absent(void); int f(void) { return absent(); }"));
            CompletableFuture<Optional<MemorySegment>> found = broken.findAsync("f");
            assertFails(UNDEFINED_SYMBOL, () -> join(found));
        }
    }

    @Test
    void symbolsAreListedWithoutLinking() {
        Unit unit = library.add(
                "a.o",
                bytes(c("a", "AT_START(note(\"a\")) long table[3]; __thread int each; int f(void) { return 1; }")));
        library.add(shop.archive("libb.a", c("b", "int unread;")));
        assertThat(library.symbols())
                .extracting(Symbol::name, Symbol::kind)
                .containsExactlyInAnyOrder(
                        tuple("table", Symbol.Kind.DATA),
                        tuple("each", Symbol.Kind.THREAD_LOCAL),
                        tuple("f", Symbol.Kind.FUNCTION),
                        tuple("unread", Symbol.Kind.UNKNOWN),
                        tuple(unit.initializerSymbol().orElseThrow(), Symbol.Kind.INITIALIZER));
        assertThat(library.symbols()).contains(new Symbol("table", Symbol.Kind.DATA, 24, NEVER_SEARCHED, "a.o"));
        assertThat(notes).isEmpty();
        library.initialize();
        assertThat(library.symbols()).contains(new Symbol("table", Symbol.Kind.DATA, 24, INITIALIZED, "a.o"));
    }

    @Test
    void symbolAtNamesWhatHoldsAnAddress() {
        Unit unit = library.add(c("a", """
                long table[3];
                __attribute__((visibility("hidden"))) int hidden(void) { return 2; }
                void *pointer = hidden;
                """));
        long table = library.findOrThrow("table").address();
        long hidden = contents(library.findOrThrow("pointer")).get(JAVA_LONG, 0);
        assertThat(library.symbolAt(table + 23).map(Symbol::name)).contains("table");
        assertThat(library.symbolAt(hidden + 1).map(Symbol::name)).contains("hidden");
        assertThat(library.symbolAt(0)).isEmpty();
        unit.close();
        assertThat(library.symbolAt(table)).isEmpty();
    }

    @Test
    void memoryIsReportedByKindAndGivenBack() {
        Unit unit = library.add(c("a", "char zeros[50000]; const char text[7000] = {1}; int f(void) { return 1; }"));
        assertThat(library.memory()).isEqualTo(MemoryUse.NONE);
        library.initialize();
        assertThat(library.memory().code()).isBetween(1L, 4096L);
        assertThat(library.memory().constants()).isBetween(7000L, 12000L);
        assertThat(library.memory().data()).isBetween(50000L, 55000L);
        unit.close();
        assertThat(library.memory()).isEqualTo(MemoryUse.NONE);
    }

    /** "Aa" and "BB" have one hash code, so these names fall into a few long chains. */
    @Test
    void namesThatCollideComeAndGo() {
        Library colliding = session.newLibrary("colliding");
        SplittableRandom random = new SplittableRandom(11);
        Map<String, Unit> units = new HashMap<>();
        Map<String, Long> addresses = new HashMap<>();
        for (long step = 1; step <= 5_000; step++) {
            String name = Integer.toBinaryString(random.nextInt(256))
                    .replace("0", "Aa")
                    .replace("1", "BB");
            if (!units.containsKey(name)) {
                assertThat(colliding.find(name)).isEmpty();
                units.put(name, colliding.define(name, MemorySegment.ofAddress(step)));
                addresses.put(name, step);
            }
            assertThat(colliding.findOrThrow(name).address()).isEqualTo(addresses.get(name));
            assertThat(colliding.find(name)).isSameAs(colliding.find(name));
            if (random.nextBoolean()) {
                units.remove(name).close();
            }
        }
    }
}

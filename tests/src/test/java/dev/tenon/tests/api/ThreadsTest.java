package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.UNIT_FAILED;
import static dev.tenon.core.SymbolState.EMITTED;
import static dev.tenon.core.SymbolState.MATERIALIZING;
import static dev.tenon.core.SymbolState.READY;
import static dev.tenon.core.SymbolState.RESOLVED;
import static dev.tenon.tests.api.Threads.await;
import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.api.Threads.startAndLetBlock;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadsTest extends SessionFixture {
    private Path slowToStart(String name, int argument) {
        return c(
                name,
                "static int value; AT_START(value = hook(" + argument + ")) int " + name + "(void) { return value; }");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void threadsShareOneLinkAndNoneReturnsBeforeTheInitializer(boolean virtual) {
        byte[] object = bytes(slowToStart("f", 7));
        library.add(Generator.of("f", owed -> {
            notes.add("produced");
            owed.supplyObject(object);
        }));
        try (Gate gate = new Gate()) {
            hook = value -> {
                notes.add("started");
                return gate.pass(value);
            };
            Thread.Builder builder =
                    virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon();
            List<Future<Integer>> results = Stream.generate(() -> start(builder, () -> callInt(library, "f")))
                    .limit(16)
                    .toList();
            gate.awaitArrival();
            assertThat(results).noneMatch(Future::isDone);
            gate.open();
            assertThat(results.stream().map(Threads::join)).containsOnly(7);
        }
        assertThat(notes).containsExactly("produced", "started");
    }

    @Test
    void virtualThreadsAddFindAndCloseSideBySide() {
        byte[] object = bytes(c(
                "a",
                "static int value; AT_START(value = hook(3)) AT_EXIT(note(\"closed\")) int f(void) { return value; }"));
        Callable<Integer> cycle = () -> {
            try (Library own = newLibrary("own")) {
                own.add(object);
                return callInt(own, "f");
            }
        };
        List<Future<Integer>> results = Stream.generate(() -> start(Thread.ofVirtual(), cycle))
                .limit(100)
                .toList();
        assertThat(results.stream().map(Threads::join)).containsOnly(3);
        assertThat(notes).hasSize(100);
    }

    @Test
    void initializerMayAddAndLookUpMore() {
        Path inner = c("inner", "ANNOUNCE(\"inner\") int inner(void) { return 9; }");
        library.add(slowToStart("outer", 0));
        hook = _ -> {
            library.add(inner);
            return callInt(library, "inner");
        };
        assertThat(callInt(library, "outer")).isEqualTo(9);
        assertThat(notes).containsExactly("+inner");
    }

    @Test
    void ownNameReturnsAtOnceOnTheInitializingThreadButOthersStillWait() throws InterruptedException {
        library.add(slowToStart("f", 7));
        try (Gate gate = new Gate()) {
            hook = value -> gate.pass(value + callInt(library, "f"));
            Future<Integer> first = start(() -> callInt(library, "f"));
            gate.awaitArrival();
            Future<Integer> second = startAndLetBlock(() -> callInt(library, "f"));
            assertThat(second).isNotDone();
            assertThat(library.find("f", READY)).isPresent();
            assertThat(library.state("f")).contains(READY);
            gate.open();
            assertThat(List.of(join(first), join(second))).containsOnly(7);
        }
    }

    @Test
    void slowInitializerHoldsUpOnlyThoseWhoNeedIt() throws InterruptedException {
        library.add(slowToStart("slow", 7));
        library.add(c("user", "int slow(void); int user(void) { return slow(); }"));
        library.add(c("unrelated", "int unrelated(void) { return 1; }"));
        try (Gate gate = new Gate()) {
            hook = gate::pass;
            Future<Integer> slow = start(() -> callInt(library, "slow"));
            gate.awaitArrival();
            Future<Integer> user = startAndLetBlock(() -> callInt(library, "user"));
            assertThat(callInt(library, "unrelated")).isEqualTo(1);
            assertThat(user).isNotDone();
            gate.open();
            assertThat(List.of(join(slow), join(user))).containsOnly(7);
        }
    }

    @Test
    void slowProducerHoldsUpOnlyThoseWhoNeedIt() {
        byte[] object = bytes(c("slow", "int slow(void) { return 7; }"));
        try (Gate gate = new Gate()) {
            Unit unit = library.add(Generator.of("slow", owed -> {
                gate.pass(0);
                owed.supplyObject(object);
            }));
            Future<Integer> slow = start(() -> callInt(library, "slow"));
            gate.awaitArrival();
            assertThat(library.state("slow")).contains(MATERIALIZING);
            try (Unit _ = library.add(c("unrelated", "int unrelated(void) { return 1; }"))) {
                assertThat(callInt(library, "unrelated")).isEqualTo(1);
            }
            assertThatIllegalStateException().isThrownBy(unit::close);
            gate.open();
            assertThat(join(slow)).isEqualTo(7);
        }
    }

    @Test
    void slowDestructorHoldsUpNoLookup() {
        Unit unit = library.add(c("a", "AT_EXIT(hook(0))"));
        library.initialize();
        library.add(c("unrelated", "int unrelated(void) { return 1; }"));
        try (Gate gate = new Gate()) {
            hook = gate::pass;
            Future<Boolean> closing = start(() -> unit.closeWhenIdle(Duration.ZERO));
            gate.awaitArrival();
            assertThat(callInt(library, "unrelated")).isEqualTo(1);
            gate.open();
            assertThat(join(closing)).isTrue();
        }
    }

    @Test
    void linkedNamesAreFoundWhileALinkIsUnderWay() {
        library.add(c("a", "int seen(void) { return 1; } int unseen(void) { return 2; }"));
        library.findOrThrow("seen");
        // A shared library's constructor runs in the middle of its link.
        Library other = newLibrary("other");
        other.add(shared("libslow.so", c("slow", "AT_START(hook(0)) int slow(void) { return 3; }", "-fPIC")));
        other.add(c("user", "int slow(void); int user(void) { return slow(); }"));
        assertThat(callInt(library, "seen")).isEqualTo(1);
        try (Gate gate = new Gate()) {
            hook = gate::pass;
            Future<Integer> link = start(() -> callInt(other, "user"));
            gate.awaitArrival();
            assertThat(callInt(library, "seen") + callInt(library, "unseen")).isEqualTo(3);
            assertThat(library.find("absent")).isEmpty();
            assertThat(other.state("user").orElseThrow()).isIn(MATERIALIZING, RESOLVED, EMITTED);
            gate.open();
            assertThat(join(link)).isEqualTo(3);
        }
    }

    @Test
    void waiterGetsTheCauseOnlyIfItNeedsTheUnitThatFailed() throws InterruptedException {
        Exception cause = new IOException("syntax error");
        byte[] object = bytes(c("sound", "int sound(void) { return 1; }"));
        try (Gate gate = new Gate()) {
            library.add(Generator.of("sound", owed -> {
                gate.pass(0);
                owed.supplyObject(object);
            }));
            library.add(Generator.of("broken", owed -> owed.fail(cause)));
            library.add(c("both", "int sound(void), broken(void); int both(void) { return sound() + broken(); }"));
            Future<Integer> first = start(() -> callInt(library, "both"));
            gate.awaitArrival();
            Future<Integer> guilty = startAndLetBlock(() -> callInt(library, "both"));
            Future<Integer> innocent = startAndLetBlock(() -> callInt(library, "sound"));
            gate.open();
            assertThat(assertFails(UNIT_FAILED, () -> join(first))).cause().isSameAs(cause);
            assertThat(assertFails(UNIT_FAILED, () -> join(guilty))).cause().isSameAs(cause);
            assertThat(join(innocent)).isEqualTo(1);
        }
    }

    @Test
    void initializersThatWaitForEachOtherGetAnExceptionInsteadOfADeadlock() {
        List<Library> pair = List.of(library, newLibrary("other"));
        pair.get(0).add(slowToStart("f", 1));
        pair.get(1).add(slowToStart("f", 0));
        CountDownLatch bothStarting = new CountDownLatch(2);
        hook = other -> {
            bothStarting.countDown();
            await(bothStarting);
            try {
                return pair.get(other).find("f").isPresent() ? 1 : 0;
            } catch (LinkException e) {
                notes.add(e.getMessage());
                return -1;
            }
        };
        List<Future<Integer>> results =
                pair.stream().map(one -> start(() -> callInt(one, "f"))).toList();
        assertThat(results.stream().map(Threads::join)).containsExactlyInAnyOrder(1, -1);
        assertThat(notes).singleElement().asString().contains("deadlock");
    }

    @Test
    void interruptedThreadCanLinkAndStaysInterrupted() {
        Path archive = shop.archive("lib.a", slowToStart("f", 7));
        Path object = c("user", "int f(void); int user(void) { return f(); }");
        assertThat(join(start(() -> {
                    Thread.currentThread().interrupt();
                    library.add(object);
                    library.add(archive);
                    return callInt(library, "user") == 7 && Thread.interrupted();
                })))
                .isTrue();
    }

    @Test
    void nativeThreadMayCallJavaAndLookUp() {
        library.add(c("late", "int late(void) { return 6; }"));
        library.add(c("a", """
                #include <pthread.h>
                static void *work(void *result) { *(int *)result = hook(0); return 0; }
                int run(void) { int result; pthread_t t; pthread_create(&t, 0, work, &result); pthread_join(t, 0); return result; }
                """));
        hook = _ -> callInt(library, "late");
        assertThat(callInt(library, "run")).isEqualTo(6);
    }
}

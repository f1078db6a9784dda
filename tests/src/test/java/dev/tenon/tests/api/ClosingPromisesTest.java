package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.core.InputOption;
import dev.tenon.core.Lease;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A close is refused before its first destructor, or else is carried through. A lazy input makes no difference. */
class ClosingPromisesTest extends SessionFixture {
    enum Closed {
        UNIT,
        LIBRARY,
        SESSION
    }

    static Stream<Arguments> closesWithAndWithoutLazyInput() {
        return Stream.of(Closed.values())
                .flatMap(what -> Stream.of(Arguments.of(what, false), Arguments.of(what, true)));
    }

    private void close(Closed what, Unit unit) {
        switch (what) {
            case UNIT -> unit.close();
            case LIBRARY -> library.close();
            case SESSION -> session.close();
        }
    }

    private Unit addAndStart(String source, boolean besideLazyInput) {
        if (besideLazyInput) {
            library.add(c("lazy", "int lazy(void) { return 1; }"), InputOption.LAZY);
            assertThat(callInt(library, "lazy")).isEqualTo(1);
        }
        Unit unit = library.add(c("busy", source));
        library.initialize();
        return unit;
    }

    @ParameterizedTest
    @MethodSource("closesWithAndWithoutLazyInput")
    void refusedCloseHasRunNoDestructor(Closed what, boolean lazy) {
        Unit unit = addAndStart("AT_EXIT(note(\"-busy\")) int run(int x) { return hook(x); }", lazy);
        library.add(c("idle", "AT_EXIT(note(\"-idle\"))"));
        library.initialize();
        try (Lease _ = unit.lease()) {
            assertThatIllegalStateException().isThrownBy(() -> close(what, unit));
        }
        hook = _ -> {
            assertThatIllegalStateException().isThrownBy(() -> close(what, unit));
            return 3;
        };
        assertThat(callInt(library, "run")).isEqualTo(3);
        assertThat(notes).isEmpty();
        close(what, unit);
        assertThat(notes).containsOnlyOnce("-busy");
    }

    @ParameterizedTest
    @MethodSource("closesWithAndWithoutLazyInput")
    void leaseIsRefusedOnceDestructorsHaveBegun(Closed what, boolean lazy) {
        Unit unit = addAndStart("AT_EXIT(hook(0); note(\"-busy\"))", lazy);
        try (Gate gate = new Gate()) {
            hook = gate::pass;
            Future<List<String>> closing = start(() -> notesAfterClosing(what, unit));
            gate.awaitArrival();
            assertThatIllegalStateException().isThrownBy(() -> unit.lease().close());
            if (what != Closed.UNIT) {
                assertThatIllegalStateException()
                        .isThrownBy(() -> library.lease().close());
            }
            gate.open();
            assertThat(join(closing)).containsExactly("-busy");
        }
    }

    @ParameterizedTest
    @MethodSource("closesWithAndWithoutLazyInput")
    void secondCloseReturnsOnlyWhenTheDestructorsHaveRun(Closed what, boolean lazy) throws InterruptedException {
        Unit unit = addAndStart("AT_EXIT(hook(0); note(\"-busy\"))", lazy);
        try (Gate gate = new Gate()) {
            hook = gate::pass;
            Future<List<String>> first = start(() -> notesAfterClosing(what, unit));
            gate.awaitArrival();
            Future<List<String>> second = Threads.startAndLetBlock(() -> notesAfterClosing(what, unit));
            gate.open();
            assertThat(join(second)).containsExactly("-busy");
            assertThat(join(first)).containsExactly("-busy");
        }
    }

    private List<String> notesAfterClosing(Closed what, Unit unit) {
        close(what, unit);
        return List.copyOf(notes);
    }

    @Test
    @OwnJvm
    void destructorMayMakeAFirstCallOnAThreadThatItJoins() {
        Path lazy = c("lazy", "ANNOUNCE(\"lazy\") void *farewell(void *unused) { note(\"bye\"); return 0; }");
        Path user = c("user", """
                #include <pthread.h>
                void *farewell(void *);
                AT_EXIT(pthread_t thread; pthread_create(&thread, 0, farewell, 0); pthread_join(thread, 0); note("-user"))
                int run(void) { return 1; }
                """);
        for (Closed what : Closed.values()) {
            notes.clear();
            library = newLibrary("closing " + what);
            library.add(lazy, InputOption.LAZY);
            Unit unit = library.add(user);
            assertThat(callInt(library, "run")).isEqualTo(1);
            close(what, unit);
            library.close();
            assertThat(notes).as("closing the %s", what).containsExactly("+lazy", "bye", "-user", "-lazy");
        }
    }

    @Test
    @OwnJvm
    void closeSucceedsThoughItsDestructorLinksAUnitThatNeedsIt() {
        Unit stays =
                library.add(c("stays", "int value(void); int stays(void) { return value() + 1; }"), InputOption.LAZY);
        Unit unit = library.add(c("closing", """
                int stays(void);
                static volatile int seven = 7;
                int value(void) { return seven; }
                AT_EXIT(note(stays() == 8 ? "-closing" : "wrong"))
                """));
        assertThat(callInt(library, "value")).isEqualTo(7);
        unit.close();
        assertThat(library.find("value")).isEmpty();
        try (Unit _ = library.add(c("filler", "int filler[999] = {1}; int fill(void) { return filler[0]; }"))) {
            assertThat(callInt(library, "fill")).isEqualTo(1);
            assertThat(callInt(library, "stays")).isEqualTo(8);
        }
        stays.close();
        assertThat(notes).containsExactly("-closing");
        assertThat(library.memory()).isEqualTo(MemoryUse.NONE);
    }

    @ParameterizedTest
    @CsvSource({"LIBRARY, true", "LIBRARY, false", "SESSION, true"})
    void pendingThreadLocalDestructorDelaysNoOtherDestructor(Closed what, boolean oneBatch) {
        MemorySegment stopped = shared.allocate(JAVA_INT);
        library.define("stopped", stopped);
        Unit waiting = library.add(cxx(
                "waiting",
                "struct Local { volatile int n = 1; ~Local() { n = 0; } }; thread_local Local local;"
                        + "AT_EXIT(note(\"-waiting\")) API int touch() { return local.n; }",
                "-fPIC"));
        if (!oneBatch) {
            library.initialize();
        }
        library.add(c("plain", "AT_EXIT(note(\"-plain\"))"));
        library.add(shared("libshared.so", c("shared", "extern int stopped; AT_EXIT(stopped++) int shared;", "-fPIC")));
        library.findAll(List.of("touch", "shared"), SymbolState.INITIALIZED);
        try (Gate gate = new Gate()) {
            Future<Integer> thread = start(() -> gate.pass(callInt(library, "touch")));
            gate.awaitArrival();
            close(what, waiting);
            assertThat(notes).containsExactly("-plain", "-waiting");
            assertThat(stopped.get(JAVA_INT, 0))
                    .as("runs of the shared library's destructor")
                    .isEqualTo(1);
            gate.open();
            assertThat(join(thread)).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @MethodSource("closesWithAndWithoutLazyInput")
    void refusalForAGuardedCallNamesTheUnitThatIsCalled(Closed what, boolean lazy) throws Throwable {
        InputOption[] options = lazy ? new InputOption[] {InputOption.LAZY} : new InputOption[0];
        Unit unit = library.add("busy.o", bytes(c("busy", "int run(int x) { return hook(x); }")), options);
        MethodHandle run = library.guardedDowncall(library.findOrThrow("run"), Upcalls.INT_OF_INT);
        AtomicReference<Throwable> refusal = new AtomicReference<>();
        hook = x -> {
            refusal.set(catchThrowable(() -> close(what, unit)));
            return x;
        };
        assertThat((int) run.invokeExact(4)).isEqualTo(4);
        assertThat(refusal.get())
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("busy.o")
                .hasMessageNotContainingAny("runtime", "helper", "guard", "stub");
        hook = x -> x + 1;
        assertThat((int) run.invokeExact(4)).isEqualTo(5);
    }
}

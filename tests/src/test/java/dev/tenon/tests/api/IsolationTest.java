package dev.tenon.tests.api;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.tests.support.RandomSignatures;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to an isolated session that lives. The other tests of the API run in one too, under ./check hosts. */
class IsolationTest extends SessionFixture {
    interface Memory {
        int process();

        long sum(MemorySegment values, long count);

        MemorySegment skip(MemorySegment values, long count);

        MemorySegment greeting();

        int call(MemorySegment function, int value);

        void keep(MemorySegment slot);

        int count();
    }

    private Memory memory;

    @Override
    Session.Builder configure(Session.Builder builder) {
        return builder.isolated(true);
    }

    @BeforeEach
    void link() {
        library.add(c("memory", """
                #include <stdlib.h>
                #include <unistd.h>
                long variable = 7;
                static __thread int calls;
                int process(void) { return getpid(); }
                long sum(long *values, long count) { long sum = hook(0); while (count--) sum += values[count]++; return sum; }
                long *skip(long *values, long count) { return values + count; }
                const char *greeting(void) { return "größe"; }
                int call(int (*function)(int), int value) { return function(value); }
                void keep(long **slot) { *slot = malloc(8); **slot = 41; }
                int count(void) { return ++calls; }
                """));
        memory = library.bind(Memory.class);
    }

    @Test
    void bothSidesSeeAnArenaAtOneAddress() {
        assertThat(memory.process()).isNotEqualTo(ProcessHandle.current().pid());
        try (Arena arena = session.newArena()) {
            for (long count : new long[] {3, 1_000_000}) {
                MemorySegment column = arena.allocate(JAVA_LONG, count);
                column.setAtIndex(JAVA_LONG, count - 1, 5);
                assertThat(memory.sum(column, count)).isEqualTo(5);
                assertThat(memory.sum(column, count)).isEqualTo(5 + count);
                assertThat(memory.skip(column, count - 1).reinterpret(8).get(JAVA_LONG, 0))
                        .isEqualTo(7);
            }
            assertThat(arena.allocate(1, 1 << 21).address() % (1 << 21)).isZero();
        }
    }

    @Test
    void arenaCannotCloseUnderACallAndGivesZerosAgain() {
        MemorySegment column;
        try (Arena arena = session.newArena()) {
            column = arena.allocateFrom(JAVA_LONG, 1, 2);
            hook = _ -> catchThrowableOfType(IllegalStateException.class, arena::close) == null ? 0 : 100;
            assertThat(memory.sum(column, 2)).isEqualTo(103);
        }
        assertThatThrownBy(() -> memory.sum(column, 2)).isInstanceOf(IllegalStateException.class);
        try (Arena arena = session.newArena()) {
            assertThat(arena.allocate(JAVA_LONG, 2).toArray(JAVA_LONG)).containsOnly(0);
        }
    }

    @Test
    void memoryAndFunctionsOfAnotherProcessAreRefused() {
        try (Arena own = Arena.ofConfined();
                Session other = Session.builder().isolated(true).open();
                Arena others = other.newArena()) {
            MemorySegment unshared = own.allocate(8);
            List<MemorySegment> foreign = List.of(
                    unshared,
                    MemorySegment.ofAddress(unshared.address()),
                    MemorySegment.ofArray(new long[1]),
                    others.allocate(8),
                    Upcalls.unguarded(value -> value),
                    Upcalls.ofInt(other, value -> value, Throwable::printStackTrace));
            for (MemorySegment segment : foreign) {
                assertThatThrownBy(() -> memory.sum(segment, 1)).isInstanceOf(IllegalArgumentException.class);
                assertThatThrownBy(() -> library.downcall(segment, Upcalls.INT_OF_INT))
                        .isInstanceOf(IllegalArgumentException.class);
            }
            assertThatThrownBy(() -> memory.sum(unshared, 1)).hasMessageContaining("Session.newArena");
            try (Arena shared = session.newArena()) {
                MemorySegment disguised = unshared.reinterpret(shared, null);
                assertThatThrownBy(() -> memory.sum(disguised, 1)).hasMessageContaining("JVM's own process");
            }
            library.define("outside", unshared);
            assertThat(assertFails(Problem.Kind.UNSUPPORTED, () -> library.find("outside")))
                    .hasMessageContaining("JVM's own process");
        }
        assertThat(memory.call(Upcalls.ofInt(library, value -> -value), 2)).isEqualTo(-2);
    }

    @Test
    void upcallCannotReturnTheJvmsMemory() throws Throwable {
        List<Throwable> handled = new ArrayList<>();
        MemorySegment upcall =
                Upcalls.returning(session, ADDRESS, () -> Arena.ofAuto().allocate(8), handled::add);
        assertThat((MemorySegment)
                        library.downcall(upcall, FunctionDescriptor.of(ADDRESS)).invokeExact())
                .isEqualTo(MemorySegment.NULL);
        assertThat(handled).singleElement().isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void executorsAddressesAreNeitherCalledNorReadInTheJvm() {
        MemorySegment function = library.findOrThrow("count");
        MemorySegment variable = library.findOrThrow("variable");
        List<ThrowingCallable> accidents = List.of(
                () -> Linker.nativeLinker()
                        .downcallHandle(function, FunctionDescriptor.ofVoid())
                        .invoke(),
                () -> variable.get(JAVA_LONG, 0),
                () -> memory.greeting().reinterpret(100).getString(0));
        for (ThrowingCallable accident : accidents) {
            assertThatThrownBy(accident).isInstanceOf(WrongThreadException.class);
        }
        try (Session inProcess = Session.open()) {
            Library user = inProcess.newLibrary("user");
            user.linkAgainst(library);
            user.add(shop.c("user", "int count(void); int run(void) { return count(); }"));
            assertThat(assertFails(Problem.Kind.UNSUPPORTED, () -> user.find("run")))
                    .hasMessageContaining("in the executor");
        }
        assertThat(assertFails(Problem.Kind.UNSUPPORTED, () -> library.exportTo(MethodHandles.lookup())))
                .hasMessageContaining("exportTo");
        library.close();
        assertThat(function.scope().isAlive()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void sessionCopiesToAndFromTheCodesOwnMemory(boolean isolated) {
        try (Session either = Session.builder().isolated(isolated).open();
                Arena arena = either.newArena()) {
            Library own = either.newLibrary("own");
            own.define("hook", Upcalls.ofInt(either, value -> value, Throwable::printStackTrace));
            own.add(shop.path("memory.o"));
            Memory bound = own.bind(Memory.class);
            assertThat(either.getString(bound.greeting())).isEqualTo("größe");
            MemorySegment variable = own.findOrThrow("variable");
            long[] value = {20};
            either.copy(MemorySegment.ofArray(value), variable, 8);
            assertThat(bound.sum(variable, 1)).isEqualTo(20);
            MemorySegment slot = arena.allocate(ADDRESS);
            bound.keep(slot);
            assertThat(bound.sum(slot.get(ADDRESS, 0), 1)).isEqualTo(41);
            either.copy(slot.get(ADDRESS, 0), variable, 8);
            either.copy(variable, MemorySegment.ofArray(value), 8);
            assertThat(value).containsExactly(42);
            assertThatThrownBy(() -> either.copy(variable, arena.allocate(16), 16))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> either.getString(MemorySegment.NULL)).isInstanceOf(IllegalArgumentException.class);
        }
    }

    @Test
    void eachThreadKeepsItsThreadLocalsAndItsExecutorThreadEndsWithIt() throws Exception {
        Path tasks = Path.of("/proc/" + memory.process() + "/task");
        int before = tasks.toFile().list().length;
        try (ExecutorService threads =
                Executors.newThreadPerTaskExecutor(Thread.ofPlatform().factory())) {
            Callable<Boolean> counting =
                    () -> IntStream.rangeClosed(1, 2000).allMatch(count -> memory.count() == count);
            for (Future<Boolean> result : threads.invokeAll(Collections.nCopies(16, counting))) {
                assertThat(result.get()).isTrue();
            }
        }
        while (tasks.toFile().list().length > before) {
            Thread.sleep(10);
        }
    }

    @Test
    void virtualThreadsShareTheExecutorsThreads() throws Exception {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Integer> result :
                    threads.invokeAll(Collections.<Callable<Integer>>nCopies(5000, memory::count))) {
                assertThat(result.get()).isPositive();
            }
            assertThat(Path.of("/proc/" + memory.process() + "/task").toFile().list())
                    .hasSizeLessThan(10 + 4 * Runtime.getRuntime().availableProcessors());
            MemorySegment nested = Upcalls.ofInt(library, value -> {
                LockSupport.parkNanos(1_000_000);
                return value + memory.process();
            });
            Callable<Integer> calling = () -> memory.call(nested, 1);
            for (Future<Integer> result : threads.invokeAll(Collections.nCopies(100, calling))) {
                assertThat(result.get()).isEqualTo(memory.process() + 1);
            }
        }
    }

    @Test
    void idleExecutorUsesNoTimeAndHasNoFileOfTheJvms() throws Exception {
        Path folder = Path.of("/proc/" + memory.process());
        Supplier<String> switches =
                () -> shop.shell("grep -h ctxt " + folder + "/task/*/status; cut -d' ' -f14,15 " + folder + "/stat")
                        .output();
        Thread.sleep(200);
        String before = switches.get();
        Thread.sleep(500);
        assertThat(switches.get()).isEqualTo(before);
        assertThat(shop.shell("cd " + folder + "/fd; for n in *; do [ $n -le 2 ] || readlink $n; done")
                        .output()
                        .lines())
                .allMatch(file -> file.startsWith("/memfd:"));
        session.close();
        assertThat(folder).doesNotExist();
    }

    @Test
    void forkedChildHasItsOwnVariables() {
        library.add(c("forks", """
                #include <sys/wait.h>
                #include <unistd.h>
                static volatile int value = 1, zeros[1 << 20];
                int forks(int unused) {
                    int status, ends[2];
                    char byte = pipe(ends);
                    if (fork() == 0) {
                        int seen = read(ends[0], &byte, 1) * value + zeros[1 << 19];
                        value = zeros[9] = 50;
                        _exit(seen);
                    }
                    value = zeros[1 << 19] = 2;
                    return write(ends[1], &byte, 1) + wait(&status) > 0 ? 10 * WEXITSTATUS(status) + value + zeros[9] : -1;
                }
                """));
        assertThat(library.bind(IntUnaryOperator.class, "forks").applyAsInt(0)).isEqualTo(12);
    }

    @Test
    void handlesPassVariadicArgumentsAndCaptureErrno() throws Throwable {
        library.add(c("calls", """
                #include <errno.h>
                #include <stdarg.h>
                double total(int count, ...) {
                    va_list list;
                    va_start(list, count);
                    double total = 0;
                    while (count--) total += va_arg(list, double);
                    errno = EDOM;
                    return total;
                }
                """));
        MethodHandle total = library.downcall(
                library.findOrThrow("total"),
                FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_DOUBLE),
                Linker.Option.firstVariadicArg(1),
                Linker.Option.captureCallState("errno"));
        MemorySegment state = Arena.ofAuto().allocate(Linker.Option.captureStateLayout());
        assertThat((double) total.invokeExact(state, 2, 1.5, 2.0)).isEqualTo(3.5);
        assertThat(state.get(JAVA_INT, 0)).isEqualTo(33);
    }

    @Test
    void jvmsExitRunsDestructorsAndFlushesStreams() {
        shop.c("talker", """
                #include <stdio.h>
                __attribute__((destructor)) static void last(void) { printf("stopped"); }
                void talk(void) { printf("said "); }
                """);
        assertThat(shop.java(List.of(), NeverCloses.class).output()).isEqualTo("said stopped");
    }

    static final class NeverCloses {
        private NeverCloses() {}

        public static void main(String[] arguments) {
            Library library = Session.builder().isolated(true).open().newLibrary("main");
            library.add(Path.of("talker.o"));
            library.bind(Runnable.class, "talk").run();
        }
    }

    @Test
    @SuppressWarnings("MustBeClosedChecker") // By the upcall.
    void tiedLibraryClosesOnceItsArenaHasAndItsCallHasReturned() {
        Arena arena = Arena.ofConfined();
        Library tied = newLibrary("tied", LibraryOption.tiedTo(arena));
        tied.add(c("a", "ANNOUNCE(\"a\") int run(int x) { x = hook(x); note(\"returns\"); return x; }"));
        IntUnaryOperator run = tied.bind(IntUnaryOperator.class, "run");
        assertThatThrownBy(() ->
                        CompletableFuture.supplyAsync(() -> run.applyAsInt(1)).join())
                .hasCauseInstanceOf(WrongThreadException.class);
        hook = argument -> {
            arena.close();
            assertThatThrownBy(tied::close).isInstanceOf(IllegalStateException.class);
            return argument;
        };
        assertThat(run.applyAsInt(3)).isEqualTo(3);
        assertThat(notes).containsExactly("+a", "returns", "-a");
        assertThatThrownBy(() -> run.applyAsInt(1)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void structuresTravelAsTheCompilerExpects() throws Throwable {
        RandomSignatures signatures = new RandomSignatures(60);
        assertThat(signatures.faultsOf(session, shop.c("all", signatures.source(), "-O1", "-fPIC")))
                .isEmpty();
    }
}

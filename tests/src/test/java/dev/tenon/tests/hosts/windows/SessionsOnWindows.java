package dev.tenon.tests.hosts.windows;

import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.NativeException;
import dev.tenon.core.PluginSource;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.ReplaceableUnit.StaticData;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs in a Windows JVM, in the folder where tests/hosts/windows/inputs/build has left its objects. */
class SessionsOnWindows {
    private final Session session = Session.open();
    private final List<Integer> notes = new CopyOnWriteArrayList<>();

    @AfterEach
    void closeSession() {
        session.close();
    }

    private static Path object(String name, String compiler) {
        return Path.of(name + "-" + compiler + ".o");
    }

    private Library library(Path... inputs) {
        Library library = session.newLibrary("library");
        for (Path input : inputs) {
            library.add(input);
        }
        return library;
    }

    /** A library whose code can call {@code note}. */
    private Library noting() throws ReflectiveOperationException {
        FunctionDescriptor descriptor = FunctionDescriptor.ofVoid(JAVA_INT);
        MethodHandle note = MethodHandles.lookup().bind(this, "note", descriptor.toMethodType());
        Library library = library();
        library.define("note", session.upcall(note, descriptor, Throwable::printStackTrace));
        return library;
    }

    @SuppressWarnings("unused")
    private void note(int number) {
        notes.add(number);
    }

    private static int call(Library library, String name, int argument) {
        return callInt(library.findOrThrow(name), argument);
    }

    private static void assertRefused(ThrowingCallable action, String reason) {
        assertThatThrownBy(action).isInstanceOf(LinkException.class).hasMessageContaining(reason);
    }

    @ParameterizedTest
    @ValueSource(strings = {"msvc", "gcc"})
    void closingRunsDestructorsAndExitHandlersInReverse(String compiler) throws Exception {
        Library library = noting();
        for (int round = 0; round < 2; round++) {
            notes.clear();
            Unit unit = library.add(object("lifetime", compiler));
            MemorySegment use = library.findOrThrow("use");
            assertThat(notes).containsExactly(1, 2);
            assertThat(callInt(use, 9)).isEqualTo(9);
            unit.close();
            assertThat(notes).containsExactly(1, 2, 3, -4, -3, -2, -1);
            assertThatThrownBy(() -> callInt(use, 0)).isInstanceOf(IllegalStateException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"msvc", "gcc"})
    void threadsOlderThanTheLinkHaveTheirOwnThreadLocals(String compiler) throws Exception {
        try (ExecutorService older = Executors.newSingleThreadExecutor()) {
            older.submit(() -> {}).get();
            for (int round = 0; round < 2; round++) {
                try (Library first = library(object("thread_locals", compiler));
                        Library second = library(object("thread_locals", compiler))) {
                    assertThat(call(first, "bump", 1)).isEqualTo(101);
                    assertThat(older.submit(() -> call(first, "bump", 20)).get())
                            .isEqualTo(120);
                    assertThat(call(second, "bump", 3)).isEqualTo(103);
                    assertThat(older.submit(() -> call(second, "bump", 40)).get())
                            .isEqualTo(140);
                    assertThat(older.submit(() -> call(first, "bump", 20)).get())
                            .isEqualTo(140);
                    assertThat(older.submit(() -> callInt(first, "bumps")).get())
                            .isEqualTo(2);
                    assertThat(callInt(first, "bumps")).isEqualTo(1);
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"msvc", "gcc"})
    void threadDestroysItsVariablesEvenAfterTheSessionHasClosed(String compiler) throws Exception {
        Library library = noting();
        library.add(object("lifetime", compiler));
        try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
            assertThat(thread.submit(() -> call(library, "use_on_thread", 10)).get())
                    .isEqualTo(15);
            session.close();
            assertThat(notes).containsExactly(1, 2, 5, -2, -1);
        }
        // To Java a thread has ended before Windows is done with it.
        for (int wait = 0; wait < 3000 && notes.size() < 6; wait++) {
            Thread.sleep(10);
        }
        assertThat(notes).containsExactly(1, 2, 5, -2, -1, -15);
    }

    @Test
    void manyThreadsLinkCallAndCloseAtOnce() throws Exception {
        Callable<Integer> rounds = () -> {
            int sum = 0;
            for (int round = 0; round < 25; round++) {
                try (Library library = library(object("thread_locals", "msvc"))) {
                    sum += call(library, "bump", round) + call(library, "bump", 1);
                }
            }
            return sum;
        };
        try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
            for (Future<Integer> result : threads.invokeAll(List.of(rounds, rounds, rounds, rounds))) {
                assertThat(result.get()).isEqualTo(25 * 201 + 24 * 25);
            }
        }
    }

    /** A thread has its first 64 slots in one place, and the rest in another. */
    @Test
    void eachOfManySessionsHasItsOwnThreadLocals() {
        List<Session> sessions = new ArrayList<>();
        for (int i = 0; i < 70; i++) {
            sessions.add(Session.open());
            Library library = sessions.getLast().newLibrary("library");
            library.add(object("thread_locals", "msvc"));
            assertThat(call(library, "bump", i) + call(library, "bump", 0)).isEqualTo(2 * (100 + i));
        }
        sessions.forEach(Session::close);
    }

    @Test
    void codeIsNotWritableAndDataIsNotExecutable() {
        Library library = library(object("process", "msvc"));
        assertThat(call(library, "protection_of", 0)).as("PAGE_EXECUTE_READ").isEqualTo(0x20);
        assertThat(call(library, "protection_of", 1)).as("PAGE_READONLY").isEqualTo(0x02);
        assertThat(call(library, "protection_of", 2)).as("PAGE_READWRITE").isEqualTo(0x04);
    }

    interface Weigher {
        double weigh(double a, int b, double c, double d, int e, double f);
    }

    @ParameterizedTest
    @ValueSource(strings = {"msvc", "gcc"})
    void guardedCallPassesArgumentsAndStopsExceptions(String compiler) throws Throwable {
        Library library = noting();
        library.add(object("throwers", compiler));
        MethodHandle weigh = library.guardedDowncall(
                library.findOrThrow("weigh"),
                FunctionDescriptor.of(
                        JAVA_DOUBLE, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE));
        assertThatThrownBy(() -> weigh.invoke(0.0, -1, 0.0, 0.0, 0, 0.0))
                .isInstanceOf(NativeException.class)
                .hasMessageEndingWith("Split: along the grain");
        assertThat(notes).as("the frame's destructor, then the exception's").containsExactly(1, 2);
        assertThat((double) weigh.invokeExact(1.0, 2, 3.0, 4.0, 5, 6.0)).isEqualTo(654321.0);
        Weigher bound = library.bind(Weigher.class);
        assertThat(bound.weigh(1.0, 2, 3.0, 4.0, 5, 6.0)).isEqualTo(654321.0);
        assertThatThrownBy(() -> bound.weigh(0, -1, 0, 0, 0, 0)).isInstanceOf(NativeException.class);
        MemoryLayout three = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG, JAVA_LONG);
        MethodHandle gather = library.guardedDowncall(
                library.findOrThrow("gather"), FunctionDescriptor.of(three, JAVA_INT, JAVA_DOUBLE, JAVA_INT, JAVA_INT));
        assertThat(((MemorySegment) gather.invoke(Arena.ofAuto(), 1, 2.0, 3, 4)).toArray(JAVA_LONG))
                .containsExactly(1, 2, 34);
    }

    @ParameterizedTest
    @ValueSource(strings = {"msvc", "gcc"})
    void constructorThatThrowsFailsTheLink(String compiler) {
        assertRefused(library(object("bad_start", compiler))::initialize, "a constructor threw i");
    }

    @ParameterizedTest
    @ValueSource(strings = {"versions.dll", "libversions.dll.a"})
    void dllIsLoadedForItsLibraryAndGoesWithIt(String input) {
        Library process = library(object("process", "msvc"));
        try (Library library = library(object("caller", "gcc"), Path.of(input))) {
            assertThat(call(library, "call_version", 5)).isEqualTo(1105);
            assertThat(callInt(process, "has_versions_dll")).isEqualTo(1);
        }
        assertThat(callInt(process, "has_versions_dll")).isZero();
    }

    @Test
    void dllThatCannotBeLoadedIsNamed() throws IOException {
        Path folder = Files.createDirectories(Path.of("elsewhere"));
        Files.move(Path.of("versions.dll"), folder.resolve("versions.dll"));
        try (Library found = session.newLibrary("found", LibraryOption.searchPath(List.of(folder)))) {
            Library lost = library(object("caller", "gcc"), Path.of("libversions.dll.a"));
            assertRefused(lost::initialize, "versions.dll, which Windows cannot find or load");
            found.add(Path.of("libversions.dll.a"));
            assertThat(call(found, "version", 1)).isEqualTo(101);
        } finally {
            Files.move(folder.resolve("versions.dll"), Path.of("versions.dll"));
        }
    }

    @Test
    void lazyFunctionGetsItsArguments() throws Throwable {
        Library library = library();
        library.add(object("versions", "msvc"), InputOption.LAZY);
        MethodHandle mix = library.downcall(
                library.findOrThrow("mix"),
                FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE));
        assertThat((double) mix.invokeExact(0.5, 2, 30.0, 400, 5000.0)).isEqualTo(5432.5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oldVersionIsReclaimedOnceNoThreadIsInIt(boolean waits) throws Exception {
        Library library = library(object("caller", "msvc"));
        ReplaceableUnit unit = library.addReplaceable(Path.of("first-version.o"));
        assertThat(call(library, "call_version", 1)).isEqualTo(1101);
        MemorySegment gate = library.findOrThrow("gate");
        try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
            Future<Integer> parked = thread.submit(() -> call(library, "park", waits ? 1 : 0));
            try {
                while (gate.get(JAVA_INT, 0) == 0 && !parked.isDone()) {
                    Thread.sleep(1);
                }
                unit.replace(Path.of("second-version.o"), StaticData.FRESH);
                assertThat(callOnAThreadThatEnds(library, "call_version", 1)).isEqualTo(1201);
                long held = unit.reclaim().code();
                assertThat(held).isPositive();
                unit.replace(Path.of("second-version.o"), StaticData.FRESH);
                assertThat(reclaimDownTo(held, unit))
                        .as("only the version that is in use")
                        .isEqualTo(held);
            } finally {
                gate.set(JAVA_INT, 0, 0);
            }
            assertThat(parked.get()).isEqualTo(1);
        }
        assertThat(reclaimDownTo(0, unit)).isZero();
    }

    /** Any word that a call leaves on a stack counts as a use. */
    private static int callOnAThreadThatEnds(Library library, String name, int argument) throws Exception {
        try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
            return thread.submit(() -> call(library, name, argument)).get();
        }
    }

    /** A thread that is beginning or ending cannot be read, or still has its stack. */
    private static long reclaimDownTo(long code, ReplaceableUnit unit) throws InterruptedException {
        for (int wait = 0; wait < 300 && unit.reclaim().code() > code; wait++) {
            Thread.sleep(10);
        }
        return unit.reclaim().code();
    }

    @Test
    void pluginInCChangesALink() {
        session.plugins().load(PluginSource.file(Path.of("fail_malloc.o")).withArgument("2"));
        Library library = library(object("caller", "gcc"), object("versions", "gcc"));
        assertThat(List.of(8, 8, 8).stream().map(size -> call(library, "gets_memory", size)))
                .containsExactly(1, 0, 1);
    }

    @Test
    void whatWindowsDoesNotHaveIsRefusedByName() {
        assertRefused(Session.builder().isolated(true)::open, "isolation is not available on windows-x86_64");
        assertRefused(() -> library(Path.of("elf.o")), "elf.o: ELF inputs do not run on windows-x86_64");
        assertRefused(() -> library(Path.of("odd-load.o")), "uses _tls_index, but does not load gs:0x58");
        assertRefused(() -> library(Path.of("macho.o")), "Mach-O inputs do not run on windows-x86_64");
        assertRefused(() -> library(Path.of("bitcode.o")), "LLVM IR is not available");
        assertRefused(
                () -> library().add("text.ll", "define void @f() { ret void }".getBytes(UTF_8)),
                "LLVM IR is not available");
        assertRefused(() -> library().add(Files.readAllBytes(Path.of("versions.dll"))), "only from a file");
        assertRefused(
                () -> library(object("versions", "msvc")).exportTo(MethodHandles.lookup()),
                "exportTo is not available on windows-x86_64");
        assertRefused(() -> session.plugins().load(PluginSource.builtIn("gdb")), "not available on windows-x86_64");
        assertRefused(() -> session.plugins().load(PluginSource.builtIn("perf")), "not available on windows-x86_64");
    }
}

package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/** Calls and runs the same objects, linked by Tenon and as a shared library, in turns. */
final class RunningProbe {
    private static final int CALLS = 100_000;
    private static final int SAMPLES = 101;

    interface Identity {
        int identity(int value);
    }

    private RunningProbe() {}

    public static void main(String[] arguments) {
        try (Session session = Session.open();
                Arena arena = Arena.ofShared()) {
            Library linked = session.newLibrary("query");
            linked.add(Path.of("query.o"));
            linked.add(Workload.SQLITE.file());
            SymbolLookup shared = SymbolLookup.libraryLookup(Path.of("query.so"), arena);

            compare("call", linked.findOrThrow("identity"), shared.findOrThrow("identity"), RunningProbe::callOften);
            MemorySegment found = linked.findOrThrow("identity");
            Identity bound = linked.bind(Identity.class);
            Turns.printMedians(SAMPLES, Map.of("handle", () -> callOften(found), "bound", () -> callOften(bound)));
            compare(
                    "run",
                    linked.findOrThrow("count_rows"),
                    shared.findOrThrow("count_rows"),
                    function -> Calls.expect(10_000, Calls.intToInt(function, 10_000)));
            Figures.print("calls", CALLS);
        }
    }

    private static void callOften(MemorySegment function) {
        for (int i = 0; i < CALLS; i++) {
            if (Calls.intToInt(function, i) != i) {
                throw new IllegalStateException("identity changed " + i);
            }
        }
    }

    private static void callOften(Identity bound) {
        for (int i = 0; i < CALLS; i++) {
            if (bound.identity(i) != i) {
                throw new IllegalStateException("identity changed " + i);
            }
        }
    }

    private static void compare(String name, MemorySegment linked, MemorySegment shared, Consumer<MemorySegment> work) {
        Turns.printMedians(
                SAMPLES,
                Map.of(name + ".linked", () -> work.accept(linked), name + ".shared", () -> work.accept(shared)));
    }
}

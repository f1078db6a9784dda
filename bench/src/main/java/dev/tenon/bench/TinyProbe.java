package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Session;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/** Links one tiny object into a new library, over and over, in each of the ways that a caller can choose. */
final class TinyProbe {
    private static final int IDLE_THREADS = 200;
    private static final int SAMPLES = 5_000;

    private final Session session;
    private final byte[] object;

    private TinyProbe(Session session) throws IOException {
        this.session = session;
        object = Files.readAllBytes(Workload.TINY.file());
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        try (Session session = Session.open()) {
            TinyProbe probe = new TinyProbe(session);
            try (Library library = session.newLibrary("check")) {
                Calls.checkTiny(probe.link(library));
            }
            Warming.untilQuiet(() -> {
                for (int i = 0; i < 10; i++) {
                    probe.confined();
                }
                probe.plain();
                probe.bound();
            });
            printInTurns(Map.ofEntries(
                    Map.entry("plain", side(probe::plain)),
                    Map.entry("bound", side(probe::bound)),
                    Map.entry("confined", side(probe::confined)),
                    Map.entry("orc", Peer.orc("memory", Workload.TINY)),
                    Map.entry("dlopen", Peer.dlopen(Workload.TINY))));
            for (int i = 0; i < IDLE_THREADS; i++) {
                Thread.ofPlatform().daemon().start(TinyProbe::idle);
            }
            printInTurns(Map.of(
                    "plain.threads",
                    side(probe::plain),
                    "bound.threads",
                    side(probe::bound),
                    "orc.threads",
                    Peer.orc("memory", Workload.TINY)));
        }
    }

    private static void idle() {
        while (true) {
            LockSupport.park();
        }
    }

    private static void printInTurns(Map<String, Turns.Side> sides) throws IOException, InterruptedException {
        List<String> names = sides.keySet().stream().sorted().toList();
        double[] nanos = Turns.take(names.stream().map(sides::get).toArray(Turns.Side[]::new));
        for (int side = 0; side < nanos.length; side++) {
            Figures.print(names.get(side), Math.round(nanos[side]));
        }
    }

    private static Turns.Side side(LongSupplier sample) {
        return () -> (double)
                Figures.median(LongStream.generate(sample).limit(SAMPLES).toArray());
    }

    private MemorySegment link(Library library) {
        library.add("tiny.o", object);
        return library.findOrThrow(UnitTemplate.NAME);
    }

    private long plain() {
        long start = System.nanoTime();
        try (Library library = session.newLibrary("bench")) {
            link(library);
        }
        return System.nanoTime() - start;
    }

    private long bound() {
        long start = System.nanoTime();
        try (Library library = session.newLibrary("bench")) {
            library.add("tiny.o", object);
            Calls.expect(
                    43, library.bind(IntUnaryOperator.class, UnitTemplate.NAME).applyAsInt(1));
        }
        return System.nanoTime() - start;
    }

    private long confined() {
        long start = System.nanoTime();
        try (Arena arena = Arena.ofConfined()) {
            link(session.newLibrary("bench", LibraryOption.tiedTo(arena)));
        }
        return System.nanoTime() - start;
    }
}

package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Session;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** Links one tiny object into a new library, over and over, in each of the ways that a caller can choose. */
final class TinyProbe {
    private static final int IDLE_THREADS = 200;
    private static final int SAMPLES = 20_000;
    private static final int KEPT_AT_MOST = 100;

    private final Session session;
    private final byte[] object;
    private final List<Library> open = new ArrayList<>();

    private TinyProbe(Session session) throws IOException {
        this.session = session;
        object = Files.readAllBytes(Workload.TINY.file());
    }

    public static void main(String[] arguments) throws IOException {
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
                probe.fromFile();
                probe.kept();
            });
            print("plain", probe::plain);
            print("file", probe::fromFile);
            print("confined", probe::confined);
            print("kept", probe::kept);
            for (int i = 0; i < IDLE_THREADS; i++) {
                Thread.ofPlatform().daemon().start(TinyProbe::idle);
            }
            print("plain.threads", probe::plain);
            print("confined.threads", probe::confined);
        }
    }

    private static void idle() {
        while (true) {
            LockSupport.park();
        }
    }

    private static void print(String name, LongSupplier sample) {
        long[] nanos = new long[SAMPLES];
        Arrays.setAll(nanos, _ -> sample.getAsLong());
        Figures.print(name, Figures.median(nanos));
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

    private long fromFile() {
        long start = System.nanoTime();
        try (Library library = session.newLibrary("bench")) {
            Workload.TINY.linkInto(library);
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

    /** Libraries are closed many at a time, outside the timing. */
    private long kept() {
        if (open.size() == KEPT_AT_MOST) {
            open.forEach(Library::close);
            open.clear();
        }
        long start = System.nanoTime();
        open.add(session.newLibrary("bench"));
        link(open.getLast());
        return System.nanoTime() - start;
    }
}

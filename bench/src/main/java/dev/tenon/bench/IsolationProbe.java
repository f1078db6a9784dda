package dev.tenon.bench;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** Does the same work in an isolated session and in one that is not, in turns. */
final class IsolationProbe {
    private static final int CALLS = 10_000;
    private static final int ROWS = 1_000_000;
    private static final int BATCHES = 10;
    private static final int SAMPLES = 101;

    interface Kernel {
        int identity(int value);

        double weigh(MemorySegment prices, MemorySegment counts, long rows);
    }

    private IsolationProbe() {}

    public static void main(String[] arguments) throws IOException {
        byte[] object = Files.readAllBytes(Path.of("kernel.o"));
        try (Session isolated = Session.builder().isolated(true).open();
                Session own = Session.open();
                Arena shared = isolated.newArena()) {
            Kernel remote = link(isolated, object).bind(Kernel.class);
            Library library = link(own, object);
            Kernel local = library.bind(Kernel.class);
            // With no scope, as a function of the C library has.
            MemorySegment plain =
                    MemorySegment.ofAddress(library.findOrThrow("identity").address());
            Turns.printMedians(
                    SAMPLES, Map.of("call.isolated", () -> callOften(remote), "call.plain", () -> callOften(plain)));
            Figures.print("calls", CALLS);
            Figures.print("batches", BATCHES);

            MemorySegment prices = shared.allocateFrom(
                    JAVA_DOUBLE, DoubleStream.generate(() -> 0.5).limit(ROWS).toArray());
            MemorySegment counts = shared.allocateFrom(
                    JAVA_LONG, LongStream.range(0, ROWS).map(row -> row % 4).toArray());
            Turns.printMedians(
                    SAMPLES,
                    Map.of(
                            "kernel.isolated", () -> weigh(remote, prices, counts),
                            "kernel.own", () -> weigh(local, prices, counts)));
            Turns.printMedians(
                    SAMPLES, Map.of("link.isolated", () -> linkCrypto(isolated), "link.own", () -> linkCrypto(own)));
        }
        Turns.printMedians(
                SAMPLES, Map.of("session", () -> wholeSession(object), "process", IsolationProbe::emptyProcess));
    }

    private static Library link(Session session, byte[] object) {
        Library library = session.newLibrary("bench");
        library.add("kernel.o", object);
        return library;
    }

    private static void callOften(Kernel kernel) {
        for (int i = 0; i < CALLS; i++) {
            if (kernel.identity(i) != i) {
                throw new IllegalStateException("identity changed " + i);
            }
        }
    }

    private static void callOften(MemorySegment function) {
        for (int i = 0; i < CALLS; i++) {
            if (Calls.intToInt(function, i) != i) {
                throw new IllegalStateException("identity changed " + i);
            }
        }
    }

    private static void weigh(Kernel kernel, MemorySegment prices, MemorySegment counts) {
        for (int i = 0; i < BATCHES; i++) {
            Calls.expect(ROWS / 8 * 3, (int) kernel.weigh(prices, counts, ROWS));
        }
    }

    private static void linkCrypto(Session session) {
        try (Library library = session.newLibrary("crypto")) {
            Workload.CRYPTO.linkInto(library);
        }
    }

    private static void wholeSession(byte[] object) {
        try (Session session = Session.builder().isolated(true).open()) {
            Calls.expect(7, link(session, object).bind(Kernel.class).identity(7));
        }
    }

    private static void emptyProcess() {
        try {
            Calls.expect(0, new ProcessBuilder("/bin/true").start().waitFor());
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException("cannot run /bin/true", e);
        }
    }
}

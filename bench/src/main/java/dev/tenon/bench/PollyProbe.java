package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** Times one matrix multiplication in bitcode, compiled with Polly and without. The two take turns, and must agree. */
final class PollyProbe {
    private static final int SAMPLES = 3;

    private PollyProbe() {}

    public static void main(String[] arguments) {
        try (Session withPolly =
                        Session.builder().optimization(3).llvmOption("-polly").open();
                Session without = Session.builder().optimization(3).open()) {
            MemorySegment tiled = link(withPolly);
            MemorySegment plain = link(without);
            long[] tiledNanos = new long[SAMPLES];
            long[] plainNanos = new long[SAMPLES];
            for (int sample = 0; sample < SAMPLES; sample++) {
                long start = System.nanoTime();
                int expected = Calls.intToInt(plain, sample);
                long middle = System.nanoTime();
                int actual = Calls.intToInt(tiled, sample);
                tiledNanos[sample] = System.nanoTime() - middle;
                plainNanos[sample] = middle - start;
                Calls.expect(expected, actual);
            }
            Figures.print("polly", Figures.median(tiledNanos));
            Figures.print("plain", Figures.median(plainNanos));
        }
    }

    private static MemorySegment link(Session session) {
        Library library = session.newLibrary("matrices");
        library.add(Path.of("matrices.bc"));
        return library.findOrThrow("product_checksum");
    }
}

package dev.tenon.bench;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;

/** Times one kernel of bitcode in three ways: over inlinable helpers, in one file with them, and calling them. */
final class KernelProbe {
    private static final int SAMPLES = 500;
    private static final int RUNS_PER_SAMPLE = 50;
    /** The column holds each value below 50 in 41 rows. */
    private static final int SUM = 41 * (49 * 50 / 2);

    private record Kernel(String name, MemorySegment repeat) {}

    private KernelProbe() {}

    public static void main(String[] arguments) {
        try (Session session = Session.open()) {
            Library oneFile = session.newLibrary("one file");
            oneFile.add(Path.of("filter-with-helpers.bc"));
            measure(List.of(
                    new Kernel("inlinable", overHelpers(session, InputOption.INLINABLE)),
                    new Kernel("whole", oneFile.findOrThrow("repeat")),
                    new Kernel("calls", overHelpers(session))));
        }
    }

    private static MemorySegment overHelpers(Session session, InputOption... options) {
        Library engine = session.newLibrary("engine");
        engine.add(Path.of("helpers.bc"), options);
        Library query = session.newLibrary("query");
        query.linkAgainst(engine);
        query.add(Path.of("filter.bc"));
        return query.findOrThrow("repeat");
    }

    /** The kernels take turns, since the machine's speed drifts by more than the difference that matters. */
    private static void measure(List<Kernel> kernels) {
        long[][] nanos = new long[kernels.size()][SAMPLES];
        for (int sample = 0; sample < SAMPLES; sample++) {
            for (int i = 0; i < kernels.size(); i++) {
                long start = System.nanoTime();
                int sum = Calls.intToInt(kernels.get(i).repeat(), RUNS_PER_SAMPLE);
                nanos[i][sample] = System.nanoTime() - start;
                Calls.expect(SUM, sum);
            }
        }
        for (int i = 0; i < kernels.size(); i++) {
            Figures.print(kernels.get(i).name(), Figures.median(nanos[i]) / RUNS_PER_SAMPLE);
        }
    }
}

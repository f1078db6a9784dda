package dev.tenon.bench;

import dev.tenon.core.InputOption;
import dev.tenon.core.Session;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.time.Duration;

/** Times new query kernels in a JVM with default options, which nothing has warmed up. */
final class QueryProbe {
    private static final Duration IDLE = Duration.ofSeconds(15);
    private static final int IDLE_SAMPLES = 3;
    private static final int HOT_SAMPLES = 2000;
    private static final int SCANS_PER_SAMPLE = 500;

    private QueryProbe() {}

    public static void main(String[] arguments) throws Throwable {
        try (QueryEngine engine = new QueryEngine()) {
            switch (System.getProperty("way")) {
                case "idle" -> afterIdling(engine);
                case "hot" -> hot(engine);
                default -> oneAfterAnother(engine, System.getProperty("way"), Integer.getInteger("queries"));
            }
        }
    }

    private static void oneAfterAnother(QueryEngine engine, String way, int queries) throws Throwable {
        long[] nanos = new long[queries];
        for (int i = 0; i < queries; i++) {
            nanos[i] = engine.time(way);
        }
        Figures.print("median", Figures.median(nanos));
    }

    private static void afterIdling(QueryEngine engine) throws Throwable {
        long[] tiered = new long[IDLE_SAMPLES];
        long[] cc = new long[IDLE_SAMPLES];
        for (int i = 0; i < 20; i++) {
            engine.time("tiered");
            engine.time("cc");
        }
        for (int i = 0; i < IDLE_SAMPLES; i++) {
            Thread.sleep(IDLE);
            tiered[i] = engine.time("tiered");
            cc[i] = engine.time("cc");
        }
        Figures.print("tiered", Figures.median(tiered));
        Figures.print("cc", Figures.median(cc));
    }

    /** The kernels take turns, and the tiered one is optimized within the first few. */
    private static void hot(QueryEngine engine) throws Throwable {
        try (Session session = Session.open();
                Arena arena = Arena.ofConfined()) {
            MethodHandle[] kernels = {
                engine.link(session.newLibrary("tiered"), InputOption.TIERED),
                engine.link(session.newLibrary("optimized"))
            };
            MemorySegment prices = engine.prices(arena);
            MemorySegment quantities = engine.quantities(arena);
            long[][] nanos = new long[kernels.length][HOT_SAMPLES];
            for (int sample = 0; sample < HOT_SAMPLES; sample++) {
                for (int i = 0; i < kernels.length; i++) {
                    long sum = 0;
                    long start = System.nanoTime();
                    for (int scan = 0; scan < SCANS_PER_SAMPLE; scan++) {
                        sum = (long) kernels[i].invokeExact(prices, quantities, (long) QueryEngine.ROWS);
                    }
                    nanos[i][sample] = System.nanoTime() - start;
                    engine.check(sum);
                }
            }
            Figures.print("tiered", Figures.median(nanos[0]) / SCANS_PER_SAMPLE);
            Figures.print("optimized", Figures.median(nanos[1]) / SCANS_PER_SAMPLE);
        }
    }
}

package dev.tenon.bench;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Measures the sides of a comparison by turns, since a shared machine changes its speed within seconds. */
final class Turns {
    static final int COUNT = 7;

    /** Returns the median nanoseconds of one turn. */
    interface Side {
        double measure() throws IOException, InterruptedException;
    }

    private Turns() {}

    /** The median of each side's turns. */
    static double[] take(Side... sides) throws IOException, InterruptedException {
        double[][] nanos = new double[sides.length][COUNT];
        for (int turn = 0; turn < COUNT; turn++) {
            for (int side = 0; side < sides.length; side++) {
                nanos[side][turn] = sides[side].measure();
            }
        }
        return Arrays.stream(nanos)
                .mapToDouble(turns -> Arrays.stream(turns).sorted().toArray()[COUNT / 2])
                .toArray();
    }

    /** Warms pieces of work in this JVM, times them in turns, and prints the median of each under its name. */
    static void printMedians(int samples, Map<String, Runnable> works) {
        List<Map.Entry<String, Runnable>> sides = List.copyOf(new TreeMap<>(works).entrySet());
        Warming.untilQuiet(() -> sides.forEach(side -> side.getValue().run()));
        long[][] nanos = new long[sides.size()][samples];
        for (int sample = 0; sample < samples; sample++) {
            for (int side = 0; side < nanos.length; side++) {
                long start = System.nanoTime();
                sides.get(side).getValue().run();
                nanos[side][sample] = System.nanoTime() - start;
            }
        }
        for (int side = 0; side < nanos.length; side++) {
            Figures.print(sides.get(side).getKey(), Figures.median(nanos[side]));
        }
    }
}

package dev.tenon.bench;

import java.io.IOException;
import java.util.Arrays;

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
}

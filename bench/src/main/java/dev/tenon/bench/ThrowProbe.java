package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Times a C++ throw and catch inside one unit, while more and more others have unwind data to be searched. */
final class ThrowProbe {
    private static final int UNITS = 10_000;
    private static final int SAMPLES = 1_000;
    // Enough to make the downcall's own cost vanish.
    private static final int THROWS_PER_SAMPLE = 100;

    private ThrowProbe() {}

    public static void main(String[] arguments) throws IOException {
        UnitTemplate thrower = new UnitTemplate("thrower.o");
        try (Session session = Session.open()) {
            Library library = session.newLibrary("throwers");
            List<UnitTemplate.Linked> units = new ArrayList<>();
            units.add(thrower.copy(0).linkInto(library));
            Figures.print("one", nanosPerThrow(units.getFirst().function()));

            for (int i = 1; i < UNITS; i++) {
                units.add(thrower.copy(i).linkInto(library));
            }
            Figures.print("many", slowest(units));

            for (int i = 1; i < UNITS; i += 2) {
                units.get(i).unit().close();
            }
            Figures.print("halved", slowest(units));
        }
    }

    /** A search of a list is fast at one of its ends, so both ends and the middle are tried. Even units stay loaded. */
    private static long slowest(List<UnitTemplate.Linked> units) {
        long slowest = 0;
        for (int index : new int[] {0, UNITS / 2, UNITS - 2}) {
            slowest = Math.max(slowest, nanosPerThrow(units.get(index).function()));
        }
        return slowest;
    }

    private static long nanosPerThrow(MemorySegment function) {
        long[] nanos = new long[SAMPLES];
        for (int i = 0; i < SAMPLES; i++) {
            long start = System.nanoTime();
            int caught = Calls.intToInt(function, THROWS_PER_SAMPLE);
            nanos[i] = System.nanoTime() - start;
            Calls.expect(THROWS_PER_SAMPLE, caught);
        }
        return Figures.median(nanos) / THROWS_PER_SAMPLE;
    }
}

package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Links units one by one and keeps them all, to see whether mappings run out or later units cost more. */
final class LiveUnitsProbe {
    private static final int UNITS = 100_000;
    private static final int WINDOW = 1_000;
    private static final int MOST_WARM_UP_ROUNDS = 4;
    private static final int QUIET_JIT_MILLIS = 200;

    private LiveUnitsProbe() {}

    public static void main(String[] arguments) throws IOException {
        UnitTemplate tiny = new UnitTemplate("tiny.o");
        warmUp(tiny);
        try (Session session = Session.open()) {
            long[] nanos = new long[UNITS];
            List<Unit> units = linkEach(session.newLibrary("live"), tiny, nanos);
            Figures.print("early", Figures.median(Arrays.copyOfRange(nanos, WINDOW / 2, WINDOW * 3 / 2)));
            Figures.print("last", Figures.median(Arrays.copyOfRange(nanos, UNITS - WINDOW, UNITS)));
            Figures.print("mean", Arrays.stream(nanos).sum() / UNITS);
            Figures.print("mappings", Footprint.countMappings());

            for (int i = 1; i < UNITS; i += 2) {
                units.get(i).close();
            }
            Figures.print("mappings.halved", Footprint.countMappings());
        }
    }

    /** A cold JIT would make the early units look dear, and so the late ones cheap: rehearse until it falls quiet. */
    private static void warmUp(UnitTemplate tiny) {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        for (int round = 0; round < MOST_WARM_UP_ROUNDS; round++) {
            long before = jit.getTotalCompilationTime();
            try (Session session = Session.open()) {
                linkEach(session.newLibrary("warm-up"), tiny, new long[UNITS]);
            }
            if (jit.getTotalCompilationTime() - before < QUIET_JIT_MILLIS) {
                return;
            }
        }
    }

    /** Links a unit for each element of the array, and stores there how long it took. */
    private static List<Unit> linkEach(Library library, UnitTemplate tiny, long[] nanos) {
        List<Unit> units = new ArrayList<>(nanos.length);
        for (int i = 0; i < nanos.length; i++) {
            UnitTemplate.Copy copy = tiny.copy(i);
            long start = System.nanoTime();
            UnitTemplate.Linked linked = copy.linkInto(library);
            nanos[i] = System.nanoTime() - start;
            Calls.checkTiny(linked.function());
            units.add(linked.unit());
        }
        return units;
    }
}

package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.io.IOException;
import javax.management.JMException;

/** Adds, finds, calls and closes units with ever new names in one library, to see whether anything stays behind. */
final class ChurnProbe {
    private static final int WARM_UP = 30_000;
    private static final int EARLY = 10_000;
    private static final int CYCLES = 100_000;

    private ChurnProbe() {}

    public static void main(String[] arguments) throws IOException, JMException, InterruptedException {
        UnitTemplate tiny = new UnitTemplate("tiny.o");
        try (Session session = Session.open()) {
            // Measuring loads classes and compiling takes memory: neither is to count as growth.
            Footprint.afterCollection().print("start");
            cycle(session.newLibrary("warm-up"), tiny, CYCLES, CYCLES + WARM_UP);
        }
        try (Session session = Session.open()) {
            Library library = session.newLibrary("churn");
            cycle(library, tiny, 0, EARLY);
            Footprint.settled().print("early");
            cycle(library, tiny, EARLY, CYCLES);
            Footprint.settled().print("end");
        }
    }

    private static void cycle(Library library, UnitTemplate tiny, int from, int to) {
        for (int i = from; i < to; i++) {
            UnitTemplate.Linked linked = tiny.copy(i).linkInto(library);
            Calls.checkTiny(linked.function());
            linked.unit().close();
        }
    }
}

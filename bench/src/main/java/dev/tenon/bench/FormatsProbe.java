package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.util.List;

/** Links one program in each format. They take turns, since a shared machine changes its speed within seconds. */
final class FormatsProbe {
    private static final List<Workload> FORMATS =
            List.of(Workload.LARGE_ELF, Workload.LARGE_MACH_O, Workload.LARGE_COFF);
    private static final int TURNS = 25;
    private static final int LINKS_PER_TURN = 5;

    private FormatsProbe() {}

    public static void main(String[] arguments) throws Throwable {
        try (Session session = Session.open()) {
            for (Workload format : FORMATS) {
                try (Library library = session.newLibrary("check")) {
                    format.linkInto(library);
                    format.exercise(library);
                }
            }
            Warming.untilQuiet(() -> FORMATS.forEach(format -> link(session, format)));
            long[][] nanos = new long[FORMATS.size()][TURNS * LINKS_PER_TURN];
            for (int turn = 0; turn < TURNS; turn++) {
                for (int format = 0; format < FORMATS.size(); format++) {
                    for (int i = 0; i < LINKS_PER_TURN; i++) {
                        nanos[format][turn * LINKS_PER_TURN + i] = link(session, FORMATS.get(format));
                    }
                }
            }
            for (int format = 0; format < FORMATS.size(); format++) {
                Figures.print(FORMATS.get(format).name(), Figures.median(nanos[format]));
            }
        }
    }

    private static long link(Session session, Workload workload) {
        long start = System.nanoTime();
        try (Library library = session.newLibrary("bench")) {
            workload.linkInto(library);
        }
        return System.nanoTime() - start;
    }
}

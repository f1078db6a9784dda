package dev.tenon.bench;

import static dev.tenon.core.ReplaceableUnit.StaticData.FRESH;

import dev.tenon.core.Library;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Session;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Times a replacement up to the first call of the new code, and a call through a replaceable function. */
final class ReplaceProbe {
    private static final int REPLACEMENTS = 30_000;
    private static final int CALLS = 1_000_000;
    private static final int SAMPLES = 200;

    private ReplaceProbe() {}

    public static void main(String[] arguments) throws IOException {
        try (Session session = Session.open()) {
            timeReplacing(session);
            timeCalling(session);
        }
    }

    private static void timeReplacing(Session session) throws IOException {
        byte[] object = Files.readAllBytes(Path.of("tiny.o"));
        Library library = session.newLibrary("replaced");
        ReplaceableUnit unit = library.addReplaceable("tiny.o", object);
        MemorySegment function = library.findOrThrow(UnitTemplate.NAME);
        long[] nanos = new long[REPLACEMENTS];
        for (int i = 0; i < nanos.length; i++) {
            long start = System.nanoTime();
            unit.replace("tiny.o", object, FRESH);
            Calls.checkTiny(function);
            nanos[i] = System.nanoTime() - start;
            if (i % 100 == 0) {
                unit.discardOldVersions();
            }
        }
        Figures.print("replace", Figures.median(nanos));
    }

    private static void timeCalling(Session session) {
        Library direct = session.newLibrary("direct");
        Library replaceable = session.newLibrary("replaceable");
        direct.add(Path.of("callee.o"));
        replaceable.addReplaceable(Path.of("callee.o"));
        List<Library> libraries = List.of(direct, replaceable);
        long[][] nanos = new long[libraries.size()][SAMPLES];
        libraries.forEach(library -> library.add(Path.of("caller.o")));
        for (int sample = 0; sample < SAMPLES; sample++) {
            for (int i = 0; i < libraries.size(); i++) {
                MemorySegment loop = libraries.get(i).findOrThrow("call_many");
                long start = System.nanoTime();
                Calls.expect(CALLS, Calls.intToInt(loop, CALLS));
                nanos[i][sample] = System.nanoTime() - start;
            }
        }
        for (int i = 0; i < libraries.size(); i++) {
            Figures.print(libraries.get(i).name() + ".picos", Figures.median(nanos[i]) * 1000 / CALLS);
        }
    }
}

package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Times the lines of a REPL, each of which defines the same function again, starts it and calls it. */
final class ReplProbe {
    private static final int LINES = 10_050;
    private static final int WINDOW = 100;
    private static final int ROUNDS = 8;

    private ReplProbe() {}

    public static void main(String[] arguments) throws IOException {
        byte[] line = Files.readAllBytes(Path.of("tiny.o"));
        long[] early = new long[ROUNDS];
        long[] late = new long[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            long[] nanos = run(line);
            early[round] = Figures.median(Arrays.copyOfRange(nanos, WINDOW / 2, WINDOW / 2 + WINDOW));
            late[round] = Figures.median(Arrays.copyOfRange(nanos, LINES - WINDOW, LINES));
        }
        // The first half of the rounds is for the JIT.
        Figures.print("early", Figures.median(Arrays.copyOfRange(early, ROUNDS / 2, ROUNDS)));
        Figures.print("late", Figures.median(Arrays.copyOfRange(late, ROUNDS / 2, ROUNDS)));
    }

    private static long[] run(byte[] line) {
        long[] nanos = new long[LINES];
        try (Session session = Session.open()) {
            Library repl = session.newLibrary("repl", LibraryOption.SHADOWING);
            for (int i = 0; i < LINES; i++) {
                long start = System.nanoTime();
                repl.add("line.o", line);
                repl.initialize();
                Calls.checkTiny(repl.findOrThrow(UnitTemplate.NAME));
                nanos[i] = System.nanoTime() - start;
            }
        }
        return nanos;
    }
}

package dev.tenon.core.input;

import dev.tenon.core.link.Caller;
import dev.tenon.core.link.KeptNames;
import java.lang.ref.SoftReference;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;

/** The tables of names of the programs that a server has linked last. One link at a time has each. */
final class KeptPrograms {
    private static final int MOST = 4;

    /** The newest comes first. A program has several if its links have overlapped. */
    private final Deque<Resting> resting = new ArrayDeque<>();

    /** The key is the program's name in its caller's folder, which is only a guess at the table that fits. */
    private record Resting(String key, SoftReference<KeptNames> names) {}

    final class Loan {
        private final String key;
        private final KeptNames names;

        private Loan(String key, KeptNames names) {
            this.key = key;
            this.names = names;
        }

        KeptNames names() {
            return names;
        }

        void giveBack() {
            if (names.rest()) {
                keep(key, names);
            }
        }
    }

    synchronized Loan borrow(String program) {
        String key = Caller.current().resolve(Path.of("")) + "/" + program;
        for (Iterator<Resting> all = resting.iterator(); all.hasNext(); ) {
            Resting one = all.next();
            KeptNames names = one.key().equals(key) ? one.names().get() : null;
            if (names != null) {
                all.remove();
                return new Loan(key, names);
            }
        }
        return new Loan(key, new KeptNames());
    }

    private synchronized void keep(String key, KeptNames names) {
        resting.addFirst(new Resting(key, new SoftReference<>(names)));
        if (resting.size() > MOST) {
            resting.removeLast();
        }
    }
}

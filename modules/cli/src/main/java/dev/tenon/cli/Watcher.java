package dev.tenon.cli;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import java.util.ArrayList;
import java.util.List;

/** {@code --watch}: replaces what has changed in a running program. It polls, and so holds none of its descriptors. */
final class Watcher extends Thread {
    private static final long PAUSE_MILLIS = 50;

    private final Library program;
    private final List<WatchedFile> files;

    Watcher(Library program, List<WatchedFile> files) {
        super("tenon-watch");
        setDaemon(true);
        this.program = program;
        this.files = files;
    }

    @Override
    public void run() {
        try {
            do {
                Thread.sleep(PAUSE_MILLIS);
            } while (program.state("main").orElse(SymbolState.INITIALIZED) != SymbolState.INITIALIZED);
            while (true) {
                if (refresh()) {
                    replace();
                }
                Thread.sleep(PAUSE_MILLIS);
            }
        } catch (InterruptedException | IllegalStateException closed) {
            // The program could not be linked, and the command is ending.
        }
    }

    private boolean refresh() {
        boolean any = false;
        for (WatchedFile file : files) {
            try {
                any |= file.refresh();
            } catch (CommandException e) {
                Failures.report(e);
            }
        }
        return any;
    }

    /** One file's new version may need another's, so those that fail are tried again as long as some other succeeds. */
    private void replace() {
        List<RuntimeException> failures = new ArrayList<>();
        for (boolean progress = true; progress; ) {
            progress = false;
            failures.clear();
            for (WatchedFile file : files) {
                try {
                    if (file.isOutOfDate()) {
                        file.replace();
                        progress = true;
                        System.err.println("tenon: replaced " + Problem.printable(file.name()));
                    }
                } catch (RuntimeException e) {
                    failures.add(e);
                }
            }
        }
        for (RuntimeException failure : failures) {
            Failures.report(failure);
        }
    }
}

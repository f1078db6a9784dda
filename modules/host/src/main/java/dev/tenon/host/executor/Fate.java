package dev.tenon.host.executor;

import dev.tenon.core.NativeCrashException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Whether an executor lives, and why not. Whichever thread learns first of its end sees that it is gone. */
final class Fate {
    private static final int SIGQUIT = 3;

    /** For an executor that is writing its report, or running its exit handlers. */
    private static final long GRACE_NANOS = 1_000_000_000;

    /** For one that has been asked where it is, and may never answer. */
    private static final long ANSWER_NANOS = 50_000_000;

    private static final long FINISHING_NANOS = 10_000_000_000L;

    private final SystemProcess child;
    private final boolean isProgram;
    private final Control control;
    private final UnaryOperator<String> demangler;
    private volatile @Nullable String obituary;
    private volatile boolean closed;

    Fate(SystemProcess child, Control control, ExecutorSettings settings) {
        this.child = child;
        this.control = control;
        demangler = settings.demangler();
        isProgram = settings.program() != null;
    }

    boolean isOver() {
        return closed || obituary != null;
    }

    /** For a call that was under way. */
    RuntimeException failure() {
        String known = obituary;
        return known == null ? new IllegalStateException("the session is closed") : new NativeCrashException(known);
    }

    void checkAlive() {
        if (isOver()) {
            throw closed
                    ? new IllegalStateException("the session is closed")
                    : new NativeCrashException("the session is dead, since " + obituary);
        }
    }

    /** Looks whether it has ended, or is about to. */
    synchronized boolean look() {
        if (!isOver() && (control.report().hasBegun() || child.hasEnded())) {
            int status = child.end(GRACE_NANOS);
            if (isProgram) {
                ProgramLaunch.endAs(status);
            }
            record("the executor " + control.report().cause(status));
        }
        return isOver();
    }

    /** Ends it for a reason of the JVM's, with the backtrace of one of its threads. */
    synchronized void end(String reason, int thread) {
        if (look()) {
            return;
        }
        child.signalThread(thread, SIGQUIT);
        child.end(thread > 0 ? ANSWER_NANOS : 0);
        record(reason);
    }

    private void record(String cause) {
        String backtrace = "";
        try {
            backtrace = control.report().backtrace(demangler);
        } finally {
            obituary = cause.concat(backtrace);
            control.ring();
        }
    }

    /** Has it exit as a program does, which flushes its streams, within this time. The action asks it to. */
    synchronized void finish(Runnable request, long nanos) {
        boolean lives = !look();
        closed = true;
        if (lives) {
            request.run();
        }
        child.end(Math.min(nanos, FINISHING_NANOS));
    }
}

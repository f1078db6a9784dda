package dev.tenon.core.kernel;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/** Runs a session's destructors while the JVM can still take upcalls; the C library would run them after it has gone. */
final class ExitHook implements Runnable {
    private static final int PATIENCE_SECONDS = 5;

    private final LinkSession session;

    ExitHook(LinkSession session) {
        this.session = session;
    }

    @Override
    public void run() {
        Lock againstCloses = session.stopping.writeLock();
        if (!take(againstCloses)) {
            return;
        }
        try {
            List<LinkUnit> units = unitsToStop();
            Stopper stopper = new Stopper();
            stopper.stop(units);
            stopper.finish(units, true);
            stopper.throwIfFailed();
        } finally {
            againstCloses.unlock();
        }
    }

    private List<LinkUnit> unitsToStop() {
        List<LinkUnit> units = new ArrayList<>();
        if (take(session.linkLock)) {
            session.markExiting();
            for (SessionLibrary library : session.libraries) {
                units.addAll(library.units.all);
            }
            session.unlock();
        }
        return units;
    }

    /** The thread that called exit may be in a constructor or a destructor, and then holds the lock for good. */
    private static boolean take(Lock lock) {
        try {
            return lock.tryLock(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            return false;
        }
    }
}

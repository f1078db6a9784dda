package dev.tenon.core.lto;

import dev.tenon.core.LinkException;
import dev.tenon.core.NativeCrashException;
import dev.tenon.core.Problem;
import dev.tenon.core.batch.Linkings;
import dev.tenon.core.lifetime.Events;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Loaders;
import dev.tenon.core.support.LinkLock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Watches a session's tiered units, and optimizes those that prove hot, one at a time. The code only counts: it never calls
 * Java, so it may run in a critical call, a signal handler or a forked child. There is a thread while there are units to watch.
 */
final class Tiering implements Runnable {
    /** A unit is watched from the second round after it comes, so one that lives for less than this is never optimized. */
    private static final long FIRST_PAUSE_MILLIS = 10;

    private static final long LONGEST_PAUSE_MILLIS = 100;

    /** Many cold units make a round long, so the pause grows with them. */
    private static final int UNITS_FOR_EACH_MILLI = 100;

    /** So that a stream of short queries does not start a thread for each. */
    private static final int EMPTY_ROUNDS_TO_STAY = 20;

    private final Linkings linkings;
    private final LinkLock lock;

    // Guarded by this.
    private List<TieredUnit> arrivals = new ArrayList<>();
    private boolean hasThread;
    private boolean isClosed;

    // The thread's own.
    private List<TieredUnit> watched = new ArrayList<>();

    Tiering(Linkings linkings, LinkLock lock) {
        this.linkings = linkings;
        this.lock = lock;
    }

    synchronized void watch(TieredUnit unit) {
        // A long optimization must not keep the short queries of its time.
        if (!arrivals.isEmpty() && !arrivals.getLast().unit.isOpen()) {
            arrivals.removeLast();
        }
        arrivals.add(unit);
        if (!hasThread && !isClosed) {
            Loaders.thread("tenon-optimizer", this).start();
            hasThread = true;
        }
    }

    /** The units have closed, which cancels what is being optimized. */
    synchronized void close() {
        isClosed = true;
        arrivals.clear();
        notifyAll();
    }

    @Override
    public void run() {
        long pause = FIRST_PAUSE_MILLIS;
        for (int emptyRounds = 0; awaitRound(pause, emptyRounds >= EMPTY_ROUNDS_TO_STAY); ) {
            try {
                List<TieredUnit> hot = takeHot();
                boolean isBusy = admitArrivals() || !hot.isEmpty();
                pause = isBusy ? FIRST_PAUSE_MILLIS : Math.min(pause + pause / 8, LONGEST_PAUSE_MILLIS);
                pause = Math.max(pause, watched.size() / UNITS_FOR_EACH_MILLI);
                emptyRounds = isBusy || !watched.isEmpty() ? 0 : emptyRounds + 1;
                for (TieredUnit unit : hot) {
                    optimize(unit);
                }
            } catch (OutOfMemoryError _) {
                pause = LONGEST_PAUSE_MILLIS; // The quick versions run on.
            }
        }
    }

    /** Returns false if the thread is to end. */
    @SuppressWarnings("WaitNotInLoop") // An early round does no harm.
    private synchronized boolean awaitRound(long pause, boolean mayEnd) {
        hasThread = !isClosed && !(mayEnd && arrivals.isEmpty());
        try {
            if (hasThread) {
                wait(pause);
            }
        } catch (InterruptedException _) {
            // Nobody owns this thread, and the units still need it.
        }
        return hasThread;
    }

    private synchronized boolean admitArrivals() {
        boolean any = watched.addAll(arrivals);
        arrivals = any ? new ArrayList<>() : arrivals;
        return any;
    }

    private List<TieredUnit> takeHot() {
        List<TieredUnit> hot = new ArrayList<>(0);
        List<TieredUnit> cold = new ArrayList<>(0);
        for (TieredUnit unit : watched) {
            TieredUnit.Heat heat = unit.unit.isOpen() ? heatOf(unit) : TieredUnit.Heat.GONE;
            if (heat != TieredUnit.Heat.GONE) {
                (heat == TieredUnit.Heat.HOT ? hot : cold).add(unit);
            }
        }
        watched = cold;
        return hot;
    }

    private TieredUnit.Heat heatOf(TieredUnit unit) {
        lock.lock();
        try {
            return unit.heat();
        } catch (NativeCrashException | LinkException | IllegalStateException _) {
            return TieredUnit.Heat.GONE; // with its executor
        } finally {
            lock.unlock();
        }
    }

    private void optimize(TieredUnit unit) {
        boolean isCompiled = false;
        try {
            Definitions object = unit.compileOptimized();
            isCompiled = true;
            if (object != null) {
                unit.switchTo(object, linkings);
            }
        } catch (RuntimeException | LinkageError | StackOverflowError | OutOfMemoryError failure) {
            if (unit.unit.isOpen() && !unit.unit.library.session.host.hasCrashed()) {
                report(unit, failure, isCompiled || !(failure instanceof LinkException known) ? null : known);
            }
        }
    }

    /** @param untold a failure that listeners have not heard of from a link */
    private static void report(TieredUnit unit, Throwable failure, @Nullable LinkException untold) {
        if (untold != null) {
            try (Hooks hooks = unit.unit.library.format.hooks()) {
                new Events(hooks).failed(unit.unit.library, List.of(), untold);
            }
        }
        System.getLogger("dev.tenon.tiered")
                .log(
                        System.Logger.Level.WARNING,
                        Problem.printable(unit.unit.name()) + " cannot be optimized, and runs on in its first version: "
                                + (failure instanceof LinkException ? failure.getMessage() : failure));
    }
}

package dev.tenon.host.common;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

/**
 * Releases that wait for a thread to end. They may outlive their session, and no thread is kept to watch them: they are
 * looked at again whenever any session opens, closes or unloads something. If Tenon goes first, its unload cleanups see
 * to them.
 */
public final class PendingReleases {
    /** Those of the JVM's own process. */
    static final PendingReleases OWN = new PendingReleases();

    private final Queue<Pending> waiting = new ConcurrentLinkedQueue<>();

    private static final class Pending {
        final Object owner;
        final BooleanSupplier idle;
        final Runnable release;

        Pending(Object owner, BooleanSupplier idle, Runnable release) {
            this.owner = owner;
            this.idle = idle;
            this.release = release;
        }
    }

    /** For another process. */
    public PendingReleases() {}

    /** Says whether the release has to wait. */
    public boolean add(Object owner, BooleanSupplier idle, Runnable release) {
        boolean waits = !idle.getAsBoolean();
        if (!waits) {
            release.run();
        } else {
            waiting.add(new Pending(owner, idle, release));
        }
        runThoseIdle();
        return waits;
    }

    void runThoseIdle() {
        if (waiting.isEmpty()) {
            return;
        }
        for (Pending pending : List.copyOf(waiting)) {
            if (pending.idle.getAsBoolean() && waiting.remove(pending)) {
                pending.release.run();
            }
        }
    }

    boolean anyOf(Object owner) {
        for (Pending pending : waiting) {
            if (pending.owner.equals(owner)) {
                return true;
            }
        }
        return false;
    }
}

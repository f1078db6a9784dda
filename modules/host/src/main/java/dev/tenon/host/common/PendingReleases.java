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
final class PendingReleases {
    private static final Queue<Pending> WAITING = new ConcurrentLinkedQueue<>();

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

    private PendingReleases() {}

    /** Says whether the release has to wait. */
    static boolean add(Object owner, BooleanSupplier idle, Runnable release) {
        boolean waits = !idle.getAsBoolean();
        if (!waits) {
            release.run();
        } else {
            WAITING.add(new Pending(owner, idle, release));
        }
        runThoseIdle();
        return waits;
    }

    static void runThoseIdle() {
        if (WAITING.isEmpty()) {
            return;
        }
        for (Pending pending : List.copyOf(WAITING)) {
            if (pending.idle.getAsBoolean() && WAITING.remove(pending)) {
                pending.release.run();
            }
        }
    }

    static boolean anyOf(Object owner) {
        for (Pending pending : WAITING) {
            if (pending.owner.equals(owner)) {
                return true;
            }
        }
        return false;
    }
}

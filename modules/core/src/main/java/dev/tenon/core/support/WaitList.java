package dev.tenon.core.support;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Threads that wait for one event. Whoever causes it wakes them all. The JDK's queues leave each waiter to wake the next,
 * and a virtual thread that cannot get a carrier would then hold up those behind it.
 */
final class WaitList {
    private volatile @Nullable Waiter first;

    static final class Waiter {
        private final Thread thread = Thread.currentThread();
        private final @Nullable Waiter next;
        private volatile boolean woken;

        private Waiter(@Nullable Waiter next) {
            this.next = next;
        }

        /** An interrupt does not end the wait, and is left pending. */
        void park() {
            boolean interrupted = false;
            while (!woken) {
                LockSupport.park(this);
                interrupted |= Thread.interrupted();
            }
            if (interrupted) {
                thread.interrupt();
            }
        }
    }

    /** The caller must test its condition once more before it parks. */
    synchronized Waiter join() {
        Waiter waiter = new Waiter(first);
        first = waiter;
        return waiter;
    }

    /** Allocates nothing, so it works when the heap is full. */
    void wakeAll() {
        for (Waiter waiter = first == null ? null : takeAll(); waiter != null; waiter = waiter.next) {
            waiter.woken = true;
            LockSupport.unpark(waiter.thread);
        }
    }

    private synchronized @Nullable Waiter takeAll() {
        Waiter all = first;
        first = null;
        return all;
    }
}

package dev.tenon.core.support;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A session's lock for declaring, linking and withdrawing units. It is fair, so that a thread that takes it again and
 * again starves nobody.
 */
@SuppressWarnings({"serial", "LockNotBeforeTry"}) // It is never serialized, and its callers have the try.
public final class LinkLock extends ReentrantLock {
    private final WaitList unmounted = new WaitList();
    private final List<Runnable> beforeUnlock = new ArrayList<>();
    private volatile @Nullable Step unfinished;
    private boolean finishing;
    private long turn;
    private long serial;

    /**
     * A change that must not be left half done: an undo, or what follows a point of no return. If the JVM runs out of
     * memory or stack during it, the lock's next holder runs it again first. So it must be able to go on where it was.
     */
    public abstract static class Step {
        private @Nullable Step next;

        protected Step() {}

        protected abstract void run();
    }

    public LinkLock() {
        super(true);
    }

    @Override
    public void lock() {
        assert Pinning.holds() : "a virtual thread must be pinned before it takes the link lock";
        super.lock();
        if (getHoldCount() == 1) {
            turn++;
            if (unfinished != null) {
                catchUp();
            }
        }
    }

    /** The same, at a point where a virtual thread may leave the kernel to wait. See {@link Pinning}. */
    public void lockOrStartOver() {
        if (isLocked() && !isHeldByCurrentThread() && Pinning.leavesForLock()) {
            WaitList.Waiter waiter = unmounted.join();
            if (isLocked()) {
                Pinning.await(waiter);
            }
        }
        lock();
    }

    /** Refuses a change from a callback that runs under this lock, in the middle of another change. */
    public void refuseReentry() {
        if (isHeldByCurrentThread()) {
            throw Origin.NONE.error(
                    Problem.Kind.UNSUPPORTED,
                    "the session cannot be changed from a shared library's constructor or a platform's callback");
        }
    }

    @Override
    public void unlock() {
        boolean outermost = getHoldCount() == 1;
        try {
            while (outermost && !beforeUnlock.isEmpty()) {
                beforeUnlock.removeLast().run();
            }
        } finally {
            super.unlock();
            if (outermost) {
                unmounted.wakeAll();
            }
        }
    }

    /** Has an action run just before this thread lets go of the lock. */
    public void beforeUnlock(Runnable action) {
        beforeUnlock.add(action);
    }

    /** Runs a step to its end, after any that are unfinished: now, or under a later holder. Needs the lock. */
    public void complete(Step step) {
        enqueue(step);
        finishAll();
    }

    /** The same for a thread that does not hold the lock. The step is not lost even if taking that fails. */
    public void lockAndComplete(Step step) {
        try {
            lock();
        } catch (VirtualMachineError shortage) {
            enqueue(step);
            throw shortage;
        }
        try {
            complete(step);
        } finally {
            unlock();
        }
    }

    /** Allocates nothing. */
    private synchronized void enqueue(Step step) {
        Step last = null;
        for (Step known = unfinished; known != null; known = known.next) {
            if (known.equals(step)) {
                return;
            }
            last = known;
        }
        step.next = null;
        if (last == null) {
            unfinished = step;
        } else {
            last.next = step;
        }
    }

    private synchronized void dequeue(Step first) {
        unfinished = first.next;
    }

    /** A step that fails for any reason but a shortage would do so for ever, and is dropped. */
    private void finishAll() {
        if (finishing) {
            return;
        }
        finishing = true;
        try {
            for (Step step; (step = unfinished) != null; ) {
                try {
                    step.run();
                } catch (VirtualMachineError shortage) {
                    throw shortage;
                } catch (RuntimeException | Error failure) {
                    dequeue(step);
                    throw failure;
                }
                dequeue(step);
            }
        } finally {
            finishing = false;
        }
    }

    private void catchUp() {
        boolean caughtUp = false;
        try {
            finishAll();
            caughtUp = true;
        } finally {
            if (!caughtUp) {
                unlock();
            }
        }
    }

    /** A number that is the same only for as long as one thread holds the lock. */
    public long turn() {
        return turn;
    }

    /** A number that was never returned before. Needs the lock. */
    public long nextSerial() {
        return ++serial;
    }
}

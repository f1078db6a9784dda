package dev.tenon.core.support;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Which thread does which {@link Task} of a session, and who waits for whom. Its monitor also guards leases, scopes and
 * the state of starting. It is never held for long, nor while waiting.
 */
public final class Progress {
    private final Map<Thread, Task> waiting = new HashMap<>();
    private long walks;

    /** A number with which a walk marks what it has seen, and that was never returned before. Needs the monitor. */
    public long nextWalk() {
        return ++walks;
    }

    /** Makes this thread the owner, unless the task has one. */
    public synchronized boolean tryClaim(Task task) {
        if (task.owner != null) {
            return false;
        }
        Pinning.noteTasksOwned(1);
        task.owner = Thread.currentThread();
        return true;
    }

    /** Waits until the task has no owner, and becomes that. */
    public void claim(Task task) {
        while (!tryClaim(task)) {
            await(task);
        }
    }

    /** Allocates nothing, so a {@code finally} block can rely on it. */
    public void finish(Task task) {
        synchronized (this) {
            task.owner = null;
        }
        task.waiters.wakeAll();
        Pinning.noteTasksOwned(-1);
    }

    /**
     * Waits until the task's present owner, if any, is done. As with a class's initializer, an interrupt does not end the
     * wait.
     *
     * @throws LinkException if the owner is itself waiting for this thread
     */
    public void await(Task task) {
        try {
            WaitList.Waiter waiter;
            synchronized (this) {
                if (task.owner == null) {
                    return;
                }
                refuseCycle(task);
                waiting.put(Thread.currentThread(), task);
                waiter = task.waiters.join();
            }
            Pinning.await(waiter);
        } finally {
            synchronized (this) {
                waiting.remove(Thread.currentThread());
            }
        }
    }

    private void refuseCycle(Task wanted) {
        StringJoiner chain = new StringJoiner(", which waits for ", "this lookup waits for ", "");
        for (Task task = wanted; task != null && task.owner != null; task = waiting.get(task.owner)) {
            chain.add(task.toString());
            if (task.isOnThisThread()) {
                throw Origin.NONE.error(Problem.Kind.UNIT_FAILED, "deadlock: " + chain + ", which made this lookup");
            }
        }
    }
}

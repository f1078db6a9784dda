package dev.tenon.core.support;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a virtual thread on its carrier while it is in the kernel.
 *
 * <p>Native code pins the virtual thread that runs it, and can come back into Tenon. If such threads took every carrier
 * while they waited for a lock, a holder that had been unmounted would never run again. So a holder is never unmounted.
 * A thread that must wait, and holds nothing, leaves the kernel instead: it waits unpinned, and then starts over.
 *
 * <p>Callers test {@link #isNeeded} first, so that a platform thread links no lambda.
 */
public final class Pinning {
    private static final ThreadLocal<@Nullable Visit> CURRENT = new ThreadLocal<>();

    /** One call into the kernel. */
    private static final class Visit {
        final boolean repeatable;
        int tasksOwned;
        boolean leftForLock;

        Visit(boolean repeatable) {
            this.repeatable = repeatable;
        }
    }

    /** Unwinds a visit that is to wait outside. */
    @SuppressWarnings("serial") // It never leaves its thread.
    private static final class Leave extends Error {
        final WaitList.Waiter waiter;

        Leave(WaitList.Waiter waiter) {
            super(null, null, false, false);
            this.waiter = waiter;
        }
    }

    private Pinning() {}

    public static boolean isNeeded() {
        return Thread.currentThread().isVirtual();
    }

    /** Runs an action pinned, its waits included. */
    public static <T extends @Nullable Object> T call(Supplier<T> action) {
        return visit(action, false);
    }

    public static void run(Runnable action) {
        visit(returningNothing(action), false);
    }

    /** Runs an action that can be given up and repeated whenever it has to wait. */
    public static <T extends @Nullable Object> T callRepeatable(Supplier<T> action) {
        return visit(action, true);
    }

    public static void runRepeatable(Runnable action) {
        visit(returningNothing(action), true);
    }

    private static Supplier<Boolean> returningNothing(Runnable action) {
        return () -> {
            action.run();
            return true;
        };
    }

    private static <T extends @Nullable Object> T visit(Supplier<T> action, boolean repeatable) {
        Visit outer = CURRENT.get();
        // A callback's thread may hold anything, so only the outermost visit can leave.
        Visit visit = new Visit(repeatable && outer == null);
        CURRENT.set(visit);
        try {
            while (true) {
                try {
                    // The walk calls its function from a native frame, and that is what pins a thread.
                    return outer != null
                            ? action.get()
                            : StackWalker.getInstance().walk(_ -> action.get());
                } catch (Leave leave) {
                    leave.waiter.park();
                }
            }
        } finally {
            CURRENT.set(outer);
        }
    }

    private static @Nullable Visit current() {
        return isNeeded() ? CURRENT.get() : null;
    }

    /** Whether this thread can be relied on to keep running while it holds a lock. */
    static boolean holds() {
        return !isNeeded() || CURRENT.get() != null;
    }

    static void noteTasksOwned(int change) {
        Visit visit = current();
        if (visit != null) {
            visit.tasksOwned += change;
        }
    }

    /** Waits for a task: outside the kernel, if the visit can be repeated. */
    static void await(WaitList.Waiter waiter) {
        Visit visit = current();
        if (visit != null && visit.repeatable && visit.tasksOwned == 0) {
            throw new Leave(waiter);
        }
        waiter.park();
    }

    /** Says whether to wait outside for a lock. A visit does so once and then queues, or a busy lock would starve it. */
    static boolean leavesForLock() {
        Visit visit = current();
        if (visit == null || !visit.repeatable || visit.tasksOwned > 0 || visit.leftForLock) {
            return false;
        }
        visit.leftForLock = true;
        return true;
    }
}

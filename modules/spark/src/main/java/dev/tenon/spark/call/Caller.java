package dev.tenon.spark.call;

import dev.tenon.core.NativeCrashException;
import dev.tenon.spark.code.Declaration;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * One place in a task that calls a function, on one thread at a time. It holds the link from its first call to the end of
 * the task. Outside a task, as when the driver folds a query over local data, it holds the link for each call.
 */
public abstract class Caller {
    private static final Cleaner CLEANER = Cleaner.create();

    final Declaration function;
    private final Shipment shipment;

    /** The thread for which {@link #kept} lasts. */
    private @Nullable Thread owner;

    private Slot kept = new Slot();

    Caller(Shipment shipment) {
        this.shipment = shipment;
        function = shipment.function();
    }

    /** Calls the function for one row, with the objects that Spark has for the values. */
    public abstract @Nullable Object callBoxed(@Nullable Object[] arguments);

    /** Makes the call that has been prepared. It may be asked to do so again, with another link. */
    abstract long attempt(Hold hold) throws Throwable;

    /** Has no reference to its caller, so that the cleaner can run. */
    private static final class Slot implements Runnable {
        @Nullable
        Hold hold;

        @Override
        public void run() {
            Hold held = hold;
            hold = null;
            if (held != null) {
                held.release();
            }
        }
    }

    final long call() {
        if (!Thread.currentThread().equals(owner) && !keepForTask()) {
            return callOnce();
        }
        try {
            return call(kept);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private long callOnce() {
        Slot slot = new Slot();
        try {
            return call(slot);
        } finally {
            slot.run();
        }
    }

    private boolean keepForTask() {
        TaskContext task = TaskContext.get();
        if (task == null || owner != null) {
            return false;
        }
        Thread thread = Thread.currentThread();
        owner = thread;
        kept = new Slot();
        Cleaner.Cleanable cleanable = CLEANER.register(this, kept);
        // A thread that feeds a pipe may still be in a call when its task ends, and is then left to the cleaner.
        task.addTaskCompletionListener((TaskCompletionListener) ended -> {
            if (Thread.currentThread().equals(thread)) {
                owner = null;
                cleanable.clean();
            }
        });
        return owner != null; // The listener of a task that has ended runs at once.
    }

    private long call(Slot slot) {
        try {
            Hold hold = slot.hold;
            if (hold == null) {
                hold = join();
                slot.hold = hold;
            }
            try {
                return attempt(hold);
            } catch (NativeCrashException crash) {
                return afterCrash(slot, hold, crash);
            }
        } catch (Error e) {
            throw e;
        } catch (Throwable failure) {
            throw function.error(failure);
        }
    }

    private Hold join() throws IOException, ClassNotFoundException {
        TaskContext task = TaskContext.get();
        return Hold.shared(shipment, task == null ? -Thread.currentThread().threadId() : task.taskAttemptId());
    }

    /**
     * A process that ends takes every task's calls with it, and a task that is killed ends it too. So each of those tasks
     * repeats its call in a process of its own, where only the one that was the cause fails.
     */
    private long afterCrash(Slot slot, Hold dead, NativeCrashException crash) throws Throwable {
        boolean mayBeInnocent = dead.crashed() && !Thread.currentThread().isInterrupted();
        slot.run();
        if (!mayBeInnocent) {
            throw crash;
        }
        Hold own = Hold.alone(shipment);
        slot.hold = own;
        try {
            return attempt(own);
        } catch (NativeCrashException again) {
            slot.run();
            throw again;
        }
    }
}

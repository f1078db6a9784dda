package dev.tenon.core.kernel;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Who is producing or starting what, and who waits for whom. Its monitor is never held for long. */
final class Progress {
    private final Map<Thread, Task> waiting = new HashMap<>();

    /** Work that one thread does while others may wait for it. */
    static final class Task {
        private final String work;
        private final String subject;

        volatile @Nullable Thread owner;

        Task(String work, String subject) {
            this.work = work;
            this.subject = subject;
        }
    }

    /** Waits until the task's owner is done with it. As with a class's initializer, an interrupt does not end that. */
    synchronized void await(Task task) {
        refuseCycle(task);
        Thread self = Thread.currentThread();
        Thread owner = task.owner;
        boolean interrupted = false;
        waiting.put(self, task);
        while (owner != null && owner.equals(task.owner)) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        waiting.remove(self);
        if (interrupted) {
            self.interrupt();
        }
    }

    /** Waits until the task has no owner, and becomes that. */
    synchronized void claim(Task task) {
        while (task.owner != null) {
            await(task);
        }
        task.owner = Thread.currentThread();
    }

    synchronized void finish(Task task) {
        task.owner = null;
        if (!waiting.isEmpty()) {
            notifyAll();
        }
    }

    private void refuseCycle(Task wanted) {
        StringJoiner chain = new StringJoiner(", which waits for ", "this lookup waits for ", "");
        for (Task task = wanted; task != null && task.owner != null; task = waiting.get(task.owner)) {
            chain.add(task.work + " " + task.subject);
            if (Thread.currentThread().equals(task.owner)) {
                throw Origin.NONE.error(Problem.Kind.UNIT_FAILED, "deadlock: " + chain + ", which made this lookup");
            }
        }
    }
}

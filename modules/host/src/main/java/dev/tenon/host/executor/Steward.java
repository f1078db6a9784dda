package dev.tenon.host.executor;

import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's one thread for an executor. It is the executor's parent, so the system kills the executor when the JVM ends in
 * any way. It owns the scopes of the executor's addresses, which no other thread can therefore use. And it attends to
 * what no caller is there for: an idle executor's end, and threads that come and go.
 */
final class Steward {
    private static final long FIRST_PAUSE_NANOS = 2_000_000;

    /** Nothing tells when a Java thread ends, so it is looked for ever less often. */
    private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;

    private final Control control;
    private final Thread thread;

    /** Guarded by this. */
    private final Queue<Runnable> tasks = new ArrayDeque<>();

    private volatile Runnable round = () -> {};
    private boolean dismissed;

    Steward(Control control) {
        this.control = control;
        thread = Thread.ofPlatform()
                .name("tenon-executor")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(this::work);
        thread.setContextClassLoader(null);
    }

    void start() {
        thread.start();
    }

    /** Sets what it does whenever the bell rings, and now and then. That must not wait for the executor. */
    void setRound(Runnable action) {
        round = action;
    }

    /** Waits for the result, with any interrupt left pending. */
    <T> T ask(Supplier<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        synchronized (this) {
            if (dismissed) {
                throw new IllegalStateException("the session is closed");
            }
            tasks.add(() -> {
                try {
                    result.complete(task.get());
                } catch (RuntimeException | Error e) {
                    result.completeExceptionally(e);
                }
            });
            control.ring();
        }
        try {
            return result.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) Objects.requireNonNull(e.getCause());
        }
    }

    /** Ends the thread after this task, and closes the control. */
    void dismiss(Runnable last) {
        ask(() -> {
            synchronized (this) {
                dismissed = true;
            }
            try {
                last.run();
            } finally {
                control.close();
            }
            return this;
        });
    }

    private void work() {
        long pause = FIRST_PAUSE_NANOS;
        while (true) {
            int bell = control.bell();
            for (Runnable task; (task = nextTask()) != null; ) {
                task.run();
            }
            if (isDismissed()) {
                return;
            }
            try {
                round.run();
                control.awaitBell(bell, pause);
            } catch (OutOfMemoryError _) {
                LockSupport.parkNanos(FIRST_PAUSE_NANOS); // If this thread ended, so would the executor.
            }
            pause = control.bell() == bell ? Math.min(2 * pause, LONGEST_PAUSE_NANOS) : FIRST_PAUSE_NANOS;
        }
    }

    private synchronized @Nullable Runnable nextTask() {
        return tasks.poll();
    }

    private synchronized boolean isDismissed() {
        return dismissed;
    }
}

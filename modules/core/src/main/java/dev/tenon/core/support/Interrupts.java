package dev.tenon.core.support;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Loaders;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** For work that native code is waiting for, and that therefore has no way to report that it was cancelled. */
public final class Interrupts {
    private Interrupts() {}

    /** Repeats an action for as long as it fails because of an interrupt, and leaves the interrupt pending. */
    public static <T> T outlast(Supplier<T> action) {
        boolean interrupted = false;
        try {
            while (true) {
                interrupted |= Thread.interrupted();
                try {
                    return action.get();
                } catch (LinkException failure) {
                    if (!Thread.currentThread().isInterrupted()) {
                        throw failure;
                    }
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Runs an action on a thread that nobody interrupts, and waits for it. */
    public static <T> T shield(String threadName, Supplier<T> action) {
        try {
            return CompletableFuture.supplyAsync(
                            action, task -> Loaders.thread(threadName, task).start())
                    .join();
        } catch (CompletionException wrapped) {
            if (wrapped.getCause() instanceof Error error) {
                throw error;
            }
            throw wrapped.getCause() instanceof RuntimeException cause ? cause : wrapped;
        }
    }
}

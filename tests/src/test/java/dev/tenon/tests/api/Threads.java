package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Runs work on other threads. Every wait has a generous limit, so that a hang fails its test. */
final class Threads {
    private static final int SECONDS = 30;

    private Threads() {}

    static <T> Future<T> start(Callable<T> work) {
        return start(Thread.ofPlatform().daemon(), work);
    }

    static <T> Future<T> start(Thread.Builder builder, Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        builder.start(task);
        return task;
    }

    /** Returns once the work is waiting for something, or is over. */
    static <T> Future<T> startAndLetBlock(Callable<T> work) throws InterruptedException {
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = Thread.ofPlatform().daemon().start(task);
        while (thread.getState() != Thread.State.WAITING
                && thread.getState() != Thread.State.TIMED_WAITING
                && !task.isDone()) {
            Thread.sleep(1);
        }
        return task;
    }

    /** The work's result. What it threw unchecked is thrown here. */
    static <T> T join(Future<T> work) {
        try {
            return work.get(SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException unchecked ? unchecked : new RuntimeException(e);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static void await(CountDownLatch latch) {
        try {
            assertThat(latch.await(SECONDS, TimeUnit.SECONDS))
                    .as("the latch opened")
                    .isTrue();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}

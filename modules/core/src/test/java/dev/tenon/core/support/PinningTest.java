package dev.tenon.core.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class PinningTest {
    private final Progress progress = new Progress();
    private final Task task = new Task("testing", "a task");

    /** A virtual thread's description names its carrier while it has one. */
    private static boolean isMountedWhileItWaits(Thread thread) {
        while (thread.getState() != Thread.State.WAITING) {
            Thread.onSpinWait();
        }
        return thread.toString().contains("@");
    }

    /** The JDK does not promise that the way in which Tenon pins a thread does so. */
    @Test
    void aThreadInTheKernelKeepsItsCarrierWhenItBlocks() throws InterruptedException {
        CountDownLatch over = new CountDownLatch(1);
        Runnable block = () -> {
            while (over.getCount() > 0) {
                LockSupport.park();
            }
        };
        Thread outside = Thread.startVirtualThread(block);
        boolean outsideIsMounted = isMountedWhileItWaits(outside);
        Thread inside = Thread.startVirtualThread(() -> Pinning.run(block));
        boolean insideIsMounted = isMountedWhileItWaits(inside);
        over.countDown();
        for (Thread thread : List.of(outside, inside)) {
            LockSupport.unpark(thread);
            thread.join();
        }

        assertThat(List.of(outsideIsMounted, insideIsMounted)).containsExactly(false, true);
    }

    @Test
    void aThreadThatHoldsNothingWaitsOutsideAndStartsOver() throws InterruptedException {
        AtomicInteger attempts = new AtomicInteger();
        progress.claim(task);
        Thread waiter = Thread.startVirtualThread(() -> Pinning.runRepeatable(() -> {
            attempts.incrementAndGet();
            progress.await(task);
        }));

        boolean mounted = isMountedWhileItWaits(waiter);
        progress.finish(task);
        waiter.join();

        assertThat(mounted).isFalse();
        assertThat(attempts).hasValue(2);
    }

    @Test
    void aThreadThatOwnsATaskWaitsWhereItIsAndKeepsItsInterrupt() throws Exception {
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        progress.claim(task);
        Thread waiter = Thread.startVirtualThread(() -> Pinning.runRepeatable(() -> {
            progress.claim(new Task("testing", "another task"));
            progress.await(task);
            interrupted.complete(Thread.interrupted());
        }));

        boolean mounted = isMountedWhileItWaits(waiter);
        waiter.interrupt();
        progress.finish(task);

        assertThat(mounted).isTrue();
        assertThat(interrupted.get(30, TimeUnit.SECONDS)).isTrue();
    }
}

package dev.tenon.host.executor;

import dev.tenon.core.NativeCrashException;
import java.util.concurrent.TimeUnit;

/** Makes calls over a channel: waits for the answer, serves the upcalls that come before it, and gives up in time. */
final class Exchange {
    /** As in channels.c. */
    private static final long YIELDING_NANOS = 50_000;

    /** More than a core of a virtual machine takes to wake. */
    private static final long HEAD_START_NANOS = 300_000;

    private static final long FIRST_SLEEP_NANOS = 2_000_000;

    /** An interrupt does not end a wait on a futex, so it is looked for this often. */
    private static final long LONGEST_SLEEP_NANOS = 20_000_000;

    private static final long IDLE_SLEEP_NANOS = 1_000_000_000;

    /**
     * When a call is given up.
     *
     * @param nanos its longest time
     * @param deafNanos for how long an interrupt is left pending, so that a short call ends as it would in process
     */
    record Patience(long nanos, long deafNanos) {}

    /** Serves the upcall that is in a channel, and returns the words of its {@code struct results}. */
    interface UpcallServer {
        long[] serve(Channel channel);
    }

    private final Fate fate;
    private final UpcallServer upcalls;

    Exchange(Fate fate, UpcallServer upcalls) {
        this.fate = fate;
        this.upcalls = upcalls;
    }

    /** Returns with the results in the channel. */
    void call(Channel channel, byte message, long[] words, int generals, int vectors, Patience patience) {
        fate.checkAlive();
        channel.post(message, words, generals, vectors);
        try {
            awaitReturn(channel, patience);
        } catch (NativeCrashException e) {
            throw e;
        } catch (RuntimeException | Error e) {
            // The executor's thread is in the middle of the call, and would take the next for an answer.
            fate.end("a call into the executor could not be finished: " + e, 0);
            if (e instanceof Error error) {
                throw error;
            }
            throw fate.failure();
        }
    }

    private void awaitReturn(Channel channel, Patience patience) {
        if (spin(channel) && channel.message() == Channel.RETURN) {
            return;
        }
        long start = System.nanoTime();
        while (true) {
            if (!spin(channel) && !yieldFor(channel, YIELDING_NANOS)) {
                sleepUntilOwnTurn(channel, patience, start);
            }
            if (channel.message() == Channel.RETURN) {
                return;
            }
            serveUpcall(channel);
            if (!isStillAwaited(channel, patience, start)) {
                throw fate.failure();
            }
        }
    }

    /** A kernel takes about as long for each batch, so the thread wakes by itself just before the end that it expects. */
    private void sleepUntilOwnTurn(Channel channel, Patience patience, long start) {
        long expected = channel.lastWaitNanos;
        if (Control.SPINS > 0
                && expected > 2 * HEAD_START_NANOS
                && expected < Math.min(LONGEST_SLEEP_NANOS, patience.nanos())) {
            channel.sleep(Math.max(1, expected - HEAD_START_NANOS - (System.nanoTime() - start)));
            channel.noteAwake();
            var _ = yieldFor(channel, HEAD_START_NANOS);
        } else if (Control.SPINS > 0 && expected <= 2 * HEAD_START_NANOS) {
            var _ = yieldFor(channel, Math.min(2 * expected, 2 * HEAD_START_NANOS));
        }
        for (long sleep = FIRST_SLEEP_NANOS; !channel.isOwnTurn(); sleep = Math.min(2 * sleep, LONGEST_SLEEP_NANOS)) {
            channel.sleep(Math.clamp(patience.nanos() - (System.nanoTime() - start), 1, sleep));
            if (!channel.isOwnTurn() && (fate.look() || !isStillAwaited(channel, patience, start))) {
                throw fate.failure();
            }
        }
        channel.lastWaitNanos = System.nanoTime() - start;
    }

    private boolean isStillAwaited(Channel channel, Patience patience, long start) {
        long waited = System.nanoTime() - start;
        if (waited >= patience.nanos()) {
            long millis = TimeUnit.NANOSECONDS.toMillis(patience.nanos());
            fate.end("a call timed out after " + millis + " ms, so the executor was ended", channel.thread());
        } else if (waited >= patience.deafNanos() && Thread.currentThread().isInterrupted()) {
            fate.end("a call was interrupted, so the executor was ended", channel.thread());
        }
        return !fate.isOver();
    }

    private void serveUpcall(Channel channel) {
        if (channel.message() != Channel.UPCALL) {
            fate.end("the executor has overwritten its channel to the JVM", channel.thread());
            throw fate.failure();
        }
        channel.post(Channel.RETURN, upcalls.serve(channel), 0, 0);
    }

    /** Serves a thread that linked code has started, until that ends. */
    void serveThread(Channel channel) {
        try {
            while (!fate.isOver()) {
                if (!spin(channel) && !yieldFor(channel, YIELDING_NANOS)) {
                    channel.sleep(IDLE_SLEEP_NANOS);
                } else if (channel.message() == Channel.QUIT) {
                    channel.setState(Channel.FREE);
                    return;
                } else {
                    serveUpcall(channel);
                }
            }
        } catch (RuntimeException | Error e) {
            fate.end("an upcall from the executor could not be finished: " + e, 0);
        }
    }

    private static boolean spin(Channel channel) {
        for (int i = 0; i < Control.SPINS; i++) {
            if (channel.isOwnTurn()) {
                return true;
            }
            Thread.onSpinWait();
        }
        return false;
    }

    /** With more threads than cores, the other side may be waiting for this very core. */
    private static boolean yieldFor(Channel channel, long nanos) {
        for (long start = System.nanoTime(); !channel.isOwnTurn(); Posix.offerCore()) {
            if (System.nanoTime() - start > nanos) {
                return false;
            }
        }
        return true;
    }
}

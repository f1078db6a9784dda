package dev.tenon.core.lifetime;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Waits until code is out of use, so that it can close. */
public final class Idleness {
    private static final long FIRST_PAUSE_NANOS = 50_000;
    private static final long MAX_PAUSE_NANOS = 10_000_000;

    private Idleness() {}

    /** Polls, since an arena cannot say when its last call has returned. */
    public static boolean whenIdle(Runnable close, Duration timeout) throws InterruptedException {
        long allowed = TimeUnit.NANOSECONDS.convert(timeout);
        long start = System.nanoTime();
        for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, MAX_PAUSE_NANOS)) {
            try {
                close.run();
                return true;
            } catch (Refusal refusal) {
                long left = allowed - (System.nanoTime() - start);
                if (!refusal.passes()) {
                    throw refusal;
                } else if (left <= 0) {
                    return false;
                }
                Thread.sleep(Duration.ofNanos(Math.min(pause, left)));
            }
        }
    }

    /** One pause of a wait that cannot be given up. An interrupt is left pending. */
    static void pause() {
        boolean interrupted = Thread.interrupted();
        LockSupport.parkNanos(FIRST_PAUSE_NANOS);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

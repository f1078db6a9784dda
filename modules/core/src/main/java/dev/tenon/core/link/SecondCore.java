package dev.tenon.core.link;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Another thread, for work that a link gets done without it too. Starting a thread costs as much as linking a few
 * objects, so it lingers; not for long, since it keeps Tenon's class loader from being collected.
 */
public final class SecondCore {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final long LINGER_MILLIS = 100;

    /** For this long after a JVM's first large link has begun, the JIT compiler makes better use of the only other core. */
    private static final long COLD_NANOS = 250_000_000;

    private SecondCore() {}

    private static final class FirstOffer {
        static final long TIME = System.nanoTime();
    }

    private static final class Pool {
        static final Executor THREADS = new ThreadPoolExecutor(
                0, CORES, LINGER_MILLIS, TimeUnit.MILLISECONDS, new SynchronousQueue<>(), new Daemons());
    }

    private static final class Daemons implements ThreadFactory, Thread.UncaughtExceptionHandler {
        @Override
        public Thread newThread(Runnable work) {
            Thread thread = new Thread(null, work, "tenon-second-core", 0, false);
            thread.setDaemon(true);
            thread.setContextClassLoader(null);
            thread.setUncaughtExceptionHandler(this);
            return thread;
        }

        /** The pool allocates between tasks. A thread that ends for that loses no work, and is nothing to report. */
        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            if (!(thrown instanceof OutOfMemoryError)) {
                thread.getThreadGroup().uncaughtException(thread, thrown);
            }
        }
    }

    /** Whether an offer is worth preparing. */
    public static boolean isThere() {
        return CORES > 2 || (CORES == 2 && System.nanoTime() - FirstOffer.TIME > COLD_NANOS);
    }

    /** Starts the work, unless there is no core or no thread for it. */
    public static void offer(Runnable work) {
        try {
            if (isThere()) {
                Pool.THREADS.execute(work);
            }
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            // The caller does it all.
        }
    }

    /** The same on a thread that then ends, which spares a JVM that needs no other the pool's classes. */
    public static void offerOnce(Runnable work) {
        try {
            if (CORES > 1) {
                new Daemons().newThread(work).start();
            }
        } catch (OutOfMemoryError noThread) {
            // The caller does it all.
        }
    }

    /** Items that two threads take in turn. One that throws stays undone, for the caller to do again and report. */
    public abstract static class Loop implements Runnable {
        private final int count;
        private final AtomicInteger next = new AtomicInteger();
        private final AtomicInteger working = new AtomicInteger();

        protected Loop(int count) {
            this.count = count;
        }

        /** Does the items that {@link #nextItem} gives. Called once on each thread. */
        protected abstract void work();

        /** -1 if there is none left. */
        protected final int nextItem() {
            int item = next.getAndIncrement();
            return item < count ? item : -1;
        }

        /** The other thread is within one item of its end by then, which is sooner than a parked thread wakes. */
        @SuppressWarnings("ThreadPriorityCheck")
        public final void runOnBothCores() {
            try {
                offer(this);
                run();
            } finally {
                next.set(count);
                while (working.get() > 0) {
                    Thread.yield();
                }
            }
        }

        @Override
        public final void run() {
            working.incrementAndGet();
            try {
                if (next.get() < count) {
                    work();
                }
            } catch (RuntimeException | VirtualMachineError leftUndone) {
                // See the class.
            } finally {
                working.decrementAndGet();
            }
        }
    }
}

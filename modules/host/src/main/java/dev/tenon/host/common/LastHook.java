package dev.tenon.host.common;

import dev.tenon.core.LinkException;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.CodeMemory.Need;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.host.NativeHost;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs actions after the application's shutdown hooks, while the JVM is still whole.
 *
 * <p>The JDK has ten slots for hooks of its own, and runs them in turn. The second starts the application's hooks and
 * waits for them, and those from the fourth on are unused. This hook takes one through JNI, as there is no API for it.
 * JVMTI's {@code VMDeath} is a specified event, but HotSpot has stopped the concurrent collectors by then: an action
 * that fills the heap waits for ever under ZGC, and runs out of memory under Shenandoah.
 *
 * <p>Copies of Tenon in several class loaders share the hook of the first, which they know as an {@link Executor}.
 */
final class LastHook implements Runnable, Executor {
    private static final int FIRST_UNUSED_SLOT = 3;
    private static final int LAST_SLOT = 9;

    private static volatile @Nullable Executor installed;

    private final Queue<Runnable> actions = new ArrayDeque<>();
    private boolean finished;

    private LastHook() {}

    /** The process's hook, if this copy of Tenon has met it. */
    static @Nullable Executor installed() {
        return installed;
    }

    /** Does nothing if it is too late, or if the JDK or the system refuses. The host must stay open meanwhile. */
    static void install(NativeHost host) {
        try {
            byte[] bytes = Standalone.code(host.classifier(), "system_hook");
            long javaVm = Standalone.javaVm(host);
            CodeMemory memory = host.memory();
            List<Block> blocks = memory.allocate(Reach.NEAR_C_LIBRARY, List.of(new Need(Pool.CODE, bytes.length, 1)));
            Block code = blocks.getFirst();
            try {
                code.bytes().put(0, bytes);
                memory.makeRunnable(blocks);
                new Installer(code.address(), javaVm).runToEnd();
            } finally {
                code.free(0, code.size());
            }
        } catch (LinkException | OutOfMemoryError _) {
            // Actions had better run early than never.
        }
    }

    @Override
    public void execute(Runnable action) {
        synchronized (this) {
            if (!finished) {
                actions.add(action);
                return;
            }
        }
        runReporting(action);
    }

    @Override
    public void run() {
        for (Runnable action = next(); action != null; action = next()) {
            runReporting(action);
        }
    }

    private synchronized @Nullable Runnable next() {
        finished = actions.isEmpty();
        return actions.poll();
    }

    static void runReporting(Runnable action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            try {
                thrown.printStackTrace();
            } catch (Throwable _) {
                // Printing needs memory, and calls the exception's own methods.
            }
        }
    }

    /** A downcall cannot pass an object, but native code can ask JNI for the current thread. */
    private static final class Installer extends Thread {
        private final long offerSystemHook;
        private final long javaVm;

        /** Read and written by {@code system_hook.c}. */
        private @Nullable Runnable hook;

        Installer(long offerSystemHook, long javaVm) {
            super(null, null, "tenon-last-hook", 0, false);
            this.offerSystemHook = offerSystemHook;
            this.javaVm = javaVm;
        }

        /** From the last slot down, since the JDK would take the first. */
        @Override
        public void run() {
            for (int slot = LAST_SLOT; slot >= FIRST_UNUSED_SLOT; slot--) {
                hook = new LastHook();
                if (ProcessHost.invoke(offerSystemHook, javaVm, slot) != 0 && hook instanceof Executor shared) {
                    installed = shared;
                    return;
                }
            }
        }

        void runToEnd() {
            start();
            boolean interrupted = false;
            while (isAlive()) {
                try {
                    join();
                } catch (InterruptedException _) {
                    interrupted = true;
                }
            }
            if (interrupted) {
                currentThread().interrupt();
            }
        }
    }
}

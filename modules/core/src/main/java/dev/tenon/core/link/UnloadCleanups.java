package dev.tenon.core.link;

import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * What this copy of Tenon has taken from the process, and how to give it back once Tenon's own class loader has been
 * collected, as it is together with an application that it was exported to. No code of Tenon can run by then, so each
 * cleanup is a method handle that refers to the JDK's classes alone. Where Tenon is permanent, nothing is recorded.
 *
 * <p>Whoever takes a resource registers a cleanup, and cancels it on giving the resource back.
 */
public final class UnloadCleanups {
    /** The number of no cleanup. Cancelling it does nothing. */
    public static final long NONE = 0;

    private static final int STAGE_SHIFT = 56;

    /** In the order of execution. Within a stage, the newest cleanup is first. */
    public enum Stage {
        HOOKS,
        /** Waits until the JVM has called each {@code JNI_OnUnload}. */
        EXPORTS,
        /** Waits until threads have destroyed their thread-locals. */
        THREADS,
        DESTRUCTORS,
        /** Checks that nothing can still call the code, not even the thread that cleans up as it ends. */
        DESTROYED,
        LIBRARIES,
        /** Takes back what the C library was given to call. */
        REGISTRATIONS,
        FILES,
        /** Checks that no shared library that calls linked code has stayed. */
        UNLOADED,
        MEMORY
    }

    private static final class Registered {
        static final Map<Long, MethodHandle> CLEANUPS = new ConcurrentSkipListMap<>();
        static final AtomicLong NEXT = new AtomicLong(1L << STAGE_SHIFT);
    }

    private UnloadCleanups() {}

    /** Whether cleanups are recorded. Making a method handle costs a cold JVM milliseconds, so callers ask first. */
    public static boolean isEnabled() {
        return !Loaders.TENON_IS_PERMANENT;
    }

    /** Adds a call, and returns the cleanup's number. */
    @SuppressWarnings("EnumOrdinal") // The stages are declared in their order, and the number sorts by it.
    public static long register(Stage stage, MethodHandle action, Object... arguments) {
        long cleanup = (long) stage.ordinal() << STAGE_SHIFT | Registered.NEXT.decrementAndGet();
        Registered.CLEANUPS.put(cleanup, MethodHandles.dropReturn(MethodHandles.insertArguments(action, 0, arguments)));
        return cleanup;
    }

    /** Adds a test. If it holds, what the later cleanups would free is still in use, and stays for good. */
    public static long registerCheck(Stage stage, MethodHandle isInUse) {
        // The JDK makes the exception: the stack trace of one that was made here would hold Tenon's classes.
        MethodHandle stop = MethodHandles.dropReturn(
                Loaders.method(Optional.class, "orElseThrow").bindTo(Optional.empty()));
        return register(stage, MethodHandles.guardWithTest(isInUse, stop, MethodHandles.empty(stop.type())));
    }

    public static long registerClose(Stage stage, Arena arena) {
        return isEnabled() ? register(stage, Loaders.method(Arena.class, "close"), arena) : NONE;
    }

    public static void cancel(long cleanup) {
        if (cleanup != NONE) {
            Registered.CLEANUPS.remove(cleanup);
        }
    }

    /** Returns what starts a thread that executes the cleanups that are left by then. */
    public static Runnable runner() {
        MethodHandle execute = MethodHandles.exactInvoker(MethodType.methodType(void.class));
        MethodHandle executeAll = MethodHandles.insertArguments(
                Loaders.method(Iterable.class, "forEach", Consumer.class),
                0,
                Registered.CLEANUPS.values(),
                Loaders.implement(Consumer.class, execute));
        // The task swallows the exception by which a check stops it.
        Runnable task = new FutureTask<>(Loaders.implement(Runnable.class, executeAll), true);
        return Loaders.implement(
                Runnable.class, Loaders.method(Thread.class, "start").bindTo(Loaders.thread("tenon-unload", task)));
    }
}

package dev.tenon.core.link;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The process that a session's code runs in, as far as the kernel needs it. */
public interface Host extends AutoCloseable {
    /** The format of this system's own objects. */
    String nativeFormat();

    /** Whether objects of a format can run here. */
    default boolean runs(String format) {
        return format.equals(nativeFormat());
    }

    /** The error for a feature that this host does not have. */
    default LinkException lacks(String feature) {
        return Origin.NONE.error(Problem.Kind.UNSUPPORTED, feature + " is not available on " + classifier());
    }

    String triple();

    String classifier();

    /** A host whose code runs in an executor, and that takes this one over. A call there may take this long. */
    default Host isolate(long timeoutNanos) {
        throw lacks("isolation");
    }

    /** The host in which a program runs, which takes this one over. */
    default Host forProgram(SessionContext.Program program) {
        return this;
    }

    /** Another session's host in the process of this one's program, which takes the given one over; or else that. */
    default Host share(Host own) {
        return own;
    }

    /** Whether the process is another than the JVM's. */
    default boolean isIsolated() {
        return false;
    }

    default boolean hasCrashed() {
        return false;
    }

    /** Throws {@link dev.tenon.core.NativeCrashException} if the process is known to have ended. */
    default void checkAlive() {}

    /** See {@link dev.tenon.core.Session#newArena}. */
    @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
    default Arena newArena() {
        return Arena.ofShared();
    }

    /** Memory that Java and the process see at one address, for as long as the arena is reachable. */
    default Arena autoArena() {
        return Arena.ofAuto();
    }

    /** An arena for {@link #segment} alone, which any thread may close, but not during a call of one of its addresses. */
    @SuppressWarnings("MustBeClosedChecker")
    default Arena newScope() {
        return Arena.ofShared();
    }

    /** Completes "the address " with why it means nothing in the process; null if it does. */
    @Nullable
    String objectionTo(MemorySegment pointer);

    /** See {@link dev.tenon.core.Session#getString}. */
    String textAt(MemorySegment pointer);

    /** See {@link dev.tenon.core.Session#copy}. */
    void copy(MemorySegment from, MemorySegment to, long size);

    MemorySegment segment(long address, long size, Arena scope);

    /** Whether a call uses the addresses of an arena that has closed. The JDK lets that happen only under an executor's. */
    default boolean isStillUsing(Arena arena) {
        return false;
    }

    void onClose(Arena arena, Runnable action);

    MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options);

    /** A function pointer that lives until this host has closed and all that waits to be released is gone. */
    MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor);

    /** A function pointer that lives, and keeps its target reachable, until the arena is closed. */
    MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor, Arena arena);

    /**
     * Runs an action once every shutdown hook has returned, while Java code can still run. The JVM must be shutting
     * down. Actions run one after another, in the order given.
     */
    void afterShutdownHooks(Runnable action);

    /** Runs the release now if the condition holds, and otherwise once it is seen to hold, even after closing. */
    void releaseWhen(BooleanSupplier idle, Runnable release);

    /** Shows names to a class loader, as {@code System.load} does. */
    default void export(Export export) {
        throw lacks("exportTo");
    }

    /** A C++ name as its source spells it; any other name as it is. */
    String demangle(String name);

    @Override
    void close();

    /**
     * What to show to a class loader.
     *
     * @param libraries loaded shared libraries that are searched after the names, with all that they need
     * @param libraryFile a name under which the system's loader is to find the names too
     * @param whenUnloaded run on a thread of its own once the JVM has unloaded them, unless Tenon has gone too
     */
    record Export(
            MethodHandles.Lookup caller,
            Origin origin,
            Map<String, MemorySegment> names,
            List<String> libraries,
            @Nullable String libraryFile,
            Runnable whenUnloaded) {}

    /** The service that opens a host for each session. */
    interface Provider {
        /** Says that a session is about to be opened, so that slow work can begin on another core. */
        default void prepare() {}

        /** Returns null if this provider is for another system. */
        @Nullable
        Host open();
    }
}

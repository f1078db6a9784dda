package dev.tenon.host;

import dev.tenon.core.link.Host;
import dev.tenon.core.link.SessionContext;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A host as the linker and the platforms see it. A refusal by the system is a {@code LinkException}, and so is the use
 * of a feature that the host has left at its default.
 */
public interface NativeHost extends Host {
    CodeMemory memory();

    /** Until the result is closed, {@link #memory} hands out code that this kind of tool can work with. */
    default AutoCloseable openCodeTo(Tool tool) {
        throw lacks(tool == Tool.DEBUGGER ? "the gdb plugin" : "the perf plugin");
    }

    /** The C library that the process runs on, as one session links against it. */
    HostRuntime newRuntime(SessionContext session);

    /** Opens a shared library by its path or its name; null if it cannot be. */
    @Nullable
    SharedLibrary openLibrary(String name);

    default DynamicLoader loader() {
        throw lacks("ELF's dynamic loader");
    }

    /** The folders in which the system's compiler has its linker look for libraries. */
    List<Path> libraryFolders();

    /** An archive of Tenon's helpers for this host, to be linked like any other. */
    byte[] helpers();

    /** An archive of the adapters through which a foreign C runtime, named as its folder is, runs on this host. */
    byte[] adapters(String runtime);

    /** Calls a function whose parameters, if it has any, and result are integers or pointers. */
    long call(long function, long first, long second, long third, long fourth);

    /** The same with up to six arguments. */
    long call(long function, long[] arguments);

    /** Calls an indirect function's resolver, with the arguments that the system's loader gives one. */
    default long callResolver(long resolver) {
        return call(resolver, 0, 0, 0, 0);
    }

    /** Adds a clause to Tenon's estate: a call with no arguments. Unless that returns zero, nothing more is freed. */
    default long bequeathCall(UnloadCleanups.Stage stage, long function) {
        return UnloadCleanups.NONE;
    }

    /** Adds a clause to Tenon's estate: the C library runs and forgets what was registered for this {@code __dso_handle}. */
    default long bequeathRegistrations(long owner) {
        return UnloadCleanups.NONE;
    }

    /** Whether an address lies in executable memory. Slow. */
    boolean isCode(long address);

    /** Starts this process again with at least this much static thread-local storage, or returns if it has that. */
    default void restartWithStaticTls(long bytes) {
        throw lacks("static thread-local storage");
    }

    /** Who looks at linked code from outside the process. If both do, the debugger is served. */
    enum Tool {
        DEBUGGER,
        PROFILER
    }
}

package dev.tenon.host;

import dev.tenon.core.Library;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.CRuntime;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.DynamicLoader.Export;
import java.lang.foreign.FunctionDescriptor;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The C library that the process runs on, and Tenon's helpers for it. Starting, calling and stopping code is the same
 * on every system but for what a subclass answers, and for what the helpers of the same name do there.
 */
public abstract class HostRuntime implements CRuntime {
    public static final String HELPER_PREFIX = "__tenon_";
    /** How a helper names the C library's function that it stands in for. */
    protected static final String REAL_PREFIX = "__tenon_real_";

    protected final SessionContext session;
    protected final NativeHost host;
    private final Set<Library> libraries = ConcurrentHashMap.newKeySet();
    private @Nullable Library helpers;

    protected HostRuntime(SessionContext session, NativeHost host) {
        this.session = session;
        this.host = host;
    }

    /** The names of the shared libraries that have been opened. Needs the link lock. */
    public abstract List<String> openedLibraries();

    /** The array of variables that a constructor is passed. */
    public abstract long environment();

    /** Has a function called when the program that owns the process ends. */
    public abstract void atProgramExit(long function);

    /** A function that ignores its arguments and changes nothing. */
    public abstract long harmlessFunction();

    /** The size of the stack that a program's first thread would have. */
    public abstract long mainStackSize();

    /** Lets the JVM see its own faults again, whatever the program has done about them. */
    public abstract void shareFaults();

    /** Whether it has this name, and as a thread-local. Needs the link lock. */
    public boolean hasThreadLocal(String name) {
        return false;
    }

    /** False if no shared C++ runtime is in the process. */
    public boolean mayHaveLoadedCxx() {
        return true;
    }

    /** The function that deals with the faults of Java code; 0 where Tenon has no say in them, and reports no crash. */
    public long jvmFaultHandler() {
        return 0;
    }

    /** The helpers that a running program's shared libraries are to call in place of the C library. Links nothing. */
    public List<Export> standIns() {
        return List.of();
    }

    /** The functions after whose use code may run where it cannot call Java. */
    public abstract List<String> hazardsToLaziness();

    /** The functions with which code sets frames aside on stacks that no thread is on. */
    public abstract List<String> hazardsToScanning();

    /** The helper through which a function of this type is called to stop its exceptions. */
    public String guardFrame(FunctionDescriptor function) {
        return "__tenon_guard";
    }

    /** Links and starts a helper. No lock may be held. */
    public long helper(String name) {
        return helpers().findOrThrow(name).address();
    }

    /** The address of a function that the C library is known to have. */
    public long function(String name) {
        Supply supply = find(name, RuntimeUse.MINIMAL, true);
        if (supply == null) {
            throw new IllegalStateException("the C library has no " + name);
        }
        return supply.address();
    }

    /** A library for a static part of the runtime, such as the adapter for another system's. */
    public Library newLibrary() {
        Library library = session.newRuntimeLibrary();
        libraries.add(library);
        return library;
    }

    /** The library of Tenon's own helpers. */
    public Library helpers() {
        session.linkLock().lock();
        try {
            if (helpers == null) {
                Library library = newLibrary();
                library.add("<tenon's helpers>", host.helpers());
                helpers = library;
            }
            return helpers;
        } finally {
            session.linkLock().unlock();
        }
    }

    /** Whether this is the library of Tenon's helpers. */
    public boolean isHelpers(Library library) {
        return library.equals(helpers);
    }

    /** Whether this library is one of the runtime's own. */
    public boolean owns(Library library) {
        return libraries.contains(library);
    }
}

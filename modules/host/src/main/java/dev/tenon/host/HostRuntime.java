package dev.tenon.host;

import dev.tenon.core.Library;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.DynamicLoader.Export;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The C library that the process runs on, and Tenon's helpers for it. Starting, calling and stopping code is the same
 * on every system but for what a subclass answers, and for what the helpers of the same name do there.
 */
public abstract class HostRuntime implements RuntimeSymbols {
    public static final String HELPER_PREFIX = "__tenon_";
    /** How a helper names the C library's function that it stands in for. */
    protected static final String REAL_PREFIX = "__tenon_real_";

    protected final SessionContext session;
    protected final NativeHost host;
    protected final StartPolicy policy;
    private final Set<Library> libraries = ConcurrentHashMap.newKeySet();

    @SuppressWarnings("this-escape") // It only keeps the reference.
    private final RuntimeArchive helpers = new RuntimeArchive(this, "<tenon's helpers>", "helpers");

    /** The {@code argv} of every embedded session. */
    private static final class ProcessName {
        static final long VECTOR = NativeMemory.stringArray(Arena.global(), List.of(new byte[] {'j', 'a', 'v', 'a'}));
    }

    protected HostRuntime(SessionContext session, NativeHost host) {
        this.session = session;
        this.host = host;
        policy = StartPolicy.of(session);
    }

    /** Where the runtime's shared libraries are. */
    public List<Path> runtimeFolders() {
        return host.libraryFolders();
    }

    public ExecutableRuntime forExecutable(ExecutableRuntime.RuntimeFiles files) {
        throw host.lacks("writing an executable");
    }

    /** The names of the shared libraries that have been opened. Needs the link lock. */
    public abstract List<String> openedLibraries();

    /** For a session that owns the process. */
    public abstract ProgramStart programStart();

    /** The {@code argc} of constructors and {@code main}. An embedded session's code gets the process's name alone. */
    public int argumentCount() {
        return policy.actsAsExecutable() ? programStart().argumentCount() : 1;
    }

    /** Their {@code argv}. */
    public long argumentVector() {
        return policy.actsAsExecutable() ? programStart().argumentVector() : ProcessName.VECTOR;
    }

    /** Whether the program's objects have been linked against one of the {@link #loaderFunctions}. */
    public boolean programUsesLoader() {
        return false;
    }

    /**
     * Shows a program's names to the system's loader, as {@code -rdynamic} does.
     *
     * @param sharedLibraries the paths of the program's libraries, in link order
     * @param threadLocalBlocks the paths of the blocks that hold the program's thread-locals
     */
    public void exportProgram(
            List<Export> names, List<String> sharedLibraries, List<String> threadLocalBlocks, List<Path> runPath) {
        throw host.lacks("exporting a program's names");
    }

    /** The C library's names whose value is made for each unit, each with the helper that serves it, or else "". */
    public Map<String, String> perUnitNames() {
        return Map.of();
    }

    /** Whether a shared library is part of this runtime. */
    public boolean isSystemLibrary(String soname) {
        return false;
    }

    /** The file that {@code -l} means by a part of this runtime, where its development files are not installed; or null. */
    public @Nullable Path installedLibrary(String name) {
        return null;
    }

    /** Whether {@code -l} needs no file for a name, since this runtime stands for that library. */
    public boolean isImplicitLibrary(String name) {
        return false;
    }

    /** What linked code gets for a name of one of those libraries, or 0. */
    public long systemAddress(DynamicLoader.SharedLibrary part, String name) {
        return host.loader().systemAddress(part, name);
    }

    /** Whether the session must use the copy of this shared library that the whole process shares. */
    public boolean isSharedWithProcess(String soname) {
        return false;
    }

    /** The variables that a program may define for the C library to read or write, each with its size. */
    public Map<String, Integer> replaceableVariables() {
        return Map.of();
    }

    /** The array of variables that a constructor is passed. */
    public abstract long environment();

    /** Has a function called when the program that owns the process ends. */
    public abstract void atProgramExit(long function);

    /** A function that ignores its arguments and changes nothing. */
    public abstract long harmlessFunction();

    /** The soname of the unwinder that a loaded libc++abi is bound to, unless that is the C runtime's. */
    public Optional<String> unwinderOfLlvmRuntime() {
        return Optional.empty();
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
        return helpers.library();
    }

    /** Whether this is the library of Tenon's helpers. */
    public boolean isHelpers(Library library) {
        return helpers.isIn(library);
    }

    @Override
    public boolean owns(Library library) {
        return libraries.contains(library);
    }
}

package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Callee;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.ObjectPlatform.CRuntime;
import dev.tenon.core.link.Origin;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.link.Linkage;
import dev.tenon.platform.coff.link.AdaptedLinkage;
import dev.tenon.platform.coff.link.CoffLibrary;
import dev.tenon.platform.coff.link.GsLoads;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.coff.read.DllExports;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that one session's COFF code needs because its host is not Windows. */
final class WindowsOnLinux implements CoffSystem {
    private final Execution execution;
    private final WindowsRuntime runtime;
    private final ThreadStorage storage;
    private final Win64Calls calls;
    private final WideClasses wideClasses;

    WindowsOnLinux(Execution execution, Set<Library> libraries) {
        this.execution = execution;
        runtime = new WindowsRuntime(execution);
        storage = new ThreadStorage(execution.executor(), runtime);
        calls = new Win64Calls(execution, runtime, libraries);
        wideClasses = new WideClasses(execution.executor(), runtime);
    }

    @Override
    public long helper(String name) {
        return runtime.helper(name);
    }

    @Override
    public CRuntime runtimeOf(Library library) {
        return runtime;
    }

    @Override
    public Map<String, String> perUnitNames() {
        return WindowsRuntime.perUnitNames();
    }

    @Override
    public void prepare(Definitions input, Origin origin) {
        if (input instanceof CoffObject object) {
            AdaptedLinkage.prepare(object, GsLoads.check(object));
        } else if (input instanceof DllExports) {
            throw origin.error(
                    Problem.Kind.UNSUPPORTED,
                    "is a DLL or a Windows program, which only Windows can load",
                    "hint: add the objects or the static library that it was linked from");
        }
    }

    @Override
    public void unitAdded(Library library, BatchUnit unit) {
        if (unit.definitions() instanceof CoffObject object) {
            runtime.noteDlls(object.namedDll());
        }
    }

    /** The adapters also have the random numbers of a library that no toolchain adds by itself. */
    @Override
    public boolean namesRuntime(String library) {
        return WindowsNames.isRuntimeLibrary(library) || WindowsNames.isOneOf(Set.of("bcrypt"), library);
    }

    /** A static library comes first, since no DLL can be loaded. */
    @Override
    public List<String> libraryFileNames(String stem, List<String> archives, List<String> imports) {
        List<String> files = new ArrayList<>(archives);
        files.addAll(imports);
        return files;
    }

    @Override
    public CallingConvention convention() {
        return calls;
    }

    @Override
    public MethodHandle guard(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return calls.guardedDowncall(function, descriptor, options);
    }

    @Override
    public Callee callee(long function, FunctionDescriptor descriptor, Arena scope) {
        return calls.callee(function, scope);
    }

    @Override
    public Linkage begin(Batch.Part part, LibraryState state, CoffLibrary library, boolean trial) {
        return new AdaptedLinkage(execution.linking(), part, state, library, trial, storage);
    }

    @Override
    public void beforeStart(Library library) {
        storage.announce();
        wideClasses.fillIfLinked();
    }

    @Override
    public void finish(List<? extends BatchUnit> units) {
        storage.finish(units);
    }
}

package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Library;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Callee;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.ObjectPlatform.CRuntime;
import dev.tenon.core.link.Origin;
import dev.tenon.host.windows.WindowsDlls;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.link.Linkage;
import dev.tenon.platform.coff.link.CoffLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one session's COFF code runs on: Windows, or the adapters that stand in for it. */
public interface CoffSystem extends Win64Helpers {
    /** The set holds the session's COFF libraries, at any time. */
    static CoffSystem of(Execution execution, Set<Library> libraries) {
        return execution.runtime() instanceof WindowsDlls dlls
                ? new WindowsItself(execution, dlls)
                : new WindowsOnLinux(execution, libraries);
    }

    CRuntime runtimeOf(Library library);

    /** Null if it is the host's. */
    @Nullable
    CallingConvention convention();

    /** A guarded downcall; null if the host's guard serves. */
    default @Nullable MethodHandle guard(
            MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return null;
    }

    /** Null where the host's own guard serves. */
    default @Nullable Callee callee(long function, FunctionDescriptor descriptor, Arena scope) {
        return null;
    }

    /** See {@link dev.tenon.core.link.ObjectPlatform.PerUnitNames}. The caller may add to it. */
    Map<String, String> perUnitNames();

    /** Adds the references that an input needs here, or refuses it. */
    void prepare(Definitions input, Origin origin);

    /** The names that are never taken from an archive. */
    default Set<String> namesKeptFromArchives() {
        return Set.of();
    }

    /** See {@link LibraryRules#namesRuntime}. */
    default boolean namesRuntime(String library) {
        return WindowsNames.isRuntimeLibrary(library);
    }

    /** See {@link LibraryRules#isAlwaysRuntime}. */
    default boolean isAlwaysRuntime(String library) {
        return false;
    }

    /** Native linkers look in the current folder. */
    default List<Path> systemFolders() {
        return List.of(Path.of("."));
    }

    /** The files that a library's name can mean, given those of its static and its import libraries. */
    List<String> libraryFileNames(String stem, List<String> archives, List<String> imports);

    default void unitAdded(Library library, BatchUnit unit) {}

    Linkage begin(Batch.Part part, LibraryState state, CoffLibrary library, boolean trial);

    /** Code of this library is about to run. */
    void beforeStart(Library library);

    void finish(List<? extends BatchUnit> units);

    default void tearDown(Library library) {}
}

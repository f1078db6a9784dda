package dev.tenon.platform.elf.runtime;

import dev.tenon.host.DynamicLoader;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.platform.elf.read.SharedObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the libraries that a shared library needs in its turn. They are on no link line, but are loaded with it, and
 * may use the program's names too. As with GNU ld, they are looked for where the system's loader will look.
 */
public final class IndirectLibraries {
    private final Execution execution;
    private final @Nullable DynamicLoader loader;
    private final DependencySearch search;
    private final List<SharedObject> found = new ArrayList<>();
    private final List<List<String>> inherited = new ArrayList<>();
    private final Set<String> seen = new HashSet<>();
    private boolean complete = true;

    private IndirectLibraries(Execution execution, List<Path> runPath, @Nullable DynamicLoader loader) {
        this.execution = execution;
        this.loader = loader;
        search = new DependencySearch(execution.executor(), runPath);
    }

    /** The loader is null if the process has yet to be started. */
    public static SharedObject addTo(
            SharedObject library, Execution execution, List<Path> runPath, @Nullable DynamicLoader loader) {
        IndirectLibraries indirect = new IndirectLibraries(execution, runPath, loader);
        indirect.seen.add(library.soname());
        indirect.readNeededBy(library, List.of());
        for (int next = 0; next < indirect.found.size(); next++) {
            indirect.readNeededBy(indirect.found.get(next), indirect.inherited.get(next));
        }
        return library.loadedWith(indirect.found, indirect.complete);
    }

    private void readNeededBy(SharedObject library, List<String> folders) {
        for (String name : library.dependentLibraries()) {
            if (!execution.runtime().isSystemLibrary(name) && seen.add(name)) {
                Path own = search.findOwn(library, folders, name);
                Path file = own != null ? own : search.findInSystem(library, name);
                SharedObject needed =
                        file == null || isLoaded(file) ? null : DependencySearch.read(file, loader == null);
                complete &= needed != null;
                if (needed != null) {
                    found.add(needed);
                    inherited.add(DependencySearch.inheritedFrom(library, folders));
                }
            }
        }
    }

    private boolean isLoaded(Path file) {
        try (SharedLibrary loaded = loader == null ? null : loader.openIfLoaded(loader.nameOf(file))) {
            return loaded != null;
        }
    }
}

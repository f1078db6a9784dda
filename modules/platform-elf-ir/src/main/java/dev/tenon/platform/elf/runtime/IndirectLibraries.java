package dev.tenon.platform.elf.runtime;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Origin;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.platform.elf.read.ElfFormat;
import dev.tenon.platform.elf.read.SharedObject;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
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
    private final List<Path> runPath;
    private final List<SharedObject> found = new ArrayList<>();
    private final Set<String> seen = new HashSet<>();
    private boolean complete = true;

    private IndirectLibraries(Execution execution, List<Path> runPath) {
        this.execution = execution;
        this.runPath = runPath;
    }

    public static SharedObject addTo(SharedObject library, Execution execution, List<Path> runPath) {
        IndirectLibraries indirect = new IndirectLibraries(execution, runPath);
        indirect.seen.add(library.soname());
        indirect.readNeededBy(library);
        for (int next = 0; next < indirect.found.size(); next++) {
            indirect.readNeededBy(indirect.found.get(next));
        }
        return library.loadedWith(indirect.found, indirect.complete);
    }

    private void readNeededBy(SharedObject library) {
        for (String name : library.dependentLibraries()) {
            if (!execution.runtime().isSystemLibrary(name) && seen.add(name)) {
                SharedObject needed = isLoaded(name) ? null : find(library, name);
                complete &= needed != null;
                if (needed != null) {
                    found.add(needed);
                }
            }
        }
    }

    private boolean isLoaded(String name) {
        try (SharedLibrary loaded = execution.executor().loader().openIfLoaded(name)) {
            return loaded != null;
        }
    }

    private @Nullable SharedObject find(SharedObject asker, String name) {
        Path own = asker.input().path();
        String origin = own == null ? "" : String.valueOf(own.toAbsolutePath().getParent());
        List<String> folders = new ArrayList<>(name.contains("/") ? List.of("") : List.of());
        folders.addAll(
                List.of(System.getenv().getOrDefault("LD_LIBRARY_PATH", "").split(":", 0)));
        folders.addAll(List.of(asker.runPath()
                .replace("${ORIGIN}", origin)
                .replace("$ORIGIN", origin)
                .split(":", 0)));
        for (Path folder : runPath) {
            folders.add(folder.toString());
        }
        for (Path folder : execution.executor().libraryFolders()) {
            folders.add(folder.toString());
        }
        for (String folder : folders) {
            SharedObject read = folder.isEmpty() && !name.contains("/") ? null : read(folder, name);
            if (read != null) {
                return read;
            }
        }
        return null;
    }

    /** The loader passes over a file that it cannot use, and reports it if there is no other. */
    private static @Nullable SharedObject read(String folder, String name) {
        try {
            Path file = Path.of(folder).resolve(name);
            Input input = Files.isRegularFile(file) ? Input.read(Origin.of(file.toString()), file) : null;
            ElfFormat format = new ElfFormat();
            return input != null
                            && format.recognizes(input.buffer())
                            && format.read(input) instanceof SharedObject library
                    ? library
                    : null;
        } catch (LinkException | InvalidPathException _) {
            return null;
        }
    }
}

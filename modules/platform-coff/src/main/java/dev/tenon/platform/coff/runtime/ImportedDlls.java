package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Library;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.jitlink.exec.Execution;
import java.io.File;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The DLLs that one library's import libraries name. Each is loaded for its first name, and stays with the library. */
final class ImportedDlls {
    private final Execution execution;
    private final Library library;
    private final Map<String, SharedLibrary> loaded = new LinkedHashMap<>(0);

    ImportedDlls(Execution execution, Library library) {
        this.execution = execution;
        this.library = library;
    }

    /** Looks along the library's run path and search path, and then where Windows does. Null if it cannot be loaded. */
    synchronized @Nullable SharedLibrary open(String dll) {
        String key = dll.toLowerCase(Locale.ROOT);
        SharedLibrary known = loaded.get(key);
        if (known == null) {
            known = execution.executor().openLibrary(locate(dll));
            if (known != null) {
                loaded.put(key, known);
            }
        }
        return known;
    }

    private String locate(String dll) {
        LibrarySettings settings = execution.session().settingsOf(library);
        for (List<Path> folders : List.of(settings.runPath(), settings.searchPath())) {
            for (Path folder : folders) {
                File file = new File(folder.toString(), dll);
                if (file.isFile()) {
                    return file.getAbsolutePath();
                }
            }
        }
        return dll;
    }

    /** A destructor that a thread has yet to run may call them. */
    synchronized void closeAfter(List<Image> awaited) {
        List<SharedLibrary> all = List.copyOf(loaded.values());
        if (!all.isEmpty()) {
            execution
                    .executor()
                    .releaseWhen(
                            () -> awaited.stream().noneMatch(Image::isAwaited),
                            () -> all.reversed().forEach(SharedLibrary::close));
        }
    }
}

package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Library;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.platform.coff.read.Toolchain;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What MinGW's driver adds to every link, where MinGW is installed. Used under the link lock. */
final class MingwArchives {
    private static final String DEFAULT_RUNTIME = "libmsvcrt.a";
    private static final String UNIVERSAL_RUNTIME = "libucrt.a";
    private static final List<String> OTHERS =
            List.of("libstdc++.a", "libssp.a", "libgcc.a", "libgcc_eh.a", "libwinpthread.a", "libmingwex.a");

    private final Execution execution;
    private final Map<Toolchain, Library> libraries = new ConcurrentHashMap<>();

    /** How many of its archives each library has been given. */
    private final Map<Toolchain, Integer> added = new EnumMap<>(Toolchain.class);

    private @Nullable Boolean installed;

    MingwArchives(Execution execution) {
        this.execution = execution;
    }

    private @Nullable Path find(String name) {
        for (Path folder : execution.executor().libraryFolders()) {
            if (Files.isRegularFile(folder.resolve(name))) {
                return folder.resolve(name);
            }
        }
        return null;
    }

    boolean areInstalled() {
        installed = installed == null ? Boolean.valueOf(find(DEFAULT_RUNTIME) != null) : installed;
        return installed;
    }

    /** A MinGW that is built for the Universal C Runtime has a copy of that one's archive under the usual name. */
    boolean areUniversal() {
        Path usual = find(DEFAULT_RUNTIME);
        return usual != null && (isCopy(usual, UNIVERSAL_RUNTIME) || isCopy(usual, "libucrtbase.a"));
    }

    private static boolean isCopy(Path file, String sibling) {
        return file.toFile().length() == file.resolveSibling(sibling).toFile().length();
    }

    /** One runtime library with all of them, for {@code MINGW} or {@code MINGW_UNIVERSAL}. */
    Library of(Toolchain toolchain) {
        Library library = libraries.get(toolchain);
        if (library == null) {
            library = execution.runtime().newLibrary();
            libraries.put(toolchain, library);
        }
        // After a failure, this goes on where it was.
        for (int next = added.getOrDefault(toolchain, 0); next <= OTHERS.size(); added.put(toolchain, ++next)) {
            String runtime = toolchain == Toolchain.MINGW ? DEFAULT_RUNTIME : UNIVERSAL_RUNTIME;
            Path file = find(next < OTHERS.size() ? OTHERS.get(next) : runtime);
            if (file != null) {
                library.add(file);
            }
        }
        return library;
    }

    /** What a library holds the archives for, if it is one of these. */
    Toolchain servedBy(Library library) {
        for (Map.Entry<Toolchain, Library> entry : libraries.entrySet()) {
            if (entry.getValue().equals(library)) {
                return entry.getKey();
            }
        }
        return Toolchain.UNKNOWN;
    }
}

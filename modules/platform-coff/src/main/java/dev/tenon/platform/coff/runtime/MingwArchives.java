package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Library;
import dev.tenon.jitlink.link.LinkContext;
import dev.tenon.platform.coff.read.Toolchain;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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

    private final LinkContext context;
    private final Map<Toolchain, Library> libraries = new ConcurrentHashMap<>();
    private @Nullable Boolean installed;

    MingwArchives(LinkContext context) {
        this.context = context;
    }

    private @Nullable Path find(String name) {
        for (Path folder : context.host().libraryFolders()) {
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
            library = context.runtime().newLibrary();
            libraries.put(toolchain, library);
            List<String> names = new ArrayList<>(OTHERS);
            names.add(toolchain == Toolchain.MINGW ? DEFAULT_RUNTIME : UNIVERSAL_RUNTIME);
            for (String name : names) {
                Path file = find(name);
                if (file != null) {
                    library.add(file);
                }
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

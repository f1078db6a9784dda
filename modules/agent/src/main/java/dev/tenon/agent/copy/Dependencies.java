package dev.tenon.agent.copy;

import java.io.File;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A shared library and all that it needs, as far as search paths give them. The system's folders are left out. */
public final class Dependencies {
    private static final String LIBRARY_PATH = System.getenv().getOrDefault("LD_LIBRARY_PATH", "");

    /** The library comes first. Empty if it is none. */
    final Set<File> files = new LinkedHashSet<>();

    /** Each {@code DT_NEEDED}, and the canonical path of each that was found. */
    final Set<String> names = new LinkedHashSet<>();

    Dependencies(File library) {
        follow(library, "");
    }

    /** The file that {@code LD_LIBRARY_PATH} gives for a name. */
    public static @Nullable File onLibraryPath(String name) {
        return locate(name, LIBRARY_PATH);
    }

    /** An RPATH serves the libraries further down too, unless they have a RUNPATH. */
    private void follow(File file, String inheritedRpath) {
        LibraryFile library = LibraryFile.read(file);
        if (library == null) {
            return;
        }
        files.add(file);
        boolean hasRunpath = !library.runpath().isEmpty();
        String rpath = hasRunpath ? inheritedRpath : expand(library.rpath(), file) + ":" + inheritedRpath;
        String folders = (hasRunpath ? "" : rpath) + ":" + LIBRARY_PATH + ":" + expand(library.runpath(), file);
        for (String name : library.needed()) {
            if (names.add(name)) {
                File needed = name.contains("/") ? new File(expand(name, file)) : locate(name, folders);
                if (needed != null) {
                    names.add(canonicalPathOf(needed));
                    follow(needed, rpath);
                }
            }
        }
    }

    public static String canonicalPathOf(File file) {
        try {
            return file.getCanonicalPath();
        } catch (IOException _) {
            return file.getAbsolutePath();
        }
    }

    private static String expand(String folders, File library) {
        String origin = String.valueOf(library.getAbsoluteFile().getParent());
        return folders.replace("${ORIGIN}", origin).replace("$ORIGIN", origin);
    }

    private static @Nullable File locate(String name, String folders) {
        for (String folder : folders.split(":", 0)) {
            if (!folder.isEmpty() && LibraryFile.read(new File(folder, name)) != null) {
                return new File(folder, name);
            }
        }
        return null;
    }
}

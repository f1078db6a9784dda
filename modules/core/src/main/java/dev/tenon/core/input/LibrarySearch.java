package dev.tenon.core.input;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.LibraryRules;
import dev.tenon.core.link.Origin;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the file that a library's name means: along the search path, in the system's folders, then in a script's. */
public final class LibrarySearch {
    private final LibraryFormat format;
    private final List<Path> folders;
    private final List<Path> scriptFolders = new ArrayList<>(0);

    public LibrarySearch(LibraryFormat format) {
        this.format = format;
        this.folders = format.settings.searchPath();
    }

    void addFolder(Path folder) {
        scriptFolders.add(folder);
    }

    Path findFile(Origin asker, String name) {
        Path found = search(asker, List.of(name));
        if (found == null) {
            throw notFound(asker, List.of(name), name);
        }
        return found;
    }

    /** Returns null if the name stands for the C runtime. */
    public @Nullable Path findLibrary(Origin asker, String name, boolean staticOnly) {
        LibraryRules rules = format.platform();
        if (rules.isAlwaysRuntime(name)) {
            return null;
        }
        List<String> files =
                name.startsWith(":") ? List.of(name.substring(1)) : rules.libraryFileNames(name, staticOnly);
        Path found = search(asker, files);
        found = found == null && !staticOnly ? rules.installedLibrary(name) : found;
        if (found == null && !rules.namesRuntime(name)) {
            throw notFound(asker, files, "-l" + name);
        }
        return found;
    }

    /**
     * As lld tries it: as the name in {@code -lname}, as a file along the search path, and as a path. Returns null if
     * the name stands for the C runtime, or if the format does without what is missing.
     */
    public @Nullable Path findDependentLibrary(Origin asker, String name, boolean staticOnly) {
        LibraryRules rules = format.platform();
        if (rules.isAlwaysRuntime(name)) {
            return null;
        }
        List<String> files = new ArrayList<>(rules.libraryFileNames(name, staticOnly));
        Path found = search(asker, files);
        found = found == null ? search(asker, List.of(name)) : found;
        found = found == null && InputReader.isFile(Path.of(name)) ? Path.of(name) : found;
        found = found == null && !staticOnly ? rules.installedLibrary(name) : found;
        if (found == null && !rules.namesRuntime(name) && !rules.toleratesMissingDependents()) {
            files.add(name);
            throw notFound(asker, files, "the dependent library '" + name + "'");
        }
        return found;
    }

    private @Nullable Path search(Origin asker, List<String> files) {
        try {
            Path found = search(folders, files);
            found = found == null ? search(format.platform().systemFolders(), files) : found;
            return found == null ? search(scriptFolders, files) : found;
        } catch (InvalidPathException e) {
            throw asker.notAFileName(e);
        }
    }

    private @Nullable Path search(List<Path> among, List<String> files) {
        for (Path folder : among) {
            for (String name : files) {
                Path file = folder.resolve(name);
                if (!InputReader.isFile(file) && format.platform().ignoresLetterCase()) {
                    file = inAnyCase(file);
                }
                if (InputReader.isFile(file)) {
                    return file;
                }
            }
        }
        return null;
    }

    private static Path inAnyCase(Path file) {
        Path folder = file.toAbsolutePath().getParent();
        String[] names = folder == null ? null : folder.toFile().list();
        if (names != null) {
            Arrays.sort(names);
            for (String name : names) {
                if (name.equalsIgnoreCase(String.valueOf(file.getFileName()))) {
                    return file.resolveSibling(name);
                }
            }
        }
        return file;
    }

    private LinkException notFound(Origin asker, List<String> files, String asked) {
        StringJoiner searched = new StringJoiner(", ", "looked for " + String.join(" and ", files) + " in ", "");
        folders.forEach(folder -> searched.add(folder.toString()));
        format.platform().systemFolders().forEach(folder -> searched.add(folder.toString()));
        scriptFolders.forEach(folder -> searched.add(folder.toString()));
        List<String> notes = new ArrayList<>(List.of(searched.toString()));
        String installed = files.getFirst().endsWith(".so") ? versionOf(files.getFirst()) : null;
        if (installed != null) {
            notes.add("hint: " + installed + " is installed without its development files: if the code was compiled for"
                    + " that version, ask for -l:" + installed);
        }
        return asker.error(Problem.Kind.UNREADABLE_INPUT, "cannot find " + asked, notes.toArray(new String[0]));
    }

    /** A file of the system's that has this name and then a version; the shortest, which is the soname. */
    private @Nullable String versionOf(String file) {
        return format.platform().systemFolders().stream()
                .map(folder -> folder.toFile().list((_, name) -> name.startsWith(file + ".")))
                .flatMap(names -> names == null ? Stream.empty() : Arrays.stream(names))
                .min(Comparator.comparingInt(String::length).thenComparing(Comparator.reverseOrder()))
                .orElse(null);
    }
}

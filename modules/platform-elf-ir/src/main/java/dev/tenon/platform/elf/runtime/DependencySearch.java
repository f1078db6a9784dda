package dev.tenon.platform.elf.runtime;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Caller;
import dev.tenon.core.link.Input;
import dev.tenon.host.Executor;
import dev.tenon.platform.elf.read.ElfFormat;
import dev.tenon.platform.elf.read.SharedObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Looks for the libraries that a shared library needs, where glibc's loader would. */
final class DependencySearch {
    /** An ELF header up to e_machine, of which this much tells the class, the byte order and the machine. */
    private static final int HEAD_SIZE = 20;

    private final Executor executor;
    private final List<String> runPath = new ArrayList<>();

    /** The run path is the link's, which serves as an executable's {@code DT_RPATH}. */
    DependencySearch(Executor executor, List<Path> runPath) {
        this.executor = executor;
        for (Path folder : runPath) {
            this.runPath.add(Caller.current().resolve(folder).toAbsolutePath().toString());
        }
    }

    /** The folders that a library passes on to what it needs, given those that it was passed. */
    static List<String> inheritedFrom(SharedObject asker, List<String> inherited) {
        List<String> folders = new ArrayList<>(asker.passesOnRunPath() ? split(runPathOf(asker)) : List.of());
        folders.addAll(inherited);
        return folders;
    }

    /** Its run path, with {@code $ORIGIN} spelled out if it has one. */
    static String runPathOf(SharedObject library) {
        return withOrigin(library.runPath(), library);
    }

    /** Bytes that are named by an absolute path are taken to come from there. */
    private static String withOrigin(String text, SharedObject library) {
        Path file = library.input().path();
        String name = file != null
                ? file.toAbsolutePath().toString()
                : library.input().origin().file();
        String origin = name.startsWith("/") ? name.substring(0, name.lastIndexOf('/')) : null;
        return origin == null ? text : text.replace("${ORIGIN}", origin).replace("$ORIGIN", origin);
    }

    private static List<String> split(String folders) {
        return Arrays.asList(folders.split(":", 0));
    }

    private static List<String> environment() {
        return split(Caller.current().environment().getOrDefault("LD_LIBRARY_PATH", ""));
    }

    /** The file that the library's own search path gives; or null. */
    @Nullable
    Path findOwn(SharedObject asker, List<String> inherited, String name) {
        if (name.contains("/")) {
            return fileIn(asker, List.of("."), withOrigin(name, asker));
        }
        List<String> folders = new ArrayList<>();
        if (asker.passesOnRunPath() || asker.runPath().isEmpty()) {
            folders.addAll(inheritedFrom(asker, inherited));
            folders.addAll(runPath);
        }
        folders.addAll(environment());
        folders.addAll(split(runPathOf(asker)));
        return fileIn(asker, folders, name);
    }

    /** The file in the system's folders; or null, though the loader's cache may know of others. */
    @Nullable
    Path findInSystem(SharedObject asker, String name) {
        List<String> folders = new ArrayList<>();
        for (Path folder : executor.libraryFolders()) {
            folders.add(folder.toString());
        }
        return name.contains("/") ? null : fileIn(asker, folders, name);
    }

    /** The loader passes over a library for another machine. */
    private static @Nullable Path fileIn(SharedObject asker, List<String> folders, String name) {
        for (String folder : folders) {
            try {
                Path file =
                        Caller.current().resolve(Path.of(folder).resolve(name)).toAbsolutePath();
                if (!folder.isEmpty() && Files.isRegularFile(file) && isLike(asker, file)) {
                    return file;
                }
            } catch (InvalidPathException | IOException unusable) {
                // The loader reports that, if there is no other.
            }
        }
        return null;
    }

    private static boolean isLike(SharedObject asker, Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] head = in.readNBytes(HEAD_SIZE);
            return head.length == HEAD_SIZE
                    && head[4] == asker.input().buffer().get(4)
                    && head[18] == asker.input().buffer().get(18);
        }
    }

    /** Null if it is no shared library that Tenon can read. */
    static @Nullable SharedObject read(Path file) {
        return read(file, false);
    }

    /** An executable needs only the library's names. */
    static @Nullable SharedObject read(Path file, boolean forExecutable) {
        try {
            Input input = forExecutable ? Input.mapBriefly(file) : Input.read(file);
            ElfFormat format = new ElfFormat();
            return format.recognizes(input.buffer()) && format.read(input) instanceof SharedObject library
                    ? library
                    : null;
        } catch (LinkException _) {
            return null;
        }
    }

    /**
     * Whether a library is one that the whole process shares: it lies in the JDK, or where the loader looks by default.
     *
     * @param wasNamed whether the user named the file, which is then theirs even in a folder of {@code LD_LIBRARY_PATH}
     */
    boolean belongsToSystem(Path file, boolean wasNamed) {
        Path folder = real(file.toAbsolutePath().getParent());
        Path realFolder = real(file).getParent();
        for (Path system : executor.libraryFolders()) {
            if (real(system).equals(folder) || real(system).equals(realFolder)) {
                return true;
            }
        }
        for (String listed : wasNamed ? List.<String>of() : environment()) {
            if (listed.startsWith("/") && real(Path.of(listed)).equals(folder)) {
                return true;
            }
        }
        return belongsToJvm(file.toString());
    }

    static boolean belongsToJvm(String file) {
        return real(Path.of(file)).startsWith(real(Path.of(System.getProperty("java.home"))));
    }

    static Path real(@Nullable Path path) {
        try {
            return path == null ? Path.of("/") : path.toRealPath();
        } catch (IOException gone) {
            return Objects.requireNonNull(path).normalize();
        }
    }
}

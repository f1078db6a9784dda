package dev.tenon.agent.copy;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.attribute.PosixFilePermission;
import org.jspecify.annotations.Nullable;

/** Tells whether a {@code noexec} mount is what stands in a shared library's way. It loads nothing of Tenon. */
public final class NoExec {
    private static volatile boolean hasBeenMet;

    private NoExec() {}

    /** Says which mount keeps a library, or one that it needs, from being loaded. Returns null if none does. */
    public static @Nullable String obstacleTo(File library) {
        for (File file : new Dependencies(library).files) {
            String point = Mounts.noExecPointOf(file);
            if (point != null) {
                hasBeenMet = true;
                return reasonFor(point);
            }
        }
        return null;
    }

    /**
     * Says which mount is sure to make the JDK fail, once that has happened. It is not left to fail again and again:
     * each time, glibc leaves a part of the file mapped, and so keeps it on its disk for good.
     */
    public static @Nullable String certainObstacleTo(String path) {
        String point = hasBeenMet ? Mounts.noExecPointOf(new File(path)) : null;
        return point == null || LibraryFile.read(new File(path)) == null ? null : reasonFor(point);
    }

    public static boolean hasBeenMet() {
        return hasBeenMet;
    }

    private static String reasonFor(String point) {
        return point + " is mounted noexec";
    }

    /** Whether a file would be executable on another mount, and is a shared library, or is about to become one. */
    public static boolean aloneDeniesExecuting(File file) {
        try {
            if (!file.isFile()
                    || !Files.getPosixFilePermissions(file.toPath()).contains(PosixFilePermission.OWNER_EXECUTE)) {
                return false;
            }
        } catch (IOException | InvalidPathException _) {
            return false;
        }
        LibraryFile library = LibraryFile.read(file);
        boolean isLibrary =
                library == null ? file.length() == 0 && file.getName().endsWith(".so") : !library.hasInterpreter();
        return isLibrary && Mounts.noExecPointOf(file) != null;
    }
}

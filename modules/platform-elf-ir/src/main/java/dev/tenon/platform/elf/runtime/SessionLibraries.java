package dev.tenon.platform.elf.runtime;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** The shared libraries that one session has loaded. They serve its others, as in a process of its own. */
public final class SessionLibraries {
    private final SequencedSet<SharedImage> loaded = new LinkedHashSet<>(0);

    synchronized void add(SharedImage image) {
        loaded.add(image);
    }

    synchronized void remove(SharedImage image) {
        loaded.remove(image);
    }

    /** The newest, since an older one is on its way out if a library is being swapped. */
    synchronized @Nullable SharedImage withSoname(String soname) {
        for (SharedImage image : loaded.reversed()) {
            if (image.soname.equals(soname)) {
                return image;
            }
        }
        return null;
    }

    /** One that was added as bytes under this file's path. */
    synchronized @Nullable SharedImage copyOf(Path file) {
        for (SharedImage image : loaded.reversed()) {
            String name = image.unit.origin().file();
            if (image.copy != null && name.startsWith("/") && isSame(name, file)) {
                return image;
            }
        }
        return null;
    }

    private static boolean isSame(String name, Path file) {
        try {
            return DependencySearch.real(Path.of(name)).equals(DependencySearch.real(file));
        } catch (InvalidPathException _) {
            return false;
        }
    }
}

package dev.tenon.jitlink.layout;

import dev.tenon.core.Library;
import dev.tenon.host.CodeMemory.Reach;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What one link of a library leaves for the next. */
public final class LibraryState {
    public final Library owner;

    /**
     * Becomes low with the first object that needs 32-bit addresses, and stays low so that the library's parts reach
     * each other.
     */
    public Reach reach = Reach.NEAR_C_LIBRARY;

    /** The shared libraries that are loaded for it, in link order. */
    public final List<LibraryImage> loaded = new CopyOnWriteArrayList<>();

    public LibraryState(Library owner) {
        this.owner = owner;
    }

    /** The paths by which the system's loader knows the shared libraries that are loaded for it. */
    public List<String> loadedPaths() {
        List<String> paths = new ArrayList<>();
        for (LibraryImage image : loaded) {
            paths.add(image.path());
        }
        return paths;
    }
}

package dev.tenon.agent.copy;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import dev.tenon.core.link.LoadedUnit;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Has Tenon load one file, in a library of its own. */
final class TenonLoad {
    private static final int CHUNK = 1 << 16;

    /** Tenon has one copy that stands for a file in the whole process, and only one class loader can have that. */
    private static final Set<String> CLAIMED = ConcurrentHashMap.newKeySet();

    private final Arena bytes = Arena.ofShared();
    private @Nullable Library library;
    private @Nullable String claim;

    /**
     * Returns the name under which the system's loader finds the copy.
     *
     * @param isDependency whether an earlier copy needs the file, and must go on sharing its variables
     */
    String load(Session session, String path, boolean isDependency) throws IOException {
        library = session.newLibrary(path);
        if (isDependency && Mounts.noExecPointOf(new File(path)) != null && CLAIMED.add(path)) {
            claim = path;
        }
        Unit unit = claim != null ? library.add(Path.of(path)) : library.add(path, contentsOf(path));
        library.initialize();
        return ((LoadedUnit) unit).loadedAs().orElseThrow();
    }

    /** Not on the heap, which may be smaller than the library; nor mapped, since loaders overwrite their files. */
    private MemorySegment contentsOf(String path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path, "r")) {
            MemorySegment contents = bytes.allocate(file.length(), Long.BYTES);
            byte[] chunk = new byte[CHUNK];
            for (long at = 0; at < contents.byteSize(); at += CHUNK) {
                int size = (int) Math.min(CHUNK, contents.byteSize() - at);
                file.readFully(chunk, 0, size);
                MemorySegment.copy(chunk, 0, contents, ValueLayout.JAVA_BYTE, at, size);
            }
            return contents;
        }
    }

    void close() {
        if (library != null) {
            library.close();
        }
        bytes.close();
        if (claim != null) {
            CLAIMED.remove(claim);
        }
    }
}

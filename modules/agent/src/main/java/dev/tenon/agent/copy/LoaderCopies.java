package dev.tenon.agent.copy;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import dev.tenon.core.link.LoadedUnit;
import dev.tenon.core.link.PrivateSessions;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One class loader's copies. They share a session, where one finds another by its soname. None refers to the loader. */
public final class LoaderCopies {
    private static final int CHUNK = 1 << 16;

    /** A loader's unnamed module stands for it, and unlike it cannot override {@code equals}. */
    private static final Map<Module, LoaderCopies> BY_LOADER = new WeakHashMap<>();

    private @Nullable Session session;
    private final AtomicInteger count = new AtomicInteger();

    private LoaderCopies() {}

    public static LoaderCopies of(@Nullable ClassLoader loader) {
        Module key = loader == null ? Object.class.getModule() : loader.getUnnamedModule();
        synchronized (BY_LOADER) {
            LoaderCopies copies = BY_LOADER.get(key);
            if (copies == null) {
                copies = new LoaderCopies();
                BY_LOADER.put(key, copies);
            }
            return copies;
        }
    }

    public boolean isEmpty() {
        return count.get() == 0;
    }

    /** The name is a canonical path or a soname. */
    public @Nullable Copy find(String name) {
        return Copy.find(this, name);
    }

    public @Nullable Copy hold(String name) {
        return Copy.hold(this, name);
    }

    /**
     * Says which of these copies a library needs; null if it needs none. The JDK must not then try, since it might
     * succeed, and bind the library to another class loader's.
     */
    public @Nullable String neededBy(File library) {
        for (String soname : isEmpty() ? Set.<String>of() : new Dependencies(library).names) {
            if (find(soname) != null) {
                return "it needs this class loader's copy of " + soname;
            }
        }
        return null;
    }

    public synchronized Copy holdOrLoad(String path) throws Copy.Failure {
        Copy known = hold(path);
        if (known != null) {
            return known;
        }
        Loaded loaded = new Loaded();
        boolean succeeded = false;
        try {
            Copy copy = loaded.load(path);
            succeeded = true;
            return copy;
        } catch (IOException | RuntimeException | LinkageError e) {
            throw new Copy.Failure(e);
        } finally {
            if (!succeeded) {
                loaded.run();
            }
        }
    }

    /** All that one copy takes. Running it gives that back. */
    private final class Loaded implements Runnable {
        private final Arena bytes = Arena.ofShared();
        /** The copies that it is bound to, whose destructors must wait for it. */
        private final List<Copy> needed = new ArrayList<>();

        private @Nullable Library library;

        Loaded() {
            count.incrementAndGet();
        }

        Copy load(String path) throws IOException {
            LibraryFile file = LibraryFile.read(new File(path));
            if (file == null) {
                throw new IOException(path + " is no longer a shared library");
            }
            for (String soname : new Dependencies(new File(path)).names) {
                Copy earlier = hold(soname);
                if (earlier != null) {
                    needed.add(earlier);
                }
            }
            if (session == null) {
                // With no shutdown hook, destructors run after the JVM has stopped, as they do natively.
                session = ((PrivateSessions) Session.builder()).openPrivate();
            }
            library = session.newLibrary(path);
            Unit unit = library.add(path, contentsOf(path));
            library.initialize();
            String loadedAs = ((LoadedUnit) unit).loadedAs().orElseThrow();
            return Copy.held(LoaderCopies.this, path, file.soname(), loadedAs, this);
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

        @Override
        public void run() {
            synchronized (LoaderCopies.this) {
                if (library != null) {
                    library.close();
                }
                bytes.close();
                if (count.decrementAndGet() == 0 && session != null) {
                    Session last = session;
                    session = null;
                    last.close();
                }
            }
            needed.forEach(Copy::release);
        }
    }
}

package dev.tenon.agent.copy;

import dev.tenon.core.Session;
import dev.tenon.core.link.PrivateSessions;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** One class loader's copies. They share a session, where one finds another by its soname. None refers to the loader. */
public final class LoaderCopies {
    /** A loader's unnamed module stands for it, and unlike it cannot override {@code equals}. */
    private static final Map<Module, LoaderCopies> BY_LOADER = new WeakHashMap<>();

    /** Changed under the monitor. */
    private final List<Loaded> loaded = new CopyOnWriteArrayList<>();

    private @Nullable Session session;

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
        return loaded.isEmpty();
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
        for (String name : isEmpty() ? Set.<String>of() : new Dependencies(library).names) {
            if (find(name) != null) {
                return "it needs this class loader's copy of " + name;
            }
        }
        return null;
    }

    public synchronized Copy holdOrLoad(String path) throws Copy.Failure {
        Copy known = hold(path);
        if (known != null) {
            return known;
        }
        Loaded next = new Loaded(path);
        boolean succeeded = false;
        try {
            Copy copy = next.load();
            succeeded = true;
            return copy;
        } catch (IOException | RuntimeException | LinkageError e) {
            throw new Copy.Failure(e);
        } finally {
            if (!succeeded) {
                next.run();
            }
        }
    }

    private boolean cameAlongWithAnother(String path) {
        for (Loaded earlier : loaded) {
            if (earlier.needs.contains(path)) {
                return true;
            }
        }
        return false;
    }

    /** All that one copy takes. Running it gives that back. */
    private final class Loaded implements Runnable {
        private final String path;
        private final Set<String> needs;
        private final TenonLoad load = new TenonLoad();
        /** The copies that it is bound to, whose destructors must wait for it. */
        private final List<Copy> suppliers = new ArrayList<>();

        Loaded(String path) {
            this.path = path;
            needs = new Dependencies(new File(path)).names;
        }

        Copy load() throws IOException {
            LibraryFile file = LibraryFile.read(new File(path));
            if (file == null) {
                throw new IOException(path + " is no longer a shared library");
            }
            boolean isDependency = cameAlongWithAnother(path);
            loaded.add(this);
            for (String name : needs) {
                Copy earlier = hold(name);
                if (earlier != null) {
                    suppliers.add(earlier);
                }
            }
            if (session == null) {
                // With no shutdown hook, destructors run after the JVM has stopped, as they do natively.
                session = ((PrivateSessions) Session.builder()).openPrivate();
            }
            return Copy.held(LoaderCopies.this, path, file.soname(), load.load(session, path, isDependency), this);
        }

        @Override
        public void run() {
            try {
                close();
            } finally {
                suppliers.forEach(Copy::release);
            }
        }

        private void close() {
            synchronized (LoaderCopies.this) {
                loaded.remove(this);
                load.close();
                Session last = session;
                if (last != null && loaded.isEmpty()) {
                    session = null;
                    last.close();
                }
            }
        }
    }
}

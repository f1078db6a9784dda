package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import org.sqlite.SQLiteConfig;
import org.sqlite.core.NativeDB;

/**
 * Times sqlite-jdbc's library from its jar to the first native call. If the property {@code fresh} names a way, that is
 * timed once. Otherwise the ways take turns, each time in a new class loader.
 */
final class JniProbe {
    private static final List<String> WAYS = List.of("tenon", "unpack");
    private static final int WARM_UP = 100;
    private static final int SAMPLES = 100;

    private JniProbe() {}

    public static void main(String[] arguments) throws Exception {
        String fresh = System.getProperty("fresh");
        if (fresh != null) {
            Figures.print(fresh, Application.start(fresh));
            return;
        }
        long[][] nanos = new long[WAYS.size()][SAMPLES];
        for (int sample = -WARM_UP; sample < SAMPLES; sample++) {
            for (int way = 0; way < WAYS.size(); way++) {
                nanos[way][Math.max(sample, 0)] = startInNewLoader(WAYS.get(way));
                System.gc();
                Thread.sleep(10); // The unload must not run into the next sample.
            }
        }
        for (int way = 0; way < WAYS.size(); way++) {
            Figures.print(WAYS.get(way), Figures.median(nanos[way]));
        }
    }

    private static long startInNewLoader(String way) throws IOException, ReflectiveOperationException {
        String application = Application.class.getName();
        ClassLoader shared = new ClassLoader(ClassLoader.getSystemClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.startsWith(JniProbe.class.getName()) || name.startsWith("org.sqlite.")) {
                    throw new ClassNotFoundException(name);
                }
                return super.loadClass(name, resolve);
            }
        };
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {jarOf(JniProbe.class), jarOf(NativeDB.class)}, shared)) {
            return (long) loader.loadClass(application)
                    .getMethod("start", String.class)
                    .invoke(null, way);
        }
    }

    private static URL jarOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    /** What each class loader has a copy of. */
    public static final class Application {
        private static final String LIBRARY = "/org/sqlite/native/Linux/x86_64/libsqlitejdbc.so";

        private Application() {}

        /** Returns the nanoseconds that it took. */
        public static long start(String way) throws Exception {
            NativeDB database = new NativeDB("", "", new SQLiteConfig());
            long start = System.nanoTime();
            Path unpacked = null;
            if (way.equals("tenon")) {
                export();
            } else {
                unpacked = unpackAndLoad();
            }
            String version = database.libversion();
            long nanos = System.nanoTime() - start;
            if (unpacked != null) {
                Files.delete(unpacked);
            }
            if (!version.startsWith("3.")) {
                throw new IllegalStateException("SQLite's version is " + version);
            }
            return nanos;
        }

        private static void export() {
            try (Session session = Session.open()) {
                Library library = session.newLibrary("sqlite");
                library.add(Objects.requireNonNull(NativeDB.class.getResource(LIBRARY)));
                library.exportTo(MethodHandles.lookup());
            }
        }

        private static Path unpackAndLoad() throws IOException {
            Path file = Files.createTempFile("sqlite", ".so");
            try (InputStream bytes = Objects.requireNonNull(NativeDB.class.getResourceAsStream(LIBRARY))) {
                Files.copy(bytes, file, StandardCopyOption.REPLACE_EXISTING);
            }
            System.load(file.toString());
            return file;
        }
    }
}

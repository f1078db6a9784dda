package dev.tenon.tests.agent;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A class with native methods, of which each class loader gets its own. It knows nothing of Tenon. */
public final class Guest implements Guests {
    private static String loading = "";
    private static int starts;

    /** In a class loader that does not delegate to the application's, but for the interface. */
    static Guests deploy() {
        ClassLoader loader = new ClassLoader(null) {
            @Override
            protected Class<?> findClass(String name) {
                if (name.equals(Guests.class.getName())) {
                    return Guests.class;
                }
                try (InputStream file = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
                    byte[] bytes = file.readAllBytes();
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
        try {
            return (Guests)
                    loader.loadClass(Guest.class.getName()).getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Guest", e);
        }
    }

    /** Called by {@code JNI_OnLoad}. */
    static void started() {
        starts++;
        if (!loading.isEmpty()) {
            System.load(loading);
        }
    }

    @Override
    public void load(String how, String path) throws Throwable {
        loading = path.endsWith("libcounter.so") ? path : "";
        switch (how) {
            case "System" -> System.load(path);
            case "Runtime" -> Runtime.getRuntime().load(path);
            case "reflection" -> System.class.getMethod("load", String.class).invoke(null, path);
            case "reference" -> {
                Consumer<String> load = System::load;
                load.accept(path);
            }
            case "handle" ->
                MethodHandles.lookup()
                        .unreflect(System.class.getMethod("load", String.class))
                        .invoke(path);
            default -> System.loadLibrary("counter");
        }
    }

    @Override
    public SymbolLookup lookUp(Object library, Arena arena) {
        return library instanceof Path path
                ? SymbolLookup.libraryLookup(path, arena)
                : SymbolLookup.libraryLookup((String) library, arena);
    }

    @Override
    public SymbolLookup loaderLookup() {
        return SymbolLookup.loaderLookup();
    }

    @Override
    public int starts() {
        return starts;
    }

    @Override
    public native int next();
}

package dev.tenon.agent.hook;

import static dev.tenon.agent.hook.JdkAccess.NATIVE_LIBRARIES;
import static dev.tenon.agent.hook.JdkAccess.method;

import dev.tenon.agent.copy.Copy;
import dev.tenon.agent.copy.LoaderCopies;
import dev.tenon.agent.copy.NoExec;
import java.io.File;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Stands behind {@code System.load} and {@code loadLibrary}. Once Tenon has loaded a copy, the JDK is asked for that in
 * place of the file. So it is the JDK that calls {@code JNI_OnLoad}, binds native methods and unloads, as it always does.
 */
final class JniLoads {
    private static final MethodHandle LOAD =
            method(NATIVE_LIBRARIES, "loadLibrary", Class.class, String.class, boolean.class);
    private static final MethodHandle UNLOAD =
            method(NATIVE_LIBRARIES, "unload", String.class, boolean.class, long.class);
    private static final MethodHandle LOCK = method(NATIVE_LIBRARIES, "acquireNativeLibraryLock", String.class);
    private static final MethodHandle UNLOCK = method(NATIVE_LIBRARIES, "releaseNativeLibraryLock", String.class);
    private static final Field BY_PATH = JdkAccess.field(NATIVE_LIBRARIES, "libraries");

    /** The copies that class loaders have, or are starting, by the names that the JDK knows them by. */
    private static final Map<String, Copy> GIVEN = new ConcurrentHashMap<>();

    private JniLoads() {}

    static List<Hook> hooks() {
        MethodHandle load = method(JniLoads.class, "load", Object.class, Class.class, String.class, boolean.class);
        MethodHandle unload = method(JniLoads.class, "unload", String.class, boolean.class, long.class);
        Class<?> unloader = JdkAccess.type(NATIVE_LIBRARIES.getName() + "$Unloader");
        return List.of(
                new Hook(Hook.Kind.CALL, NATIVE_LIBRARIES, "loadLibrary", "loadLibrary", load.asType(LOAD.type())),
                new Hook(Hook.Kind.CALL, unloader, "run", "unload", unload));
    }

    /** Holds the JDK's own lock for the path, so that threads race no more than they do without the agent. */
    static @Nullable Object load(Object libraries, @Nullable Class<?> caller, String path, boolean isBuiltIn)
            throws Throwable {
        ClassLoader loader = caller == null ? null : caller.getClassLoader();
        LOCK.invokeExact(path);
        try {
            LoaderCopies copies = LoaderCopies.of(loader);
            // The JDK might by now load the file, if the class loader that had it has gone.
            Copy earlier = copies.isEmpty() ? null : copies.find(path);
            if (earlier != null && GIVEN.containsKey(earlier.loadedAs())) {
                return LOAD.invoke(libraries, caller, earlier.loadedAs(), false);
            }
            Obstacle foreseen = isBuiltIn ? null : foresee(libraries, caller, copies, path);
            if (foreseen != null) {
                return loadCopy(libraries, caller, copies, foreseen);
            }
            try {
                return LOAD.invoke(libraries, caller, path, isBuiltIn);
            } catch (UnsatisfiedLinkError refusal) {
                String reason = isBuiltIn ? null : curableReason(String.valueOf(refusal.getMessage()), path);
                if (reason == null) {
                    throw refusal;
                }
                return loadCopy(libraries, caller, copies, Obstacle.after(refusal, path, reason));
            }
        } finally {
            UNLOCK.invokeExact(path);
        }
    }

    private static @Nullable Obstacle foresee(
            Object libraries, @Nullable Class<?> caller, LoaderCopies copies, String path)
            throws IllegalAccessException {
        if ((copies.isEmpty() && !NoExec.hasBeenMet()) || ((Map<?, ?>) BY_PATH.get(libraries)).containsKey(path)) {
            return null;
        }
        String mount = NoExec.certainObstacleTo(path);
        if (mount != null) {
            return new Obstacle(path, mount, () -> LOAD.invoke(libraries, caller, path, false));
        }
        String need = copies.neededBy(new File(path));
        return need == null ? null : new Obstacle(path, need, null);
    }

    /** The JDK's words are always English. What the system's loader has said follows the path, in any language. */
    private static @Nullable String curableReason(String message, String path) {
        if (message.startsWith("Native Library " + path + " ") && message.endsWith(" in another classloader")) {
            // The JDK's own libraries are part of the JVM, of which there is one.
            boolean isTheJdks = path.startsWith(System.getProperty("java.home") + "/lib/");
            return isTheJdks ? null : "another class loader has the library";
        }
        return message.startsWith(path + ": ") ? NoExec.obstacleTo(new File(path)) : null;
    }

    /** Any other exception of {@code JNI_OnLoad}'s is passed on as it is, as the JDK would. */
    private static Object loadCopy(Object libraries, @Nullable Class<?> caller, LoaderCopies copies, Obstacle obstacle)
            throws Throwable {
        Copy copy;
        try {
            copy = copies.holdOrLoad(obstacle.path());
        } catch (Copy.Failure e) {
            throw obstacle.error(UnsatisfiedLinkError::new, e.getCause());
        }
        boolean loaded = false;
        try {
            GIVEN.put(copy.loadedAs(), copy);
            Object library = LOAD.invoke(libraries, caller, copy.loadedAs(), false);
            loaded = true;
            return library;
        } catch (UnsatisfiedLinkError e) {
            throw obstacle.error(UnsatisfiedLinkError::new, e);
        } finally {
            if (!loaded) {
                GIVEN.remove(copy.loadedAs());
                copy.release();
            }
        }
    }

    /** The class loader has been collected. The JDK calls {@code JNI_OnUnload}. */
    static void unload(String name, boolean isBuiltIn, long handle) throws Throwable {
        try {
            UNLOAD.invokeExact(name, isBuiltIn, handle);
        } finally {
            Copy copy = GIVEN.remove(name);
            if (copy != null) {
                copy.release();
            }
        }
    }
}

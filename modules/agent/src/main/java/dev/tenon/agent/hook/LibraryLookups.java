package dev.tenon.agent.hook;

import static dev.tenon.agent.copy.Dependencies.canonicalPathOf;
import static dev.tenon.agent.hook.JdkAccess.method;

import dev.tenon.agent.copy.Copy;
import dev.tenon.agent.copy.Dependencies;
import dev.tenon.agent.copy.LoaderCopies;
import dev.tenon.agent.copy.NoExec;
import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Stands behind {@code SymbolLookup.libraryLookup}. As with {@code dlopen}, all who name a library share it, with each
 * other and with {@code System.load}, and it goes with the last of them.
 */
final class LibraryLookups {
    private static final String NAME = "libraryLookup";
    private static final MethodHandle OPEN =
            method(SymbolLookup.class, NAME, Object.class, BiFunction.class, Arena.class);
    private static final MethodHandle DLOPEN =
            method(JdkAccess.type("jdk.internal.loader.RawNativeLibraries"), "load", String.class);

    /** Names with no folder. Until the JDK has failed for one, it may stand for a library that is loaded already. */
    private static final Set<String> REFUSED_NAMES = ConcurrentHashMap.newKeySet();

    private LibraryLookups() {}

    static List<Hook> hooks() {
        MethodHandle open =
                method(LibraryLookups.class, "open", Object.class, BiFunction.class, Arena.class, Class.class);
        return List.of(new Hook(Hook.Kind.CALL_WITH_CALLER, SymbolLookup.class, NAME, NAME, open));
    }

    /** The library is a {@link Path}, or a {@link String} that {@code dlopen} would take. */
    static SymbolLookup open(
            Object library, BiFunction<?, ?, ?> opener, @Nullable Arena arena, @Nullable Class<?> caller)
            throws Throwable {
        if (arena == null) {
            throw new NullPointerException();
        }
        LoaderCopies copies = LoaderCopies.of(caller == null ? null : caller.getClassLoader());
        Copy foreseen = copies.isEmpty() && !NoExec.hasBeenMet()
                ? null
                : holdForeseen(library, copies, () -> OPEN.invoke(library, opener, arena));
        if (foreseen != null) {
            return openCopy(foreseen, arena);
        }
        try {
            return (SymbolLookup) OPEN.invokeExact(library, opener, arena);
        } catch (IllegalArgumentException refusal) {
            return openCopy(holdInstead(library, copies, refusal), arena);
        }
    }

    /** The loader's own copy comes first. Where another has the file, the JDK would succeed, and give its variables. */
    private static @Nullable Copy holdForeseen(Object library, LoaderCopies copies, Obstacle.Attempt jdk) {
        String name = nameOf(library);
        Copy own = name == null ? null : copies.hold(name);
        String path = own == null ? pathOf(name) : null;
        if (path == null) {
            return own;
        }
        String mount = path.equals(name) || REFUSED_NAMES.contains(name) ? NoExec.certainObstacleTo(path) : null;
        if (mount != null) {
            Copy shared = Copy.holdAny(path);
            return shared != null ? shared : hold(copies, new Obstacle(path, mount, jdk));
        }
        String need = copies.neededBy(new File(path));
        return need == null ? null : hold(copies, new Obstacle(path, need, null));
    }

    private static Copy holdInstead(Object library, LoaderCopies copies, IllegalArgumentException refusal) {
        String name = nameOf(library);
        String path = pathOf(name);
        String reason = path == null ? null : NoExec.obstacleTo(new File(path));
        if (reason != null && name != null && !name.equals(path)) {
            REFUSED_NAMES.add(name);
        }
        Copy shared = name == null ? null : Copy.holdAny(path == null ? name : path);
        if (shared != null) {
            return shared;
        } else if (path == null || reason == null) {
            throw refusal;
        }
        return hold(copies, Obstacle.after(refusal, path, reason));
    }

    private static Copy hold(LoaderCopies copies, Obstacle obstacle) {
        try {
            return copies.holdOrLoad(obstacle.path());
        } catch (Copy.Failure e) {
            throw obstacle.error(IllegalArgumentException::new, e.getCause());
        }
    }

    private static @Nullable String pathOf(@Nullable String name) {
        if (name == null || name.startsWith("/")) {
            return name;
        }
        File found = Dependencies.onLibraryPath(name);
        return found == null ? null : canonicalPathOf(found);
    }

    /** A canonical path, or a name that has no folder; null if it stands for no file. */
    private static @Nullable String nameOf(Object library) {
        if (library instanceof Path path) {
            return path.toFile().exists() ? canonicalPathOf(path.toFile()) : null;
        }
        String name = (String) library;
        return name.contains("/") ? canonicalPathOf(new File(name)) : name.isEmpty() ? null : name;
    }

    /** What the JDK opens a name with. */
    private static final class ByName implements BiFunction<Object, String, @Nullable Object> {
        @Override
        public @Nullable Object apply(Object libraries, String name) {
            try {
                return DLOPEN.invoke(libraries, name);
            } catch (RuntimeException | Error e) {
                throw e;
            } catch (Throwable e) {
                throw new LinkageError(name, e);
            }
        }
    }

    /** An arena runs its latest cleanup first, so the JDK has let go of the copy by the time that it is released. */
    private static SymbolLookup openCopy(Copy copy, Arena arena) throws Throwable {
        try {
            var _ = MemorySegment.NULL.reinterpret(arena, _ -> copy.release());
        } catch (RuntimeException | Error e) {
            copy.release();
            throw e;
        }
        // The public method would come back to this hook.
        return (SymbolLookup) OPEN.invoke(copy.loadedAs(), new ByName(), arena);
    }
}

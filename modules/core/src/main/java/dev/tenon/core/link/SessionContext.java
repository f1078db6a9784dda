package dev.tenon.core.link;

import dev.tenon.core.Library;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** What an {@link ObjectPlatform} may ask of its session. */
public interface SessionContext {
    Host host();

    Linker linker();

    /** The program that owns the process, or null if the session is a guest in it. */
    @Nullable
    Program program();

    /**
     * Creates a library for the static part of a C runtime. It starts first and closes last, its hidden names can be
     * referred to, and its members stay until it closes.
     */
    Library newRuntimeLibrary();

    /** Held when the kernel asks for a name of the C runtime, so the lock for setting that runtime up on demand. */
    Lock linkLock();

    /** Whether the library has this name. Links nothing. */
    boolean offers(Library library, String name);

    /**
     * The address that a reference from the library would get, linked and started; or 0.
     *
     * @param skipOwn whether to pass over the library's own objects and archives
     */
    long resolve(Library library, String name, boolean skipOwn);

    /** Compiles all that {@link Library#initialize} would, and ends what the compiler has started. */
    void compileAhead(Library library);

    /** Whether Java may link after the program has started. */
    boolean linksWhileRunning();

    /** Whether code may be replaced, which any of Java's threads may do. */
    boolean hasReplaceable();

    /** The units of every library that are linked. */
    List<? extends BatchUnit> linkedUnits();

    /** A linked unit, and all that it needs or shares, however indirectly. */
    Set<? extends BatchUnit> reachedFrom(BatchUnit unit);

    LibrarySettings settingsOf(Library library);

    /** The arguments and environment of a program, unless it has a launcher, which has its own. */
    record Program(
            List<byte[]> arguments,
            List<byte[]> environment,
            @Nullable Launcher launcher) {}
}

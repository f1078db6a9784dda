package dev.tenon.core.spi;

import dev.tenon.core.Library;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/**
 * The rules by which the code of one format starts and stops. The kernel decides when and in which order; a platform
 * does the work. Platforms come from {@link java.util.ServiceLoader}, anew for each session, and from {@link
 * dev.tenon.core.Session.Builder#platform}. Every platform of a library's format is called: in that order on the way
 * up, and in reverse on the way down.
 *
 * <p>Each callback is called on the thread whose request caused it. {@link #initialize} and {@link #deinitialize} are
 * called with no lock held, so on several threads at once, and may look names up. The others are called under the
 * session's link lock, and must neither use the session nor throw.
 */
public interface Platform {
    /** The format of the libraries that this platform serves, such as {@code "ELF"}. */
    String format();

    /** A library has got its first input, which fixed its format. */
    default void setUp(Library library, StandardNames names) {}

    /** A library has closed, and its units have been removed. */
    default void tearDown(Library library) {}

    /** An object, a {@link UnitSource} or an archive member that is needed has joined a library. */
    default void unitAdded(PlatformUnit unit) {}

    /** A unit has left its library. */
    default void unitRemoved(PlatformUnit unit) {}

    /**
     * These units of one library, in link order, have become Ready together. They are Initialized when this returns,
     * and Failed if it throws. The libraries that they depend on have been initialized already, cycles apart.
     */
    default void initialize(List<? extends PlatformUnit> units) {}

    /** These units of one library, whose initialization had begun, are closing. Their memory is still there. */
    default void deinitialize(List<? extends PlatformUnit> units) {}

    /** Names that every unit of a library can refer to, unless it defines them itself. For {@link #setUp} alone. */
    interface StandardNames {
        /** Installs a name. {@link Library#find} does not answer for it. */
        void define(String name, MemorySegment address);
    }

    /** A unit as a platform sees it: each member of an archive is one. Only Tenon implements this. */
    interface PlatformUnit {
        /** The unit's name in messages. */
        String name();

        /** The library that it belongs to. */
        Library library();

        /** Its initializer symbol, present exactly when it has work to do at start or at exit. */
        Optional<String> initializerSymbol();
    }
}

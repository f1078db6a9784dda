package dev.tenon.core.link;

import dev.tenon.core.spi.DependentLibraries;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a library's options add up to.
 *
 * @param gcRoots the names from which live sections are found; null to keep every section
 */
public record LibrarySettings(
        RuntimeUse runtime,
        List<Path> searchPath,
        List<Path> runPath,
        List<String> wrapped,
        @Nullable List<String> gcRoots,
        @Nullable Arena arena,
        @Nullable DependentLibraries dependentLibraries,
        boolean shadowing,
        boolean lowAddresses) {

    /** How much of the C runtime references may search. */
    public enum RuntimeUse {
        NONE,
        /** What the compiler's driver adds to every link. */
        MINIMAL,
        /** The mathematical and C++ libraries too. */
        FULL
    }
}

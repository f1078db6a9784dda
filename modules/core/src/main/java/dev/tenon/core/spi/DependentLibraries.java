package dev.tenon.core.spi;

import java.util.Optional;

/**
 * Decides about the libraries that inputs ask for themselves, as with {@code #pragma comment(lib, "z")}. It is called
 * on the thread that adds or links, under the session's link lock, and must not use the session.
 *
 * @see dev.tenon.core.LibraryOption#dependentLibraries
 */
@FunctionalInterface
public interface DependentLibraries {
    /**
     * Returns the library to use, or empty to pass over the request. The result is tried as the name in {@code -lname},
     * then as a file along the search path, then as a path. If this method throws, the input that asked fails.
     *
     * @param library the name as the input spells it
     * @param askedBy the name of the object or archive member
     */
    Optional<String> choose(String library, String askedBy);
}

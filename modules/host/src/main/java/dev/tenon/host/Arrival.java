package dev.tenon.host;

import dev.tenon.core.link.AddressRange;
import dev.tenon.host.DynamicLoader.LibraryCopy;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A shared library that a load brings into the process.
 *
 * @param name what the loader is to know it by
 * @param shownName what messages call it
 * @param copy its bytes, unless the loader is to open the name itself
 * @param file the file that it stands for, if any
 * @param soname what other libraries ask for it by
 * @param needs the names of the libraries that it was found to need
 * @param extent the addresses that its file gives it
 * @param threadFunctions those of {@link DynamicLoader#threadFunctions} that it is to get Tenon's stand-ins for
 */
public record Arrival(
        String name,
        String shownName,
        @Nullable LibraryCopy copy,
        @Nullable Path file,
        String soname,
        List<String> needs,
        List<String> threadFunctions,
        AddressRange extent,
        long threadLocalsSize,
        Set<Trait> traits) {

    public enum Trait {
        /** It is the application's and not the system's, so it may be stopped while threads still have its code. */
        OWN,
        /** It has asked never to be unloaded. */
        PERMANENT,
        EXECUTABLE_STACK,
        STATIC_TLS,
        /** It exports {@code malloc} or a relative. */
        ALLOCATOR,
        /** It exports an indirect function, whose resolver may call through the library's PLT. */
        RESOLVER,
        /** It needs a library that only the system's loader can find, and of which nothing is known. */
        UNKNOWN_DEPENDENCY
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** What to ask the loader for. */
    public String path() {
        return copy == null ? name : copy.path();
    }
}

package dev.tenon.core;

import dev.tenon.core.jvm.ExportRequest;
import java.util.Collection;
import java.util.List;

/** An immutable setting of {@link Library#exportTo}. Lists of names add up; with none, every name is exported. */
public sealed interface ExportOption permits ExportRequest.Setting {
    /** Chooses these names, each of which the library must have. */
    static ExportOption names(Collection<String> names) {
        return new ExportRequest.Listed(List.copyOf(names));
    }

    /**
     * Makes the export answer to a library's name, for bindings that jextract generated with {@code -l}, which would
     * otherwise load the system's copy. As there, {@code "z"} is libz.so and {@code ":libz.so.1"} is that very name. The
     * name is taken in the whole process, until the class loader is collected.
     *
     * @throws IllegalArgumentException if the name is empty or a path, or is a file's name that lacks the colon
     */
    static ExportOption libraryName(String name) {
        return ExportRequest.LibraryName.of(name);
    }
}

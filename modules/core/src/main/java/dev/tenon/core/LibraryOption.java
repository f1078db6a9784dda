package dev.tenon.core;

import dev.tenon.core.spi.DependentLibraries;
import dev.tenon.core.support.Options;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** An immutable setting of a {@link Library}, given when it is created. Options that take a collection add up. */
public sealed interface LibraryOption permits Options.Setting {
    /** References do not search the C runtime. */
    LibraryOption NO_C_RUNTIME = Options.RuntimeChoice.NO_C_RUNTIME;

    /** Of the C runtime, references search only what {@code cc} adds unasked: not libm, nor the C++ runtime. */
    LibraryOption MINIMAL_C_RUNTIME = Options.RuntimeChoice.MINIMAL_C_RUNTIME;

    /**
     * A later input's definition hides an earlier one's, of whatever kind, until it closes. Code that is linked keeps
     * what it is bound to, and so do an input's references to its own definitions.
     */
    LibraryOption SHADOWING = Options.Shadowing.SHADOWING;

    /**
     * ELF objects lie in the first 2 GiB, as with {@code -no-pie}, so code may keep their addresses in 32 bits. Without
     * this they lie there only if a relocation needs it.
     */
    LibraryOption LOW_ADDRESSES = Options.Placement.LOW_ADDRESSES;

    /** Folders that {@link Library#addLibrary} and linker scripts search before the system's, as with {@code -L}. */
    static LibraryOption searchPath(Collection<Path> folders) {
        return new Options.SearchPath(List.copyOf(folders));
    }

    /**
     * Gives the library the format of this file at once, so that {@link Library#addLibrary} follows that format's rules
     * even before the file is added. A file that cannot be read, or that has no format, changes nothing.
     */
    static LibraryOption formatOf(Path file) {
        return new Options.FormatOf(Objects.requireNonNull(file));
    }

    /** Folders where the shared libraries that other shared libraries need are found, as with {@code -rpath}. */
    static LibraryOption runPath(Collection<Path> folders) {
        return new Options.RunPath(List.copyOf(folders));
    }

    /** Sends references to {@code f} to {@code __wrap_f}, and those to {@code __real_f} to it, as with {@code --wrap}. */
    static LibraryOption wrap(Collection<String> names) {
        return new Options.Wrap(List.copyOf(names));
    }

    /**
     * Links only the sections that these names or the initializers reach, as with {@code --gc-sections}, so that
     * references from the others need not be defined. All objects added so far are then linked together.
     */
    static LibraryOption gcSections(Collection<String> roots) {
        return new Options.GcSections(List.copyOf(roots));
    }

    /**
     * Vetoes or redirects the libraries that inputs ask for themselves. By default each is linked as it is named. What is
     * linked of them stays until this library closes.
     */
    static LibraryOption dependentLibraries(DependentLibraries policy) {
        return new Options.AutoLink(Objects.requireNonNull(policy));
    }

    /**
     * Ties the library to an arena: its segments have the arena's scope, and it closes when the arena does, or, if it
     * is leased or needed then, as soon as it no longer is. A unit whose address has been handed out cannot close
     * earlier. Only threads that may use the arena may look names up. With a confined arena, unloading is much cheaper.
     */
    static LibraryOption tiedTo(Arena arena) {
        return new Options.TiedTo(Objects.requireNonNull(arena));
    }
}

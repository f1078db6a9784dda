package dev.tenon.core;

import dev.tenon.core.session.Inspector;
import dev.tenon.core.session.LinkSession;
import java.nio.file.Path;
import java.util.List;

/**
 * What an input holds, as a linker sees it. Reading it needs no session and no supported host, and runs none of it.
 *
 * <p>Any thread may read a file, and share the result.
 *
 * @param name the file, or the archive and its member
 * @param format such as {@code ELF object}, {@code archive} or {@code LLVM bitcode}
 * @param machine the processor or the target triple; empty for an archive or a script
 * @param symbols its global names
 * @param initializers the sections, or lists in IR, that give it work to do at start or at exit
 * @param dependentLibraries the libraries that it asks for, in order
 * @param linkerOptions the other options that it has for the linker, in order
 * @param members an archive's members, less those that are not code
 */
public record Inspection(
        String name,
        String format,
        String machine,
        List<Name> symbols,
        List<String> initializers,
        List<String> dependentLibraries,
        List<String> linkerOptions,
        List<Inspection> members) {
    /** Copies the lists. */
    public Inspection {
        symbols = List.copyOf(symbols);
        initializers = List.copyOf(initializers);
        dependentLibraries = List.copyOf(dependentLibraries);
        linkerOptions = List.copyOf(linkerOptions);
        members = List.copyOf(members);
    }

    /**
     * Reads a file. Only IR as text needs LLVM.
     *
     * @throws LinkException if it cannot be read
     */
    public static Inspection of(Path file) {
        return Inspector.inspect(file);
    }

    /**
     * Reads a file as this session would, through its plugins' transforms.
     *
     * @throws LinkException if it cannot be read, or a transform fails
     * @throws IllegalStateException if the session is closed
     */
    public static Inspection of(Path file, Session session) {
        return Inspector.inspect(file, (LinkSession) session);
    }

    /**
     * A global name in an input.
     *
     * @param name the name that a lookup would use, which for Mach-O has no leading underscore
     * @param kind what it names, if the input says
     * @param defined whether the input defines it, rather than refers to it
     * @param weak whether another definition may replace it or, for a reference, whether it may stay undefined
     * @param hidden whether it is kept from other libraries
     * @param size its size in bytes, or 0 if that is not known
     */
    public record Name(String name, Symbol.Kind kind, boolean defined, boolean weak, boolean hidden, long size) {}
}

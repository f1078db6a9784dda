package dev.tenon.lto;

import org.jspecify.annotations.Nullable;

/**
 * A name that bitcode defines or refers to. It takes part in linking if it is {@code global} and not
 * {@code formatSpecific}.
 *
 * @param name the name as the linker sees it, such as {@code _main} on Mach-O or {@code __imp_f} for a DLL's import
 * @param irName the name in the IR; empty for an unnamed value and for a name from module-level assembly
 * @param visibility how far outside its linked image it can be seen
 * @param undefined whether it is only referred to; an {@code available_externally} body counts as a reference
 * @param weak whether another definition may replace it or, if it is undefined, whether it may stay so
 * @param global whether other files can see it
 * @param executable whether it is code; every name from module-level assembly is taken to be
 * @param threadLocal whether each thread has its own
 * @param indirect whether it is an alias of another name
 * @param used whether it must be kept even if nothing refers to it; the producer's symbol table also says so of
 *     functions that compiled code may call, such as {@code memcpy}
 * @param mayOmit whether the output can leave it unexported, since whoever needs it has an equal copy
 * @param unnamedAddr whether its address has no meaning, so that it can be merged with an equal one
 * @param formatSpecific whether it will not be in the object's symbol table: private names, and LLVM's own
 * @param common whether it is a tentative definition
 * @param commonSize the size in bytes if it is common, otherwise 0
 * @param commonAlignment the alignment in bytes if it is common and states one, otherwise 0
 * @param comdat the group that it is kept or dropped with, or null
 * @param section the section that the source put it in, or the empty string
 */
public record BitcodeSymbol(
        String name,
        String irName,
        Visibility visibility,
        boolean undefined,
        boolean weak,
        boolean global,
        boolean executable,
        boolean threadLocal,
        boolean indirect,
        boolean used,
        boolean mayOmit,
        boolean unnamedAddr,
        boolean formatSpecific,
        boolean common,
        long commonSize,
        long commonAlignment,
        @Nullable Comdat comdat,
        String section) {

    /** How far outside its linked image a global name can be seen. */
    public enum Visibility {
        /** It is exported, and another image may override it. */
        DEFAULT,
        /** It is not exported. */
        HIDDEN,
        /** It is exported, and cannot be overridden. */
        PROTECTED
    }

    /**
     * A group of definitions of which the linker keeps one file's copy.
     *
     * @param name the group's signature, as the linker sees it
     * @param selectionKind how the copy is chosen
     */
    public record Comdat(String name, SelectionKind selectionKind) {}

    /** How a linker chooses among groups with the same name. */
    public enum SelectionKind {
        /** Any will do. */
        ANY,
        /** All must have the same contents. */
        EXACT_MATCH,
        /** The largest wins. */
        LARGEST,
        /** All are kept. */
        NO_DEDUPLICATE,
        /** All must have the same size. */
        SAME_SIZE
    }
}

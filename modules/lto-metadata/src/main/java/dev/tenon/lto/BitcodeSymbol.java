package dev.tenon.lto;

import java.util.Optional;

/**
 * A name that bitcode defines or refers to. It takes part in linking if it is {@link #global} and not {@link
 * #formatSpecific}. It is immutable and never throws, and two that have the same attributes are equal.
 */
public sealed interface BitcodeSymbol permits ReadSymbol {
    /** The name as the linker sees it, such as {@code _main} on Mach-O or {@code __imp_f} for a DLL's import. */
    String name();

    /** The name in the IR; empty for an unnamed value and for a name from module-level assembly. */
    String irName();

    /** How far outside its linked image it can be seen. */
    Visibility visibility();

    /** Whether it is only referred to; an {@code available_externally} body counts as a reference. */
    boolean undefined();

    /** Whether another definition may replace it or, if it is undefined, whether it may stay so. */
    boolean weak();

    /** Whether other files can see it. */
    boolean global();

    /** Whether it is code; every name from module-level assembly is taken to be. */
    boolean executable();

    /** Whether each thread has its own. */
    boolean threadLocal();

    /** Whether it is an alias of another name. */
    boolean alias();

    /**
     * Whether it must be kept even if nothing refers to it; the producer's symbol table also says so of functions that
     * compiled code may call, such as {@code memcpy}.
     */
    boolean used();

    /** Whether the output can leave it unexported, since whoever needs it has an equal copy. */
    boolean mayOmit();

    /** Whether its address has no meaning, so that it can be merged with an equal one. */
    boolean unnamedAddr();

    /** Whether it will not be in the object's symbol table: private names, and LLVM's own. */
    boolean formatSpecific();

    /** Whether it is a tentative definition. */
    boolean common();

    /** The size in bytes if it is common, otherwise 0. */
    long commonSize();

    /** The alignment in bytes if it is common and states one, otherwise 0. */
    long commonAlignment();

    /** The group that it is kept or dropped with, if any. */
    Optional<Comdat> comdat();

    /** The section that the source put it in, or the empty string. */
    String section();

    /** How far outside its linked image a global name can be seen. */
    enum Visibility {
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
    record Comdat(String name, SelectionKind selectionKind) {}

    /** How a linker chooses among groups with the same name. */
    enum SelectionKind {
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

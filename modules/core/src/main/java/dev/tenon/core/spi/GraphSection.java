package dev.tenon.core.spi;

import java.util.List;
import java.util.OptionalLong;

/**
 * A section of a {@link GraphObject}.
 *
 * <p>Only Tenon implements it. It is valid on the thread of the pass that got it, until that pass returns, and throws as
 * {@link LinkGraph} says.
 */
public interface GraphSection {
    /** What becomes of a section. */
    enum Kind {
        /** Executable bytes. */
        CODE,
        /** Read-only bytes. */
        CONSTANTS,
        /** Writable bytes. */
        DATA,
        /** Writable bytes that start as zeros, and have no contents in the file. */
        ZEROS,
        /** The first values of variables of which each thread has its own. */
        THREAD_LOCAL,
        /** Tables, debugging information and whatever else is not loaded. */
        NOT_LOADED
    }

    /** Its name as its format spells it: {@code .text}, or with its segment, {@code __TEXT,__text}. */
    String name();

    /** Its number in the object, from 1. For ELF and COFF that is its number in the file. */
    int index();

    /** What becomes of it. */
    Kind kind();

    /** Its length in bytes. */
    long size();

    /** What its address is a multiple of. */
    long alignment();

    /** Whether it is to be linked. One that is not loaded, was pruned, or lost to another object's copy is not. */
    boolean isLive();

    /** Its address, once that is allocated, unless it is not live or is thread-local. */
    OptionalLong address();

    /** A copy of its bytes as they now are: after fix-up, those in memory. Zero-fill has none. */
    byte[] contents();

    /** Its relocations, in the order of the file, and then those that passes added. None if it is not live. */
    List<GraphRelocation> relocations();

    /** Keeps it from being pruned, with all that it refers to. Only before pruning. */
    void keep();

    /** Leaves it out, until addresses are allocated. A reference to it is then an error. */
    void discard();

    /** Gives a section that has contents a new length, until addresses are allocated. New bytes are zero. */
    void resize(int size);

    /** Changes some of its bytes. Until fix-up, a field that is relocated gets its value in spite of that. */
    void write(int offset, byte[] bytes);

    /**
     * Adds a relocation, until fix-up.
     *
     * @param type as the format's specification names it, such as {@code R_X86_64_64}
     * @param target a symbol of the same object
     */
    GraphRelocation addRelocation(long offset, String type, GraphSymbol target, long addend);
}

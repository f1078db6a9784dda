package dev.tenon.core.spi;

import java.util.List;
import java.util.Optional;

/**
 * An object in a {@link LinkGraph}. A plugin that changes it, or leaves an action with it, stays until it is freed.
 *
 * <p>Only Tenon implements it. It is valid on the thread of the pass that got it, until that pass returns, and throws as
 * {@link LinkGraph} says.
 */
public interface GraphObject {
    /** The object's name in messages. */
    String name();

    /** A copy of the object file, without any pass's changes. */
    byte[] file();

    /** Its sections in the order of the file, also those that are not loaded, and then those that passes added. */
    List<GraphSection> sections();

    /** Its symbols: local and global, defined and not. */
    List<GraphSymbol> symbols();

    /** The global symbol of this name, or else the first local one. */
    Optional<GraphSymbol> symbol(String name);

    /**
     * Adds a section, until addresses are allocated. It is live whatever refers to it.
     *
     * @param kind code, constants or data
     * @param alignment a power of two
     */
    GraphSection addSection(String name, GraphSection.Kind kind, byte[] contents, int alignment);

    /** Adds a local symbol for a place in one of this object's sections. */
    GraphSymbol addSymbol(String name, GraphSection section, long offset);

    /** Adds a local symbol for an address, which must stay valid while the object is linked. */
    GraphSymbol addAddress(String name, long address);

    /**
     * Has an action run when the object starts, before the constructors of the objects in this graph and with no lock
     * held. If it throws, they fail to start.
     */
    void atStart(Runnable action);

    /**
     * Has an action run, on any thread, just before the object's memory is freed: after it has closed, or when this
     * link fails. What it throws goes to the thread's handler of uncaught exceptions. It must not use the session.
     */
    void atRelease(Runnable action);
}

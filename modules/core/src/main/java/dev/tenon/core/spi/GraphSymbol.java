package dev.tenon.core.spi;

import dev.tenon.core.Symbol;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A symbol of a {@link GraphObject}.
 *
 * <p>Only Tenon implements it. It is valid on the thread of the pass that got it, until that pass returns, and throws as
 * {@link LinkGraph} says.
 */
public interface GraphSymbol {
    /** Its name as C spells it. A symbol that stands for a whole section has the section's name. */
    String name();

    /** What it names, if the object says. */
    Symbol.Kind kind();

    /** Whether it takes part in the library's resolution of names. */
    boolean isGlobal();

    /** The section in which this object defines it. */
    Optional<GraphSection> section();

    /** Where it lies in that section. */
    long offset();

    /** Its length in bytes, or 0 if that is not known. */
    long size();

    /**
     * The address that this object's references to it get, which may be another object's definition. It is empty until
     * that is known, and for a thread-local or an undefined name.
     */
    OptionalLong address();

    /** Moves a definition to another place in this object, for all who refer to it, until addresses are allocated. */
    void moveTo(GraphSection section, long offset);

    /** Gives this object's references to it another address, until fix-up. The name need then not be defined. */
    void bindTo(long address);
}

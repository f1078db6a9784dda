package dev.tenon.core.symbols;

import dev.tenon.core.link.Origin;

/** What resolving names needs of a library's archives. It is attached to the library. */
public interface Archives {
    /** Whether an entry with this binding asks archives for a member. */
    boolean isAskedBy(int binding);

    /** A unit has been declared. Nothing may be extracted yet. */
    void noteReferences(LinkUnit unit);

    /** A common symbol has taken a name over from another kind of definition. */
    void noteTurnedCommon(int id, LinkUnit formerDefiner);

    /** The first archive whose index lists a name. There must be one. */
    Origin firstOffering(int id);
}

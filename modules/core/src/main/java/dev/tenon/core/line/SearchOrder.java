package dev.tenon.core.line;

import dev.tenon.core.symbols.LinkUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One native linker's way through a library's archives: which member it extracts, and when. */
interface SearchOrder {
    /** An archive has taken its place on the link line. */
    void archiveAdded(ArchiveInput archive);

    void archiveRemoved(ArchiveInput archive);

    /** A unit asks for a library that has no place on the line. */
    void libraryNamed(LinkUnit namer, List<ArchiveInput> named);

    /** A unit has been declared. Nothing may be extracted yet. */
    void noteReferences(LinkUnit unit);

    /** A common symbol has taken a name over from another kind of definition. */
    default void noteTurnedCommon(int id, LinkUnit formerDefiner) {}

    /** An object on the line has been declared, and the libraries that it names are known. */
    default void objectAdded() {}

    /** The next input is not in the group of the last. */
    default void groupEnded() {}

    /** Extracts all that would be if the line ended here. */
    void settle();

    /** The offer that a unit's reference takes in preference to the C runtime. */
    @Nullable
    ArchiveSymbol offerFor(int id, LinkUnit referrer);

    /** Extracts a member out of turn, for a lookup or for a reference from this place, and all that it needs. */
    void take(ArchiveSymbol offer, long referrer);
}

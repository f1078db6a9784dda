package dev.tenon.core.link;

import org.jspecify.annotations.Nullable;

/** What a version of a replaceable unit takes over from the one before. */
public interface Succession {
    /** Null if no version has been linked. */
    @Nullable
    VersionImage predecessor();

    /** What the predecessor has said of this version, if there is one. */
    @Nullable
    Renumbering renumbering();

    /** Stands for the unit, and is the same for all its versions. */
    Object lineage();

    boolean keepsData();

    /** Whether its calls of its own functions go through their stubs, as all other references do. */
    boolean switchesOwnCalls();

    /** Whether another linked unit is bound to this entry's name. */
    boolean isUsedByOthers(int entry);

    /** A name as a message should give it. */
    String readable(String name);
}

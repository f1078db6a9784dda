package dev.tenon.core.link;

import org.jspecify.annotations.Nullable;

/** A collection of inputs, each known by a key, of which only those that are needed get read. */
public non-sealed interface Archive extends Contents {
    /** The archive's own list of who defines what, if it has one. */
    @Nullable
    Index index();

    /** The key of every member, in order. */
    long[] members();

    Input member(long key);

    /** Whether its members are other files, which may change while it does not. */
    default boolean isThin() {
        return false;
    }

    /** Names in the order in which a linker tries them, and for each the key of its member. There may be keys to spare. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
    record Index(NameList names, long[] members) {}
}

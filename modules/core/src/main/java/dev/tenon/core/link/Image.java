package dev.tenon.core.link;

import dev.tenon.core.LinkedUnit;
import dev.tenon.core.MemoryUse;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a unit became in memory. */
public interface Image {
    /** The address of an entry that the unit wins, or {@link BatchUnit#UNDEFINED} if it was left out. */
    long addressOf(int entry);

    /** The address of a particular version of a name, which only a shared library can tell. */
    default long addressOf(String versionedName) {
        return BatchUnit.UNDEFINED;
    }

    /** An address that stands for the unit as a whole. */
    default long identity() {
        return 0;
    }

    default boolean contains(long address) {
        return false;
    }

    default MemoryUse memory() {
        return MemoryUse.NONE;
    }

    /** The link map. Only a trial link keeps it. */
    default List<LinkedUnit.Section> sections() {
        return List.of();
    }

    /** Whether the system may yet call into this closed unit, as it does for a thread-local's destructor. */
    default boolean isAwaited() {
        return false;
    }

    /** Whether a thread that was started in its code, or by it, may still be running. Such a unit is awaited. */
    default boolean isRunByThread() {
        return false;
    }

    /** Says that no code uses the closed unit any more, so that threads need not end to be done with it. May run code. */
    default void retire() {}

    /**
     * Whether another unit's copy of one of its variables may differ in a way that only an edit explains: the variable
     * is read-only, and the copy has other bytes, or has relocations, as a virtual table does. False for writable data,
     * whose state must be shared, and for a copy that is not an object yet.
     */
    default boolean isOutdatedBy(int entry, Definitions newer, int newerEntry) {
        return false;
    }

    /** The name under which {@code dlopen} finds this very copy of a shared library. Null for any other unit. */
    default @Nullable String loadedAs() {
        return null;
    }

    /** Null unless the unit is replaceable. */
    default @Nullable VersionImage version() {
        return null;
    }

    default void release() {}
}

package dev.tenon.core;

import dev.tenon.core.session.SessionReplaceableUnit;
import java.nio.file.Path;

/**
 * An object or module whose global functions keep their addresses from one version to the next. Method handles,
 * function pointers and linked callers reach the newest version; a call that is under way, with the calls that it makes
 * within the unit, finishes in the version in which it began. Closing the unit closes every version. A
 * variable's segment stays with the variable: look it up again after a replacement that does not keep it.
 *
 * <p>Any thread may call any method, also while others are running the code.
 */
public sealed interface ReplaceableUnit extends Unit permits SessionReplaceableUnit {
    /** What becomes of a unit's variables, global and static, when it is replaced. */
    enum StaticData {
        /** One that both versions have stays where it is, with its value. Initializers that have run do not run again. */
        KEPT,
        /** The new version has its own, and its initializers run. The old version's destructors run when it is discarded. */
        FRESH
    }

    /**
     * Links and starts a new version, and then switches all the unit's functions to it with one store. Replacements of
     * one unit take turns.
     *
     * @throws LinkException if it cannot be linked or started, lacks a name that is still needed, or has a variable that
     *     cannot be kept. The old version then stays.
     * @throws IllegalStateException if the unit is closed
     */
    void replace(Path file, StaticData data);

    /** Does {@link #replace(Path, StaticData)} with a copy of these bytes. */
    void replace(String name, byte[] bytes, StaticData data);

    /**
     * Frees what of the old versions is proven to be out of use, and returns what they still occupy. That is their code,
     * if no thread is in it and they made no pointer to a function of their own. Their variables and constants stay.
     *
     * <p>It reads every thread's stack, and for that sends each running thread a signal that nothing else uses. Where
     * the stacks cannot be read it frees nothing, and {@link #reclaimOrThrow} says why.
     */
    MemoryUse reclaim();

    /**
     * Does {@link #reclaim}, but fails where that could prove nothing. So what it leaves may really be in use.
     *
     * @throws LinkException with nothing freed. Its problem's kind is {@link Problem.Kind#UNSUPPORTED} if another attempt
     *     would fail too: the system hides its threads, as gVisor does, or linked code switches stacks. It is {@link
     *     Problem.Kind#HOST_FAILURE} if some thread could not be read this time.
     */
    MemoryUse reclaimOrThrow();

    /**
     * Runs the old versions' destructors and frees them, on the caller's word that no thread is in them and that no pointer
     * into them will be used again. Returns what they still occupy: a version stays while the current one or another unit,
     * of any session, uses a variable of it. The segments of the variables that are freed die, unless the library is
     * {@linkplain LibraryOption#tiedTo tied to} an arena.
     *
     * @throws IllegalStateException if the unit or its library is leased, or a call under way was given such a segment
     */
    MemoryUse discardOldVersions();
}

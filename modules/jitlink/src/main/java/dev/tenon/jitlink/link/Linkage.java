package dev.tenon.jitlink.link;

import dev.tenon.jitlink.relocate.LinkErrors;
import org.jspecify.annotations.Nullable;

/** A format's work on one library's part of a batch. Each step is taken for every part before the next step is. */
public interface Linkage {
    /** Allocates memory, and gives each unit its image. */
    void layOut();

    /** Finds what the part needs of the system's loader, and says whether the batch must be relocated before that. */
    boolean survey();

    /** Whether loading the part's shared libraries runs constructors. */
    default boolean startsLibraries() {
        return false;
    }

    /** Whether relocating may find that the part must lie elsewhere, which begins the link again. Slow. */
    default boolean mayMove() {
        return false;
    }

    /**
     * Loads the part's shared libraries, if it has any.
     *
     * @param relocateAgain what to run once their addresses are known, before any of their code can call the batch
     */
    void loadLibraries(@Nullable Runnable relocateAgain);

    void placeThreadLocals(LinkErrors errors);

    /** Writes the sections, and shows their frames to the unwinder. May be repeated. */
    void copyAndRelocate(LinkErrors errors);

    /** Whether writing has changed an address that was already written, so that the last two steps must be repeated. */
    boolean isStale();

    /** The sections will not be written again, and none has run. May be repeated. */
    void complete();

    /** Whether what was last written has placeholders for the addresses of libraries that were not loaded then. */
    boolean lacksAddresses();

    /** Whether the constructors of shared libraries may have called the batch. */
    boolean mayHaveRun();

    /** Gives back all that the steps so far have taken. The heap may be full, so it makes no iterator or lambda. */
    void abandon();
}

package dev.tenon.core.spi;

/**
 * Reads or changes objects while they are linked. It is called on the thread that links, under the session's link lock,
 * and must not use the session. If it throws, the link fails and leaves nothing behind.
 */
@FunctionalInterface
public interface LinkPass {
    /** Works on one library's share of a batch. The graph and its parts are valid only during this call. */
    void run(LinkGraph graph) throws Exception;

    /** The points of a link at which passes run, in order. */
    enum Stage {
        /** Anything may be changed. Sections that nothing reaches are still live. */
        BEFORE_PRUNING,
        /** Anything may be changed. The live sections are those that will get memory. */
        AFTER_PRUNING,
        /** Sections and symbols have their addresses, so their sizes and places are final. */
        AFTER_ALLOCATION,
        /** Shared libraries have been loaded, unless their constructors may call this batch. */
        BEFORE_FIX_UP,
        /** The bytes are in place, and none of them has run. Only contents may be changed. */
        AFTER_FIX_UP
    }
}

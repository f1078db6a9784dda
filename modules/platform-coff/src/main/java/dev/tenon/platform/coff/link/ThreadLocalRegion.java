package dev.tenon.platform.coff.link;

import dev.tenon.core.link.Origin;
import dev.tenon.jitlink.layout.LinkedPart;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The range that each thread has for the session's COFF thread-locals, as a link sees it. */
public interface ThreadLocalRegion {
    /** The C runtime's own thread-locals, which lie before every block. Each one's "address" is its offset. */
    Map<String, Long> RUNTIME_VARIABLES = Map.of("__tls_guard", 4L, "_Init_thread_epoch", 8L);

    /** Gives a part a block, whose initial values lie at this address. Even an empty one keeps the region there. */
    void reserve(LinkedPart part, int units, long address, long size, long alignment, Origin origin);

    /** A thread-local's offset in the region; null if the address is no thread-local's initial value. */
    @Nullable
    Long offsetOf(long address);

    /** Says that a part's initial values are in place, so that threads may copy them. */
    void noteWritten(LinkedPart part);

    /** Gives a part's block back. */
    void remove(LinkedPart part);

    /** The task for a start step that calls a function of thread_locals.c. */
    Runnable startTask(String function, long... arguments);
}

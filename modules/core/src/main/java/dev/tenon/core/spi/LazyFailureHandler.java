package dev.tenon.core.spi;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** Decides what becomes of a call to a {@linkplain dev.tenon.core.InputOption#LAZY lazy} function that cannot be linked. */
@FunctionalInterface
public interface LazyFailureHandler {
    /**
     * Returns the function that gets this one call, with its arguments. It is called on the thread that made the call,
     * with no lock held: it may add what was missing and return the function's own address, to try again.
     *
     * <p>If it returns empty or throws, the call has nowhere to go. The cause is then written to standard error and the
     * process ends with status 125, as the system's loader ends it when lazy binding fails. A first call that has run
     * out of Java heap is not brought here: it tries again for five seconds, and then ends the process in the same way.
     */
    Optional<MemorySegment> handle(Library library, String function, LinkException cause);
}

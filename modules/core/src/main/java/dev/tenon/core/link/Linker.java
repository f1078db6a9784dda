package dev.tenon.core.link;

import java.util.List;
import java.util.Set;

/** Turns a resolved batch into code. */
public interface Linker {
    /**
     * Gives every unit of the batch an {@link Image}, and leaves them Ready. If it throws, nothing stays allocated.
     * Called under the session's link lock.
     */
    void link(Batch batch);

    /** Sets whether the C library's {@code exit} is to run the session's destructors however the JVM ends. */
    void leaveExitToProcess(boolean leave);

    /** Keeps the C library's {@code exit} from running the destructors that are left, since their code is in use. */
    void abandonDestructors();

    /** The code that takes a lazy function's first call to its binder. No lock may be held. */
    long lazyEntry();

    /** The functions after whose use code may run where it cannot call Java, so that nothing may be left unlinked. */
    List<String> hazardsToLaziness();

    /** The functions with which code sets frames aside where {@link #rangesInUse} does not see them. */
    List<String> hazardsToScanning();

    /**
     * Those of these ranges that a thread is in or may return to. No lock may be held.
     *
     * @throws NoProof if that cannot be told
     */
    Set<AddressRange> rangesInUse(Set<AddressRange> ranges);
}

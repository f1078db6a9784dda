package dev.tenon.core.link;

/** Turns a resolved batch into code. */
public interface Linker {
    /**
     * Gives every unit of the batch an {@link Image}, and leaves them Ready. If it throws, nothing stays allocated.
     * Called under the session's link lock.
     */
    void link(Batch batch);

    /** Sets whether the C library's {@code exit} is to run the session's destructors however the JVM ends. */
    void leaveExitToProcess(boolean leave);
}

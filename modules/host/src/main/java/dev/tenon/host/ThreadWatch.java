package dev.tenon.host;

import java.util.List;

/**
 * What threads still have to do with code: they were started in it, or owe it the destructors of thread-locals and of
 * keys' values. Code is named by a range of addresses, which for what a unit has registered is its {@link UnitRecord}.
 */
public interface ThreadWatch {
    /** Whether {@link #isRunning} can be true of any range. Far quicker than that. */
    boolean hasStartedThreads();

    /** Whether a thread that was started in this range, or by it, may still be running. */
    boolean isRunning(long start, long end);

    /** Whether any thread may yet call into this range. */
    boolean isInUse(long start, long end);

    /** Whether some thread has yet to run a destructor that {@link #retire} has made due. */
    boolean hasDestructorsDue(long start, long end);

    /**
     * Lets each thread destroy what this closed code has registered, without waiting for its own end. Thread-locals
     * are left to {@link #retireVariables}, since code may have registered another's.
     *
     * @param arraysToo whether that goes for the destructors that name no object, as an array's does not
     */
    void retire(long start, long end, boolean arraysToo);

    /** The same for the thread-locals between two offsets of a module's block. */
    void retireVariables(long module, long start, long end);

    /** Runs the calling thread's destructors that are due. */
    void runDue();

    /** Deletes the keys of code that is going, and drops what is left of its destructors. */
    void forget(long start, long end);

    /** Registers an unload cleanup, and returns its number: if a thread may still call into this range, all stays. */
    long keepMemoryIfInUse(long start, long end);

    List<Key> keysOf(long record);

    void handOver(Key key, long record);

    /** A thread-specific key, the address of the variable that its number was put in, and its destructor or 0. */
    record Key(long number, long variable, long destructor) {}
}

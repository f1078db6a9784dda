package dev.tenon.host.executor;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts the calls into an executor that use a scope's segments. The JDK does that for its own downcalls, and has no
 * way for anyone else to.
 */
abstract class Hold {
    private static final int SHUT = Integer.MIN_VALUE;

    final RemoteProcess process;

    private final AtomicInteger calls = new AtomicInteger();

    Hold(RemoteProcess process) {
        this.process = process;
    }

    final void register(MemorySegment.Scope scope) {
        process.pointers.holds.put(scope, this);
    }

    final void unregister(MemorySegment.Scope scope) {
        process.pointers.holds.remove(scope);
    }

    void acquire() {
        if (calls.getAndUpdate(count -> count < 0 ? count : count + 1) < 0) {
            throw new IllegalStateException("Already closed");
        }
    }

    final void release() {
        if (calls.decrementAndGet() == SHUT) {
            whenLeft();
        }
    }

    /** Lets no call begin, or throws if one is under way. */
    final void shut() {
        int count = calls.compareAndExchange(0, SHUT);
        if (count != 0) {
            throw new IllegalStateException(
                    count < 0 ? "Already closed" : "the arena is in use by a call into the executor");
        }
    }

    final boolean hasCalls() {
        return (calls.get() & ~SHUT) != 0;
    }

    final void reopen() {
        calls.set(0);
    }

    /** Lets no call begin, and has {@link #whenLeft} run once those that are under way have returned. */
    final void shutWhenLeft() {
        if (calls.getAndUpdate(count -> count | SHUT) == 0) {
            whenLeft();
        }
    }

    void whenLeft() {}
}

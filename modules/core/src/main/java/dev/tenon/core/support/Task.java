package dev.tenon.core.support;

import org.jspecify.annotations.Nullable;

/** Slow work that one thread does with no lock held, while others may wait for it. See {@link Progress}. */
public final class Task {
    final WaitList waiters = new WaitList();
    volatile @Nullable Thread owner;

    private final String work;
    private final Object subject;

    /** The words are for the report of a deadlock, as in "producing" "a.o". */
    public Task(String work, Object subject) {
        this.work = work;
        this.subject = subject;
    }

    public @Nullable Thread owner() {
        return owner;
    }

    public boolean isOnThisThread() {
        return Thread.currentThread().equals(owner);
    }

    @Override
    public String toString() {
        return work + " " + subject;
    }
}

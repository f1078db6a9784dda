package dev.tenon.core.support;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Records what joins a session's libraries, for whoever may have to take it out again. Needs the link lock. */
public final class Journal<T> {
    private final Set<List<T>> suspended = Collections.newSetFromMap(new IdentityHashMap<>(2));
    private @Nullable List<T> recording;
    private long count;

    /** Sends further records to this list, or nowhere, and returns where they went before. */
    public @Nullable List<T> recordIn(@Nullable List<T> list) {
        List<T> before = recording;
        recording = list;
        return before;
    }

    public void record(T added) {
        count++;
        if (recording != null) {
            recording.add(added);
        }
    }

    /** How much has been recorded, in any list. */
    public long count() {
        return count;
    }

    /** Notes a list whose owner has let go of the lock, and will be back for what it lists. */
    public void suspend(List<T> list) {
        suspended.add(list);
    }

    public void resume(List<T> list) {
        if (!suspended.isEmpty()) {
            suspended.remove(list);
        }
    }

    public List<T> allSuspended() {
        List<T> all = new ArrayList<>();
        for (List<T> list : suspended) {
            all.addAll(list);
        }
        return all;
    }
}

package dev.tenon.core.lifetime;

import dev.tenon.core.LinkException;
import dev.tenon.core.support.Progress;
import dev.tenon.core.symbols.Namespace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Closes that nobody is waiting for, such as that of a library whose arena has closed. Each is done once it is allowed. */
public final class PostponedCloses {
    private final Progress progress;

    // Guarded by the Progress.
    private final Map<Namespace, List<Runnable>> byBlocker = new HashMap<>(0);
    /** Those for which nothing tells when the time has come. They are tried after every close and lease. */
    private final List<Runnable> polled = new ArrayList<>(0);

    private final Deque<Runnable> due = new ArrayDeque<>(0);
    /** Those that are going through {@link #due}. One close makes the next possible, and must not call it in turn. */
    private final Set<Thread> working = new HashSet<>(0);

    private long events;

    PostponedCloses(Progress progress) {
        this.progress = progress;
    }

    /** Runs a close now, and again later for as long as it throws a {@link Refusal}. No lock may be held. */
    public void closeWhenAllowed(Runnable close) {
        synchronized (progress) {
            due.add(close);
        }
        runThoseDue();
    }

    /** A lease has ended in this library, or some of its units have closed. No lock may be held. */
    void retryThoseWaitingFor(Namespace library) {
        synchronized (progress) {
            events++;
            if (byBlocker.isEmpty() && polled.isEmpty()) {
                return;
            }
            due.addAll(byBlocker.getOrDefault(library, List.of()));
            byBlocker.remove(library);
            due.addAll(polled);
            polled.clear();
        }
        runThoseDue();
    }

    private void runThoseDue() {
        synchronized (progress) {
            if (!working.add(Thread.currentThread())) {
                return;
            }
        }
        try {
            LinkException failure = null;
            for (boolean more = true; more; ) {
                try {
                    more = runNext();
                } catch (LinkException stopFailed) {
                    failure = failure == null ? stopFailed : failure;
                }
            }
            if (failure != null) {
                throw failure;
            }
        } finally {
            synchronized (progress) {
                working.remove(Thread.currentThread());
            }
        }
    }

    /** Says whether there was one. */
    private boolean runNext() {
        Runnable close;
        long eventsBefore;
        synchronized (progress) {
            close = due.poll();
            eventsBefore = events;
        }
        try {
            if (close != null) {
                close.run();
            }
        } catch (Refusal refusal) {
            keep(Objects.requireNonNull(close), refusal.blocker(), eventsBefore);
        }
        return close != null;
    }

    private void keep(Runnable close, @Nullable Namespace blocker, long eventsBefore) {
        synchronized (progress) {
            if (events != eventsBefore) {
                due.add(close); // What it waits for may just have happened.
            } else if (blocker == null) {
                polled.add(close);
            } else {
                byBlocker.computeIfAbsent(blocker, _ -> new ArrayList<>()).add(close);
            }
        }
    }
}

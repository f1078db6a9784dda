package dev.tenon.host.executor;

import dev.tenon.host.common.RemoteScopes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The scope of addresses in an executor. To the JDK it is confined to the {@link Steward}, so reading or calling one of
 * its segments throws, and only the executor's own handles take them.
 */
final class RemoteScope extends Hold implements Arena {
    /** A segment of the caller's arena, if this scope follows one. */
    private final @Nullable MemorySegment leader;

    private final Deque<Runnable> actions = new ArrayDeque<>(1);

    /** Null until a segment is needed. Only the steward may make one, so all are slices of one that covers everything. */
    private volatile @Nullable Confined confined;

    private boolean closed;

    private record Confined(Arena arena, MemorySegment all) {}

    RemoteScope(RemoteProcess process, @Nullable MemorySegment leader) {
        super(process);
        this.leader = leader;
    }

    MemorySegment segment(long address, long size) {
        if (address >= 0) {
            return confined().all.asSlice(address, Math.min(size, Long.MAX_VALUE - address));
        }
        Arena arena = confined().arena; // A marker such as -1, or a pointer with a tag.
        return process.steward.ask(() -> MemorySegment.ofAddress(address).reinterpret(size, arena, null));
    }

    @SuppressWarnings("MustBeClosedChecker") // See whenLeft.
    private Confined confined() {
        Confined known = confined;
        if (known != null) {
            return known;
        }
        synchronized (this) {
            if (closed) {
                throw new IllegalStateException("Already closed");
            }
            known = confined;
            if (known == null) {
                known = process.steward.ask(() -> {
                    Arena arena = Arena.ofConfined();
                    register(arena.scope());
                    RemoteScopes.add(arena.scope());
                    Confined made = new Confined(arena, MemorySegment.NULL.reinterpret(Long.MAX_VALUE, arena, null));
                    confined = made;
                    return made;
                });
            }
            return known;
        }
    }

    @Override
    void acquire() {
        if (leader != null && !leader.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("Attempted access outside owning thread");
        }
        super.acquire();
    }

    synchronized void onClose(Runnable action) {
        actions.addFirst(action);
    }

    @Override
    public MemorySegment allocate(long size, long alignment) {
        throw new UnsupportedOperationException("it has only addresses");
    }

    @Override
    public MemorySegment.Scope scope() {
        return confined().arena.scope();
    }

    @Override
    public void close() {
        shut();
        whenLeft();
    }

    @Override
    void whenLeft() {
        List<Runnable> due;
        synchronized (this) {
            closed = true;
            if (confined != null) {
                try {
                    process.steward.ask(() -> {
                        kill();
                        return this;
                    });
                } catch (IllegalStateException _) {
                    // The session has closed meanwhile, and the steward with it.
                }
            }
            due = List.copyOf(actions);
            actions.clear();
        }
        for (Runnable action : due) {
            action.run();
        }
    }

    /** Runs on the steward's thread. */
    void kill() {
        Confined known = confined;
        if (known != null && known.arena.scope().isAlive()) {
            known.arena.close();
            unregister(known.arena.scope());
            RemoteScopes.remove(known.arena.scope());
        }
    }
}

package dev.tenon.host.executor;

import dev.tenon.host.common.RemoteScopes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sees to it that an address is used only in the process where it means something. */
public final class Pointers {
    private static final String ADVICE = "take memory from Session.newArena, and functions from Session.upcall";

    /** A block of a user's arena. */
    record Lent(SharedHeap.Block block, Arena arena) {}

    final Map<MemorySegment.Scope, Hold> holds = new ConcurrentHashMap<>();

    /** By address. */
    final NavigableMap<Long, Lent> shared = new ConcurrentSkipListMap<>();

    private final RemoteProcess process;

    /** For the pointers that the executor's code gives out, whose lifetime Tenon does not know. */
    private final RemoteScope lasting;

    private final Map<MemorySegment.Scope, RemoteScope> followers = new ConcurrentHashMap<>();

    Pointers(RemoteProcess process) {
        this.process = process;
        lasting = new RemoteScope(process, null);
    }

    /** An arena for addresses only, which cannot close while a call uses one. */
    public Arena newScope() {
        return new RemoteScope(process, null);
    }

    /** An address in the executor, which lives as long as the arena. */
    public MemorySegment segment(long address, long size, Arena arena) {
        return scopeFor(arena).segment(address, size);
    }

    /** Runs an action once the arena has closed and no call uses its addresses, before those that were added earlier. */
    public void onClose(Arena arena, Runnable action) {
        scopeFor(arena).onClose(action);
    }

    /** The JDK's arenas close whether or not a call into the executor is under way, so their followers wait for it. */
    RemoteScope scopeFor(Arena arena) {
        if (arena instanceof RemoteScope own) {
            return own;
        }
        MemorySegment.Scope scope = arena.scope();
        if (scope.equals(Arena.global().scope())) {
            return lasting;
        }
        return followers.computeIfAbsent(scope, _ -> follow(arena));
    }

    private RemoteScope follow(Arena arena) {
        MemorySegment.Scope scope = arena.scope();
        RemoteScope follower = new RemoteScope(process, MemorySegment.NULL.reinterpret(arena, null));
        follower.onClose(() -> followers.remove(scope));
        // The arena may outlast the session by far, and must not keep it.
        Reference<RemoteScope> weak = new WeakReference<>(follower);
        var _ = MemorySegment.NULL.reinterpret(arena, _ -> {
            RemoteScope alive = weak.get();
            if (alive != null) {
                alive.shutWhenLeft();
            }
        });
        return follower;
    }

    public boolean isInUse(Arena arena) {
        RemoteScope follower = followers.get(arena.scope());
        return follower != null && follower.hasCalls();
    }

    /** A pointer that the executor has given. One into an arena's memory can be read, as far as that goes. */
    public MemorySegment received(long address, long size) {
        if (address == 0) {
            return MemorySegment.NULL;
        }
        Map.Entry<Long, Lent> below = shared.floorEntry(address);
        Lent lent = below == null ? null : below.getValue();
        long left = lent == null ? 0 : lent.block.address + lent.block.size - address;
        if (lent != null && left > 0) {
            try {
                return MemorySegment.ofAddress(address).reinterpret(Math.min(size, left), lent.arena, null);
            } catch (IllegalStateException _) {
                // Its arena is closing.
            }
        }
        return lasting.segment(address, size);
    }

    /** Why the executor cannot be given a segment, or null if it can. */
    public @Nullable String objectionTo(MemorySegment segment) {
        if (!segment.isNative()) {
            return "is on the Java heap: " + ADVICE;
        }
        if (holds.get(segment.scope()) instanceof RemoteScope) {
            return null;
        } else if (RemoteScopes.contains(segment)) {
            return "is in another session's executor";
        }
        long address = segment.address();
        // What the JVM has not mapped can only be the executor's: a pointer that was read from memory, or a marker.
        if (address == 0 || process.heap.contains(address) || !Posix.isMapped(address)) {
            return null;
        }
        boolean isBare =
                segment.byteSize() == 0 && segment.scope().equals(Arena.global().scope());
        return isBare && process.isMapped(address)
                ? null
                : "is in the JVM's own process, which an isolated session cannot see: " + ADVICE;
    }

    /** Checks an argument, and keeps its arena open until what is returned has been released. */
    @Nullable
    Hold acquire(MemorySegment segment) {
        Hold hold = holds.get(segment.scope());
        if (hold == null && !segment.scope().isAlive()) {
            throw new IllegalStateException("Already closed");
        }
        String objection = hold instanceof RemoteScope ? null : objectionTo(segment);
        if (objection != null) {
            throw new IllegalArgumentException(segment + " " + objection);
        } else if (hold != null) {
            hold.acquire();
        }
        return hold;
    }

    /** Whether the JVM can reach what a segment points to by itself. A bare address is the executor's, like a result. */
    public boolean isForJvm(MemorySegment segment) {
        return !segment.isNative()
                || (!RemoteScopes.contains(segment) && segment.byteSize() > 0 && Posix.isMapped(segment.address()));
    }

    /** Runs an action that gives the executor a pointer. */
    public <T> T using(MemorySegment pointer, Supplier<T> action) {
        Hold hold = acquire(pointer);
        try {
            return action.get();
        } finally {
            if (hold != null) {
                hold.release();
            }
        }
    }

    /** Runs on the steward's thread. */
    void killAll() {
        for (Hold hold : holds.values()) {
            if (hold instanceof RemoteScope scope) {
                scope.kill();
            }
        }
    }
}

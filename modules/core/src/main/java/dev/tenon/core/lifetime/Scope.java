package dev.tenon.core.lifetime;

import dev.tenon.core.link.Host;
import dev.tenon.core.support.Progress;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the segments of one input's addresses belong to. Closing it is what keeps Java from calling code that has gone, and
 * it refuses while a call is under way. Guarded by the session's {@link Progress}.
 */
final class Scope {
    /** The names whose segments the library's table of found names has. */
    private final Set<String> cachedNames = new HashSet<>(0);

    private final List<Owners.Entry> registered = new ArrayList<>(1);
    private @Nullable Arena arena;
    private @Nullable CallGate gate;

    Arena arena(Host host) {
        arena = arena == null ? host.newScope() : arena;
        return arena;
    }

    CallGate gate(LinkUnit owner, boolean closesApart) {
        gate = gate == null ? new CallGate(owner, closesApart) : gate;
        return gate;
    }

    void noteCached(String name) {
        cachedNames.add(name);
    }

    /** Makes it known to every session whose address this is. */
    void register(MemorySegment segment, LinkUnit owner) {
        Owners.Entry entry = new Owners.Entry(segment, owner.library, owner);
        registered.add(entry);
        if (!Owners.add(entry)) {
            registered.removeLast();
        }
    }

    /** Kills the segments, unless a call is under way. A later lookup gets new ones. */
    boolean tryClose(Namespace library) {
        if (gate != null && !gate.tryShut()) {
            return false;
        }
        for (String name : cachedNames) {
            library.found.remove(name);
        }
        cachedNames.clear();
        try {
            if (arena != null && arena.scope().isAlive()) {
                arena.close();
            }
        } catch (IllegalStateException inUse) {
            return false;
        }
        arena = null;
        return true;
    }

    /** Its units have closed. */
    void forget() {
        if (gate != null) {
            gate.forget();
        }
        while (!registered.isEmpty()) {
            Owners.remove(registered.getLast());
            registered.removeLast();
        }
    }
}

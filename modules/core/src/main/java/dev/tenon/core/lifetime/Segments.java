package dev.tenon.core.lifetime;

import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Hands linked addresses out as segments, whose scope ends with their owner. */
public final class Segments {
    private Segments() {}

    /**
     * Needs the session's Progress.
     *
     * @param owner the open unit that keeps the address valid
     * @param closesApart whether the owner may close while its input stays
     * @param cachedAs the name under which the caller will put it among the library's found names, or null
     */
    public static MemorySegment handOut(
            LinkUnit owner, boolean closesApart, long address, long size, @Nullable String cachedAs) {
        Namespace library = owner.library;
        Scope scope = scopeOf(owner, closesApart);
        Arena callers = library.settings.arena();
        MemorySegment segment = library.session.host.segment(
                address, size, callers != null ? callers : scope.arena(library.session.host));
        if (!library.isRuntime) {
            scope.register(segment, owner);
        }
        if (cachedAs != null) {
            scope.noteCached(cachedAs);
        }
        return segment;
    }

    /** The same for a function that is bound, and so needs no segment. */
    public static CallGate handOutGate(LinkUnit owner, boolean closesApart) {
        Scope scope = scopeOf(owner, closesApart);
        // A tied library's arena guards its calls, and a gate that counted would refuse the close that the arena
        // starts.
        return owner.library.settings.arena() != null ? new CallGate() : scope.gate(owner, closesApart);
    }

    private static Scope scopeOf(LinkUnit owner, boolean closesApart) {
        LibraryLife.of(owner.library).checkUsable();
        InputLife input = InputLife.of(owner.input);
        input.handedOut = true;
        if (!closesApart) {
            return input.scope;
        }
        Node node = Node.of(owner);
        node.scope = node.scope == null ? new Scope() : node.scope;
        return node.scope;
    }
}

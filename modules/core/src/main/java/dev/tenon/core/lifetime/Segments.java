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
        LibraryLife.of(library).checkUsable();
        InputLife input = InputLife.of(owner.input);
        Node node = Node.of(owner);
        if (closesApart && node.scope == null) {
            node.scope = new Scope();
        }
        Scope scope = node.scope != null && closesApart ? node.scope : input.scope;
        Arena callers = library.settings.arena();
        MemorySegment segment = library.session.host.segment(address, size, callers != null ? callers : scope.arena());
        if (!library.isRuntime) {
            scope.register(segment, owner);
        }
        if (cachedAs != null) {
            scope.noteCached(cachedAs);
        }
        input.handedOut = true;
        return segment;
    }
}

package dev.tenon.host.common;

import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The scopes whose segments are addresses in an executor, and so must never be linked into the JVM's own process. */
public final class RemoteScopes {
    private static final Set<MemorySegment.Scope> SCOPES = ConcurrentHashMap.newKeySet();

    private RemoteScopes() {}

    public static void add(MemorySegment.Scope scope) {
        SCOPES.add(scope);
    }

    public static void remove(MemorySegment.Scope scope) {
        SCOPES.remove(scope);
    }

    public static boolean contains(MemorySegment segment) {
        return SCOPES.contains(segment.scope());
    }
}

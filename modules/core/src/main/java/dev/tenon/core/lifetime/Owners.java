package dev.tenon.core.lifetime;

import dev.tenon.core.link.Host;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Whose the addresses are that Tenon has handed out, in all sessions. Such an address can come back by way of any lookup
 * or {@code define}, and its owner must then stay for as long as the new user does.
 */
final class Owners {
    private static final TreeMap<Long, Entry> IN_JVM = new TreeMap<>();

    /** An executor's addresses are its session's alone. */
    private static final Map<Host, TreeMap<Long, Entry>> IN_EXECUTORS = new WeakHashMap<>(0);

    /** One segment that was handed out. Others at the same address are chained to it. */
    static final class Entry {
        final Namespace library;
        /** Null for an upcall, which belongs to the library as a whole. */
        final @Nullable LinkUnit unit;

        private final MemorySegment segment;
        private @Nullable Entry next;

        Entry(MemorySegment segment, Namespace library, @Nullable LinkUnit unit) {
            this.segment = segment;
            this.library = library;
            this.unit = unit;
        }

        /** A shared library's memory, or a caller's, may be reached in other ways too, and outlast this owner. */
        private boolean isSoleOwner() {
            return unit == null
                    || unit.standsFor() != null
                    || !(unit.isSharedLibrary() || unit.isBookkeeping() || unit.givenAddresses() != null);
        }
    }

    private Owners() {}

    private static NavigableMap<Long, Entry> inProcessOf(Namespace library) {
        Host host = library.session.host;
        return host.isIsolated() ? IN_EXECUTORS.computeIfAbsent(host, _ -> new TreeMap<>()) : IN_JVM;
    }

    /** Returns false if it is known already. */
    static synchronized boolean add(Entry entry) {
        Entry first = inProcessOf(entry.library).get(entry.segment.address());
        for (Entry known = first; known != null; known = known.next) {
            if (known.unit == entry.unit
                    && known.library == entry.library
                    && known.segment.scope().equals(entry.segment.scope())) {
                return false;
            }
        }
        entry.next = first;
        inProcessOf(entry.library).put(entry.segment.address(), entry);
        return true;
    }

    static synchronized void remove(Entry entry) {
        Long address = entry.segment.address();
        Entry first = inProcessOf(entry.library).get(address);
        if (first == entry && entry.next == null) {
            inProcessOf(entry.library).remove(address);
        } else if (first == entry) {
            inProcessOf(entry.library).put(address, entry.next);
        }
        for (Entry known = first; known != null; known = known.next) {
            known.next = known.next == entry ? entry.next : known.next;
        }
    }

    /** The owner of a segment, a slice of one, or its bare address; or null. */
    static synchronized @Nullable Entry of(Namespace asker, MemorySegment segment) {
        Map.Entry<Long, Entry> below = inProcessOf(asker).floorEntry(segment.address());
        Entry byAddressAlone = null;
        for (Entry known = below == null ? null : below.getValue(); known != null; known = known.next) {
            if (segment.address() - known.segment.address() < Math.max(1, known.segment.byteSize())) {
                if (known.segment.scope().equals(segment.scope())) {
                    return known;
                }
                byAddressAlone = known.isSoleOwner() ? known : byAddressAlone;
            }
        }
        return byAddressAlone;
    }
}

package dev.tenon.core.symbols;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a library links against, in the order of searching. It is changed under the link lock, and read with none. */
public final class LinkOrder {
    private static final SymbolLookup NOTHING = new SymbolLookup() {
        @Override
        public Optional<MemorySegment> find(String name) {
            return Optional.empty();
        }
    };

    private final Namespace owner;
    private final Set<Namespace> dependents = new LinkedHashSet<>(0);
    /** The entries for this library in other sessions' orders. Guarded by itself. */
    private final Set<Entry> foreignEntries = new HashSet<>(0);

    private volatile List<Entry> entries = List.of();
    private int nextRank;

    /** One lookup to search. */
    public static final class Entry {
        private final int rank;
        private final @Nullable Namespace local;
        // Both are dropped when a library of another session closes, since nothing else would let go of that.
        private volatile SymbolLookup lookup;
        private volatile @Nullable Namespace library;

        private Entry(int rank, SymbolLookup lookup, @Nullable Namespace library, @Nullable Namespace local) {
            this.rank = rank;
            this.lookup = lookup;
            this.library = library;
            this.local = local;
        }

        /** Later entries have higher ranks, whichever entries have gone since. */
        public int rank() {
            return rank;
        }

        public SymbolLookup lookup() {
            return lookup;
        }

        /** The lookup's library, if it is one of the same session. */
        public @Nullable Namespace local() {
            return local;
        }

        /** Whether it is a library that users can no longer search. */
        public boolean isGone() {
            Namespace known = library;
            return known == null ? NOTHING.equals(lookup) : !known.isOpen();
        }

        private boolean isClosed() {
            Namespace known = library;
            return known == null ? NOTHING.equals(lookup) : known.isClosed();
        }
    }

    LinkOrder(Namespace owner) {
        this.owner = owner;
    }

    public List<Entry> entries() {
        return entries;
    }

    /** The libraries of the session that link against this one. Needs the link lock. */
    public Set<Namespace> dependents() {
        return dependents;
    }

    /** -1 if the lookup is not here. */
    public int rankOf(SymbolLookup lookup) {
        for (Entry entry : entries) {
            if (entry.lookup.equals(lookup)) {
                return entry.rank;
            }
        }
        return -1;
    }

    /** Appends a lookup. The library is the lookup's, of any session, if it is one. */
    public void add(SymbolLookup lookup, @Nullable Namespace library) {
        Namespace local = library != null && library.session == owner.session ? library : null;
        Entry entry = new Entry(nextRank++, lookup, library, local);
        List<Entry> longer = withoutClosed();
        longer.add(entry);
        if (local != null) {
            local.linkOrder.dependents.add(owner);
        } else if (library != null) {
            synchronized (library.linkOrder.foreignEntries) {
                library.linkOrder.foreignEntries.add(entry);
            }
        }
        entries = longer;
    }

    /** Takes a closed library out of the orders that it is part of, so that none keeps it or what it links against. */
    public void leave() {
        for (Namespace dependent : dependents) {
            dependent.linkOrder.entries = dependent.linkOrder.withoutClosed();
        }
        dependents.clear();
        synchronized (foreignEntries) {
            for (Entry entry : foreignEntries) {
                entry.lookup = NOTHING;
                entry.library = null;
            }
            foreignEntries.clear();
        }
        for (Entry entry : entries) {
            Namespace other = entry.library;
            if (entry.local != null) {
                entry.local.linkOrder.dependents.remove(owner);
            } else if (other != null) {
                synchronized (other.linkOrder.foreignEntries) {
                    other.linkOrder.foreignEntries.remove(entry);
                }
            }
        }
        entries = List.of();
    }

    private List<Entry> withoutClosed() {
        List<Entry> open = new ArrayList<>(entries.size() + 1);
        for (Entry entry : entries) {
            if (!entry.isClosed()) {
                open.add(entry);
            }
        }
        return open;
    }
}

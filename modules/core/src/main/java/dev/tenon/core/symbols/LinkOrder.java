package dev.tenon.core.symbols;

import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a library links against, in the order of searching. It is changed under the link lock, and read with none. */
public final class LinkOrder {
    private final Namespace owner;
    private final Set<Namespace> dependents = new LinkedHashSet<>(0);
    private volatile List<Entry> entries = List.of();
    private int nextRank;

    /**
     * One lookup to search.
     *
     * @param rank later entries have higher ones, whichever entries have gone since
     * @param library the lookup's library, of any session, if it is one
     * @param local that library, if it is of the same session
     */
    public record Entry(
            int rank,
            SymbolLookup lookup,
            @Nullable Namespace library,
            @Nullable Namespace local) {
        /** Whether it is a library that users can no longer search. */
        public boolean isGone() {
            return library != null && !library.isOpen();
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
            if (entry.lookup().equals(lookup)) {
                return entry.rank();
            }
        }
        return -1;
    }

    public void add(SymbolLookup lookup, @Nullable Namespace library) {
        Namespace local = library != null && library.session == owner.session ? library : null;
        List<Entry> longer = withoutClosed();
        longer.add(new Entry(nextRank++, lookup, library, local));
        if (local != null) {
            local.linkOrder.dependents.add(owner);
        }
        entries = longer;
    }

    /** Takes a closed library out of the orders that it is part of, so that none keeps it or what it links against. */
    public void leave() {
        for (Namespace dependent : dependents) {
            dependent.linkOrder.entries = dependent.linkOrder.withoutClosed();
        }
        for (Entry entry : entries) {
            if (entry.local() != null) {
                entry.local().linkOrder.dependents.remove(owner);
            }
        }
        dependents.clear();
        entries = List.of();
    }

    private List<Entry> withoutClosed() {
        List<Entry> open = new ArrayList<>(entries.size() + 1);
        for (Entry entry : entries) {
            if (entry.library() == null || !entry.library().isClosed()) {
                open.add(entry);
            }
        }
        return open;
    }
}

package dev.tenon.core.kernel;

import static dev.tenon.core.link.SymbolList.ALIGNMENT_SHIFT;
import static dev.tenon.core.link.SymbolList.BINDING;
import static dev.tenon.core.link.SymbolList.COMDAT;
import static dev.tenon.core.link.SymbolList.COMMON;
import static dev.tenon.core.link.SymbolList.HIDDEN;
import static dev.tenon.core.link.SymbolList.WEAK_REFERENCE;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.SymbolList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The part of a {@link LinkUnit} that is its names, and what each of them is bound to. */
abstract sealed class UnitEntries extends Identity implements BatchUnit permits LinkUnit {
    /** An entry's flag: it is in a group of which another unit's copy is kept. */
    static final int DISCARDED = SymbolList.FIRST_FREE_BIT;
    /** An entry's flag: it no longer counts in the library's table. */
    static final int WITHDRAWN = SymbolList.FIRST_FREE_BIT << 1;
    /** An entry's flag: it is counted in {@link SymbolTable#BOUND}. */
    static final int BOUND = SymbolList.FIRST_FREE_BIT << 2;

    /** An entry's flag: it is counted in {@link SymbolTable#SCATTERED}. */
    static final int LATE = SymbolList.FIRST_FREE_BIT << 3;

    /** An entry's flag: its function is linked, and its name belongs to a stub. See {@link Fronts}. */
    static final int BEHIND = SymbolList.FIRST_FREE_BIT << 4;

    /** An entry's flag: a later definition hides it from all but its own unit. See {@link Shadows}. */
    static final int COVERED = SymbolList.FIRST_FREE_BIT << 5;

    /** An entry's flag: the table has it for its name. Asking the table would miss the cache. */
    static final int DEFINER = SymbolList.FIRST_FREE_BIT << 6;

    private static final int[] NO_INTS = {};
    private static final long[] NO_SIZES = {};

    final SessionLibrary library;

    // By entry.
    int[] ids = NO_INTS;
    int[] flags = NO_INTS;
    long[] sizes = NO_SIZES;
    int @Nullable [] groups;
    /** Until it is declared, those of its names' numbers that were found as it was read ahead. */
    int @Nullable [] foundIds;

    /** Set if it is lazy or replaceable. */
    @Nullable
    Fronts fronts;

    UnitEntries(SessionLibrary library) {
        this.library = library;
    }

    abstract boolean isSharedLibrary();

    abstract Image linkedImage();

    int binding(int entry) {
        return flags[entry] & BINDING;
    }

    List<Integer> wonIds() {
        List<Integer> won = new ArrayList<>();
        for (int entry = 0; entry < ids.length; entry++) {
            if (binding(entry) > COMDAT && holds(entry)) {
                won.add(ids[entry]);
            }
        }
        return won;
    }

    @Override
    public int entries() {
        return ids.length;
    }

    @Override
    public String nameOf(int entry) {
        synchronized (library.table) {
            return library.table.names.get(ids[entry]);
        }
    }

    @Override
    public int flagsOf(int entry) {
        SymbolTable table = library.table;
        int merged = flags[entry] & (SymbolList.FIRST_FREE_BIT - 1);
        if (binding(entry) == COMMON) {
            merged &= (1 << ALIGNMENT_SHIFT) - 1;
            merged |= table.get(ids[entry], SymbolTable.COMMON_ALIGNMENT) << ALIGNMENT_SHIFT;
        }
        return table.isHidden(ids[entry]) ? merged | HIDDEN : merged;
    }

    @Override
    public long sizeOf(int entry) {
        return sizes[entry];
    }

    boolean isFunction(int entry) {
        return binding(entry) > SymbolList.START_STOP && (flags[entry] & SymbolList.FUNCTION) != 0;
    }

    @Override
    public boolean hasStub(int entry) {
        return (flags[entry] & BEHIND) != 0;
    }

    boolean isCovered(int entry) {
        return (flags[entry] & COVERED) != 0;
    }

    /** Whether it wins an entry whose name the table has for another unit. */
    private boolean isOutshone(int entry) {
        return (flags[entry] & (BEHIND | COVERED)) != 0;
    }

    /** For an entry that it wins and does not hold, what its own references get. */
    private Batch.Definition ownDefinition(int entry) {
        return hasStub(entry)
                ? Objects.requireNonNull(Objects.requireNonNull(fronts).stubs.get(ids[entry]))
                : new Batch.Definition(this, entry);
    }

    @Override
    public boolean wins(int entry) {
        return isOutshone(entry) || holds(entry);
    }

    /** Whether this entry is what the library's table has for its name. */
    boolean holds(int entry) {
        int own = flags[entry];
        return (own & BINDING) == COMDAT
                ? (own & (WITHDRAWN | DISCARDED)) == 0 && library.table.groupOwner(ids[entry]) == this
                : (own & (WITHDRAWN | DEFINER)) == DEFINER;
    }

    @Override
    public long addressOf(int entry) {
        if (isOutshone(entry)) {
            Batch.Definition own = ownDefinition(entry);
            return ((LinkUnit) own.unit()).linkedImage().addressOf(own.entry());
        }
        int id = ids[entry];
        long[] known = library.table.knownAddresses;
        if (id < known.length && known[id] != 0) {
            return known[id];
        }
        LinkUnit definer = library.table.boundDefiner(id);
        if (definer != null) {
            return definer.linkedImage().addressOf(library.table.definerEntry(id));
        }
        Import binding = library.table.importOf(ids[entry]);
        if (binding == null || binding.isMissing()) {
            return binding(entry) == WEAK_REFERENCE ? 0 : UNDEFINED;
        }
        return binding.perUnit ? PER_UNIT : binding.address();
    }

    @Override
    public long addressAtHand(int entry) {
        long[] known = library.table.knownAddresses;
        int id = ids[entry];
        if (id < known.length && known[id] != 0 && !isOutshone(entry)) {
            return known[id];
        }
        LinkUnit definer = library.table.boundDefiner(id);
        Import binding = definer == null ? library.table.importOf(id) : null;
        definer = binding == null ? definer : binding.provider;
        boolean asksLoader = definer != null
                && (definer.isSharedLibrary() || (definer.isBookkeeping() && definer.standsFor == null));
        return asksLoader ? NOT_AT_HAND : addressOf(entry);
    }

    @Override
    public void announceAddress(int entry, long address) {
        long[] known = library.table.knownAddresses;
        if (known.length > 0 && holds(entry)) {
            known[ids[entry]] = address;
        }
    }

    @Override
    public boolean isPointerTo(int entry) {
        Import binding = library.table.importOf(ids[entry]);
        return binding != null && binding.pointer && library.table.definer(ids[entry]) == null;
    }

    @Override
    public long helperOf(int entry) {
        return Objects.requireNonNull(library.table.importOf(ids[entry])).address();
    }

    @Override
    public boolean needsExport(int entry) {
        if (!refersAsSharedLibrary(entry)) {
            return false;
        }
        LinkUnit definer = library.table.definer(ids[entry]);
        if (definer != null) {
            return !definer.isSharedLibrary();
        }
        Import binding = library.table.importOf(ids[entry]);
        return binding != null && binding.rank != Import.LAST && !binding.perUnit;
    }

    /** Whether this entry of a shared library could be bound to a definition outside it. */
    boolean refersAsSharedLibrary(int entry) {
        boolean open = binding(entry) < COMDAT || (flags[entry] & SymbolList.INTERPOSABLE) != 0;
        return open && !library.table.isHidden(ids[entry]);
    }

    /** Whether this entry takes its address from elsewhere. */
    boolean refers(int entry) {
        int binding = binding(entry);
        return binding != COMDAT
                && binding != SymbolList.START_STOP
                && (binding < COMDAT || !wins(entry))
                && (!isSharedLibrary() || refersAsSharedLibrary(entry));
    }

    @Override
    public Batch.@Nullable Definition targetOf(int entry) {
        return isOutshone(entry) ? ownDefinition(entry) : library.table.bindingOf(ids[entry]);
    }

    @Override
    public int entryAt(long address) {
        Image linked = image();
        if (linked == null || !linked.contains(address)) {
            return -1;
        }
        int best = -1;
        for (int entry = 0; entry < ids.length; entry++) {
            boolean placed = binding(entry) > SymbolList.START_STOP && (flags[entry] & SymbolList.THREAD_LOCAL) == 0;
            if (placed && wins(entry) && (best < 0 || sizes[best] == 0)) {
                long offset = address - linked.addressOf(entry);
                if (offset == 0 || (offset > 0 && offset < sizes[entry])) {
                    best = entry;
                }
            }
        }
        return best;
    }
}

package dev.tenon.core.symbols;

import static dev.tenon.core.link.SymbolList.ALIGNMENT_SHIFT;
import static dev.tenon.core.link.SymbolList.BINDING;
import static dev.tenon.core.link.SymbolList.COMDAT;
import static dev.tenon.core.link.SymbolList.COMMON;
import static dev.tenon.core.link.SymbolList.HIDDEN;
import static dev.tenon.core.link.SymbolList.START_STOP;
import static dev.tenon.core.link.SymbolList.WEAK_REFERENCE;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.support.Attachable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The part of a {@link LinkUnit} that is its global names, as numbered entries, and what each of them is bound to. */
public abstract sealed class UnitEntries extends Attachable implements BatchUnit permits LinkUnit {
    // The kernel's flags of an entry, above those of its SymbolList.

    /** It is in a COMDAT of which another unit's copy is kept. */
    static final int DISCARDED = SymbolList.FIRST_FREE_BIT;
    /** It does not count in the library's table: no longer, or not yet. */
    static final int WITHDRAWN = SymbolList.FIRST_FREE_BIT << 1;
    /** It is counted in {@link SymbolTable#BOUND}. */
    static final int BOUND = SymbolList.FIRST_FREE_BIT << 2;
    /** It is counted in {@link SymbolTable#SCATTERED}. */
    static final int LATE = SymbolList.FIRST_FREE_BIT << 3;
    /** Its function is linked, but its name belongs to a stub. See {@link Indirection}. */
    static final int HAS_STUB = SymbolList.FIRST_FREE_BIT << 4;
    /** A later definition hides it from all but its own unit. */
    static final int COVERED = SymbolList.FIRST_FREE_BIT << 5;
    /** The table has it for its name. Asking the table would miss the cache. */
    static final int DEFINER = SymbolList.FIRST_FREE_BIT << 6;
    /** It took its name from an older copy of the same inline definition. */
    static final int RENEWED = SymbolList.FIRST_FREE_BIT << 7;
    /** It is a COMDAT that is linked for its own unit, although a newer copy has taken its name. */
    static final int RETAINED = SymbolList.FIRST_FREE_BIT << 8;

    private static final int[] NO_INTS = {};
    private static final long[] NO_SIZES = {};

    public final Namespace library;

    // By entry.
    int[] ids = NO_INTS;
    int[] flags = NO_INTS;
    long[] sizes = NO_SIZES;
    /** The entry of the COMDAT that holds each definition, plus one. */
    int @Nullable [] comdats;

    private @Nullable Indirection indirection;

    UnitEntries(Namespace library) {
        this.library = library;
    }

    public abstract boolean isSharedLibrary();

    public abstract Image linkedImage();

    /** The stubs that callers reach its functions through, if it may have any. */
    public @Nullable Indirection indirection() {
        return indirection;
    }

    /** Whether any stub leads to it. It must then stay, even if nothing refers to it. */
    public boolean hasStubUnits() {
        return indirection != null && !indirection.stubUnits().isEmpty();
    }

    public void setIndirection(Indirection stubs) {
        indirection = stubs;
    }

    /** The number of each entry's name in the library's table. Not a copy, and not to be changed. */
    public int[] ids() {
        return ids;
    }

    /** Each entry's flags. Not a copy, and not to be changed. */
    public int[] flags() {
        return flags;
    }

    /** Whether an entry has any of these flags of {@link SymbolList}. */
    public boolean has(int entry, int anyOf) {
        return (flags[entry] & anyOf) != 0;
    }

    /** Whether an entry defines a function or a variable in an object. */
    public boolean defines(int entry) {
        return binding(entry) > START_STOP;
    }

    /** Whether it counts as a user of the definition that this entry's name has in its own library. */
    public boolean isBound(int entry) {
        return has(entry, BOUND);
    }

    public void setBound(int entry, boolean bound) {
        if (bound != isBound(entry)) {
            flags[entry] ^= BOUND;
            library.table.add(ids[entry], SymbolTable.BOUND, bound ? 1 : -1);
        }
    }

    /** The entry of the COMDAT that holds a definition, or -1. */
    public int comdatOf(int entry) {
        return comdats == null ? -1 : comdats[entry] - 1;
    }

    public int binding(int entry) {
        return flags[entry] & BINDING;
    }

    public List<Integer> wonIds() {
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
    public int numberOfName(int entry) {
        return ids[entry];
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

    public boolean isFunction(int entry) {
        return defines(entry) && has(entry, SymbolList.FUNCTION);
    }

    @Override
    public boolean hasStub(int entry) {
        return (flags[entry] & HAS_STUB) != 0;
    }

    public boolean isCovered(int entry) {
        return (flags[entry] & COVERED) != 0;
    }

    /** Whether it wins an entry whose name the table has for another unit. */
    private boolean isPreempted(int entry) {
        return (flags[entry] & (HAS_STUB | COVERED)) != 0;
    }

    /** What the unit's own references to a preempted entry get. */
    private Batch.Definition ownDefinition(int entry) {
        return hasStub(entry)
                ? Objects.requireNonNull(Objects.requireNonNull(indirection).stubOf(ids[entry]))
                : new Batch.Definition(this, entry);
    }

    @Override
    public boolean wins(int entry) {
        return has(entry, HAS_STUB | COVERED | RETAINED) || holds(entry);
    }

    /** Whether this entry is what the library's table has for its name. */
    public boolean holds(int entry) {
        int own = flags[entry];
        return (own & BINDING) == COMDAT
                ? (own & (WITHDRAWN | DISCARDED)) == 0 && library.table.comdatOwner(ids[entry]) == this
                : (own & (WITHDRAWN | DEFINER)) == DEFINER;
    }

    @Override
    public long addressOf(int entry) {
        if (isPreempted(entry)) {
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
        if (id < known.length && known[id] != 0 && !isPreempted(entry)) {
            return known[id];
        }
        LinkUnit definer = library.table.boundDefiner(id);
        Import binding = definer == null ? library.table.importOf(id) : null;
        definer = binding == null ? definer : binding.provider;
        boolean asksLoader = definer != null
                && (definer.isSharedLibrary() || (definer.isBookkeeping() && definer.standsFor() == null));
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
    public boolean refers(int entry) {
        int binding = binding(entry);
        return binding != COMDAT
                && binding != SymbolList.START_STOP
                && (binding < COMDAT || !wins(entry))
                && (!isSharedLibrary() || refersAsSharedLibrary(entry));
    }

    @Override
    public Batch.@Nullable Definition targetOf(int entry) {
        return isPreempted(entry) ? ownDefinition(entry) : library.table.bindingOf(ids[entry]);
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

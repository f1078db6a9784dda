package dev.tenon.core.symbols;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.KeptNames;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Names;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one library knows about each name, in arrays indexed by the name's number. Names, definers and the counts that
 * lookups read are written under both the link lock and this table's monitor, so either is enough to read them.
 */
public final class SymbolTable {
    /** How many entries refer to the name in a way that asks archives for it. */
    public static final int STRONG_REFERENCES = 0;
    /** How many entries define the name, or a COMDAT of that name, whether or not they win. */
    public static final int CANDIDATES = 1;
    /** How many entries make the name hidden. */
    static final int HIDERS = 2;
    /**
     * How many linked units are bound to a definition that is not their own. Those that are bound to a {@linkplain
     * LinkUnit#isPlainDefiner plain definer} of their library are left out: they hold its whole unit.
     */
    public static final int BOUND = 3;
    /** The base-2 logarithm of the strictest alignment among common definitions. */
    static final int COMMON_ALIGNMENT = 4;
    /** Not 0 if the name bounds a section whose pieces are no longer, or cannot be, side by side. */
    public static final int SCATTERED = 5;

    /** How many entries of archives' indexes list the name. */
    public static final int OFFERS = 6;

    private static final long[] NO_ADDRESSES = {};
    private static final int DEFINER_ENTRY = 7;
    private static final int ROW = 8;

    public final Names names;
    private final @Nullable KeptNames kept;
    private int[] counters = new int[8 * ROW];
    private @Nullable LinkUnit[] definers = new LinkUnit[8];
    // Many libraries have no COMDATs or no imports, so these grow on their own.
    private @Nullable LinkUnit[] comdatOwners = new LinkUnit[0];
    private @Nullable Import[] imports = new Import[0];

    /** While a large batch is linked, the address of each name that it defines, or 0. Empty at other times. */
    long[] knownAddresses = NO_ADDRESSES;

    /** The inline definitions of which a closed unit had a copy. See {@link Renewals}. */
    final BitSet reloaded = new BitSet(0);

    /** @param kept the names of the same program's last link, if there are any */
    SymbolTable(@Nullable KeptNames kept) {
        this.kept = kept;
        names = kept == null ? new Names() : kept.names;
    }

    /** Whether the numbers of these names are known from an earlier link. */
    public boolean knows(NameList list) {
        return kept != null && kept.knows(list);
    }

    /** Sets whether the addresses of a batch's definitions are kept by name, which pays only for a large batch. */
    public void cacheAddresses(boolean cache) {
        knownAddresses = cache ? new long[names.limit()] : NO_ADDRESSES;
    }

    int intern(String name) {
        fit(names.limit() + 1);
        return names.intern(name);
    }

    public int[] intern(NameList list) {
        return intern(list, null);
    }

    /** @param found the numbers that a view has found for the first of them, or null. It may become the result */
    int[] intern(NameList list, int @Nullable [] found) {
        if (kept != null) {
            fit(names.limit());
            int[] known = kept.use(list);
            if (known != null) {
                return known;
            }
        }
        int count = list.count();
        if (found == null && count > names.limit()) {
            names.reserve(count, Math.min(list.totalLength(), 1 << 28));
        }
        int given = found == null ? 0 : found.length;
        int[] ids = found == null ? new int[count] : given == count ? found : Arrays.copyOf(found, count);
        int done = 0;
        try {
            for (; done < count; done++) {
                if (done < given && ids[done] != Names.ABSENT) {
                    names.use(ids[done]);
                } else if (kept != null) {
                    ids[done] = kept.intern(list, done);
                } else {
                    ids[done] = names.intern(list.buffer(done), list.offset(done), list.length(done));
                }
            }
            fit(names.limit());
            if (kept != null) {
                kept.note(list, ids);
            }
            return ids;
        } catch (VirtualMachineError failure) {
            takeBack(ids, done);
            throw failure;
        }
    }

    /** No name may stay that the arrays have no room for. */
    private void takeBack(int[] ids, int count) {
        for (int i = 0; i < count; i++) {
            names.release(ids[i]);
        }
    }

    private void fit(int limit) {
        if (limit > definers.length) {
            int capacity = Math.max(limit + limit / 8, 2 * definers.length);
            counters = Arrays.copyOf(counters, capacity * ROW);
            definers = Arrays.copyOf(definers, capacity);
        }
    }

    /** Every name's number is below this. */
    public int limit() {
        return Math.min(names.limit(), definers.length);
    }

    public void release(int id) {
        if (names.release(id)) {
            Arrays.fill(counters, id * ROW, (id + 1) * ROW, 0);
            reloaded.clear(id);
            setImport(id, null);
        }
    }

    public int get(int id, int counter) {
        return counters[id * ROW + counter];
    }

    void set(int id, int counter, int value) {
        counters[id * ROW + counter] = value;
    }

    public void add(int id, int counter, int change) {
        counters[id * ROW + counter] += change;
    }

    public @Nullable LinkUnit definer(int id) {
        return definers[id];
    }

    public int definerEntry(int id) {
        return counters[id * ROW + DEFINER_ENTRY];
    }

    void setDefiner(int id, @Nullable LinkUnit unit, int entry) {
        LinkUnit former = definers[id];
        if (former != null) {
            former.flags[definerEntry(id)] &= ~UnitEntries.DEFINER;
        }
        if (unit != null) {
            unit.flags[entry] |= UnitEntries.DEFINER;
        }
        definers[id] = unit;
        counters[id * ROW + DEFINER_ENTRY] = entry;
    }

    /** The flags of the winning entry. There must be one. */
    public int definerFlags(int id) {
        return Objects.requireNonNull(definers[id]).flags[definerEntry(id)];
    }

    @Nullable
    LinkUnit comdatOwner(int id) {
        return id < comdatOwners.length ? comdatOwners[id] : null;
    }

    void setComdatOwner(int id, @Nullable LinkUnit unit) {
        if (id >= comdatOwners.length) {
            comdatOwners = Arrays.copyOf(comdatOwners, definers.length);
        }
        comdatOwners[id] = unit;
    }

    public @Nullable Import importOf(int id) {
        return id < imports.length ? imports[id] : null;
    }

    boolean hasHadImports() {
        return imports.length > 0;
    }

    public void setImport(int id, @Nullable Import binding) {
        if (id >= imports.length) {
            if (binding == null) {
                return;
            }
            imports = Arrays.copyOf(imports, definers.length);
        }
        imports[id] = binding;
    }

    /** The library's own definition that a name is bound to, unless it is bound to an import. */
    public @Nullable LinkUnit boundDefiner(int id) {
        LinkUnit definer = definers[id];
        return definer != null && definer.isSharedLibrary() && importOf(id) != null ? null : definer;
    }

    /** The entry of a unit, in any library, that a name is bound to. */
    public Batch.@Nullable Definition bindingOf(int id) {
        LinkUnit definer = boundDefiner(id);
        if (definer != null) {
            return new Batch.Definition(definer, definerEntry(id));
        }
        Import binding = importOf(id);
        return binding == null || binding.provider == null
                ? null
                : new Batch.Definition(binding.provider, binding.providerEntry);
    }

    /** How many entries of units have this name, and how many other users that are not archives. */
    public int mentions(int id) {
        return names.users(id) - get(id, OFFERS);
    }

    public synchronized boolean hasCandidates(String name) {
        int id = names.find(name);
        return id != Names.ABSENT && get(id, CANDIDATES) > 0 && !isHidden(id);
    }

    public boolean isHidden(int id) {
        return get(id, HIDERS) > 0;
    }

    /** Whether a unit defines the name or an archive offers it. */
    boolean has(int id) {
        return id != Names.ABSENT && (definers[id] != null || get(id, OFFERS) > 0);
    }
}

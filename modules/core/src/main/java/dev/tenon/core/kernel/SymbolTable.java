package dev.tenon.core.kernel;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Names;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What one library knows about each name, in arrays indexed by the name's number. */
final class SymbolTable {
    /** How many entries refer to the name in a way that asks archives for it. */
    static final int STRONG_REFERENCES = 0;
    /** How many entries define the name, or a group of that name, whether or not they win. */
    static final int CANDIDATES = 1;
    /** How many entries make the name hidden. */
    static final int HIDERS = 2;
    /**
     * How many linked units are bound to a definition that is not their own. Those that are bound to a {@linkplain
     * LinkUnit#isPlainDefiner plain definer} of their library are left out: they hold its whole unit.
     */
    static final int BOUND = 3;
    /** The base-2 logarithm of the strictest alignment among common definitions. */
    static final int COMMON_ALIGNMENT = 4;
    /** Not 0 if the name bounds a section whose pieces are no longer, or cannot be, side by side. */
    static final int SCATTERED = 5;

    static final long[] NO_ADDRESSES = {};

    private static final int DEFINER_ENTRY = 6;
    private static final int DEFINER_FLAGS = 7;
    private static final int ROW = 8;

    final Names names = new Names();
    private int[] counters = new int[8 * ROW];
    private @Nullable LinkUnit[] definers = new LinkUnit[8];
    // Many libraries have no groups, no archives or no imports, so these grow on their own.
    private @Nullable LinkUnit[] groupOwners = new LinkUnit[0];
    private @Nullable Offer[] offers = new Offer[0];
    private @Nullable Import[] imports = new Import[0];

    /** While a large batch is linked, the address of each name that it defines, or 0. Empty at other times. */
    long[] knownAddresses = NO_ADDRESSES;

    /** One entry of an archive's index, chained to the later ones for the same name. */
    static final class Offer {
        final ArchiveInput archive;
        final int entry;

        @Nullable
        Offer next;

        Offer(ArchiveInput archive, int entry) {
            this.archive = archive;
            this.entry = entry;
        }
    }

    int intern(String name) {
        int id = names.intern(name);
        fit();
        return id;
    }

    int[] intern(NameList list) {
        int[] ids = new int[list.count()];
        if (ids.length > names.limit()) {
            long bytes = 0;
            for (int i = 0; i < ids.length; i++) {
                bytes += list.length(i);
            }
            names.reserve(ids.length, Math.min(bytes, 1 << 28));
        }
        for (int i = 0; i < ids.length; i++) {
            ids[i] = names.intern(list.buffer(i), list.offset(i), list.length(i));
        }
        fit();
        return ids;
    }

    /** The same, given the numbers that a view has found for the first of them. The array may become the result. */
    int[] intern(NameList list, int[] found) {
        int[] ids = found.length == list.count() ? found : Arrays.copyOf(found, list.count());
        for (int i = 0; i < ids.length; i++) {
            if (i < found.length && ids[i] != Names.ABSENT) {
                names.use(ids[i]);
            } else {
                ids[i] = names.intern(list.buffer(i), list.offset(i), list.length(i));
            }
        }
        fit();
        return ids;
    }

    private void fit() {
        if (names.limit() > definers.length) {
            definers = Arrays.copyOf(definers, Math.max(names.limit() + names.limit() / 8, 2 * definers.length));
            counters = Arrays.copyOf(counters, definers.length * ROW);
        }
    }

    void release(int id) {
        if (names.release(id)) {
            Arrays.fill(counters, id * ROW, (id + 1) * ROW, 0);
        }
    }

    int get(int id, int counter) {
        return counters[id * ROW + counter];
    }

    void set(int id, int counter, int value) {
        counters[id * ROW + counter] = value;
    }

    void add(int id, int counter, int change) {
        counters[id * ROW + counter] += change;
    }

    @Nullable
    LinkUnit definer(int id) {
        return definers[id];
    }

    int definerEntry(int id) {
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
        counters[id * ROW + DEFINER_FLAGS] = unit == null ? 0 : unit.flags[entry];
    }

    /** The winning entry's flags when it won. A copy here spares each reference a miss of the cache. */
    int definerFlags(int id) {
        return counters[id * ROW + DEFINER_FLAGS];
    }

    @Nullable
    LinkUnit groupOwner(int id) {
        return id < groupOwners.length ? groupOwners[id] : null;
    }

    void setGroupOwner(int id, @Nullable LinkUnit unit) {
        if (id >= groupOwners.length) {
            groupOwners = Arrays.copyOf(groupOwners, definers.length);
        }
        groupOwners[id] = unit;
    }

    @Nullable
    Offer firstOffer(int id) {
        return id < offers.length ? offers[id] : null;
    }

    void setFirstOffer(int id, @Nullable Offer offer) {
        if (id >= offers.length) {
            offers = Arrays.copyOf(offers, definers.length);
        }
        offers[id] = offer;
    }

    @Nullable
    Import importOf(int id) {
        return id < imports.length ? imports[id] : null;
    }

    void setImport(int id, @Nullable Import binding) {
        if (id >= imports.length) {
            imports = Arrays.copyOf(imports, definers.length);
        }
        imports[id] = binding;
    }

    /** The library's own definition that a name is bound to, unless it is bound to an import. */
    @Nullable
    LinkUnit boundDefiner(int id) {
        LinkUnit definer = definers[id];
        return definer != null && definer.isSharedLibrary() && importOf(id) != null ? null : definer;
    }

    /** The entry of a unit, in any library, that a name is bound to. */
    Batch.@Nullable Definition bindingOf(int id) {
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
    int mentions(int id) {
        int mentions = names.users(id);
        for (Offer offer = firstOffer(id); offer != null; offer = offer.next) {
            mentions--;
        }
        return mentions;
    }

    synchronized boolean hasCandidates(String name) {
        int id = names.find(name);
        return id != Names.ABSENT && get(id, CANDIDATES) > 0 && !isHidden(id);
    }

    boolean isHidden(int id) {
        return get(id, HIDERS) > 0;
    }

    /** Whether a unit defines the name or an archive offers it. */
    boolean has(int id) {
        return id != Names.ABSENT && (definers[id] != null || firstOffer(id) != null);
    }
}

package dev.tenon.core.symbols;

import dev.tenon.core.link.BatchUnit;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** What a name that the library's own objects do not define is bound to. It lasts while a linked unit uses it. */
public final class Import {
    /** The rank of what comes before everything that the library links against. */
    public static final int FIRST = -1;
    /** The rank of the C runtime, and of nothing at all. */
    public static final int LAST = Integer.MAX_VALUE;

    public final int id;
    /** Where it was found in the list of what the library links against. */
    public final int rank;
    /** What it was found in, for messages. */
    public final String source;

    private final long address;

    @Nullable
    LinkUnit provider;

    int providerEntry;
    boolean perUnit;
    /** Whether the name stands for a pointer to the address. */
    boolean pointer;

    /** Set if the name asks the provider, a shared library, for one version. */
    private @Nullable String versionedName;
    /** Keeps an automatic arena behind the address alive. */
    private @Nullable MemorySegment segment;

    private int users;
    private boolean soughtStrongly;

    public Import(int id, int rank, String source, long address) {
        this.id = id;
        this.rank = rank;
        this.source = source;
        this.address = address;
    }

    public static Import missing(int id) {
        return new Import(id, LAST, "nothing (a weak reference)", BatchUnit.UNDEFINED);
    }

    public static Import fromUnit(int id, int rank, LinkUnit provider, int entry) {
        Import binding = new Import(id, rank, provider.name(), 0);
        binding.provider = provider;
        binding.providerEntry = entry;
        return binding;
    }

    public static Import fromSegment(int id, int rank, String source, MemorySegment segment) {
        Import binding = new Import(id, rank, source, segment.address());
        binding.segment = segment;
        return binding;
    }

    /** One version of a name that a shared library of the same library defines. */
    public static Import versioned(int id, LinkUnit provider, int entry, String versionedName) {
        Import binding = fromUnit(id, FIRST, provider, entry);
        binding.versionedName = versionedName;
        return binding;
    }

    /** Makes this the helper that serves a name whose value the linker makes for each unit. */
    public Import asPerUnit() {
        perUnit = true;
        return this;
    }

    public boolean isPerUnit() {
        return perUnit;
    }

    /** The unit that defines the name, if one of the session's does. */
    public @Nullable LinkUnit provider() {
        return provider;
    }

    public int providerEntry() {
        return providerEntry;
    }

    /** Set if the address came from a lookup or a platform. */
    public @Nullable MemorySegment segment() {
        return segment;
    }

    /** Whether archives were searched for it, which they are not for a weak reference. */
    public boolean wasSoughtStrongly() {
        return soughtStrongly;
    }

    public void markSoughtStrongly() {
        soughtStrongly = true;
    }

    /** Whether a linked unit is bound to it. */
    public boolean isUsed() {
        return users > 0;
    }

    /** The first user keeps the provider's name in its table, since the provider may give it up before the last goes. */
    public void addUser() {
        if (users++ == 0 && provider != null) {
            provider.library.table.names.use(provider.ids[providerEntry]);
            provider.library.table.add(provider.ids[providerEntry], SymbolTable.BOUND, 1);
        }
    }

    /** The table is that of the importing library. Allocates nothing. */
    public void removeUser(SymbolTable table) {
        if (--users > 0) {
            return;
        }
        if (table.importOf(id) == this) {
            table.setImport(id, null);
        }
        if (provider != null) {
            SymbolTable theirs = provider.library.table;
            synchronized (theirs) {
                theirs.add(provider.ids[providerEntry], SymbolTable.BOUND, -1);
                theirs.release(provider.ids[providerEntry]);
            }
        }
    }

    /** The same binding for a name that nothing defines, and for which this one's is a substitute. */
    public Import inPlaceOf(int missing, boolean pointee) {
        Import binding = new Import(missing, LAST, source, address);
        binding.provider = provider;
        binding.providerEntry = providerEntry;
        binding.segment = segment;
        binding.perUnit = perUnit;
        binding.pointer = pointer || pointee;
        return binding;
    }

    /** Whether linked code took this name where an archive with it would have been searched. */
    boolean isStronglyUsed() {
        return users > 0 && soughtStrongly && !isMissing();
    }

    public boolean isSameAs(Import other) {
        return provider == other.provider && address == other.address;
    }

    public boolean isMissing() {
        return address == BatchUnit.UNDEFINED;
    }

    public long address() {
        if (provider == null) {
            return address;
        }
        return versionedName == null
                ? provider.linkedImage().addressOf(providerEntry)
                : provider.linkedImage().addressOf(versionedName);
    }
}

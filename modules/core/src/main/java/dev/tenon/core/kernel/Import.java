package dev.tenon.core.kernel;

import dev.tenon.core.link.BatchUnit;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** What a name that the library's own objects do not define is bound to. It lasts while a linked unit uses it. */
final class Import {
    /** The rank of what comes before everything that the library links against. */
    static final int FIRST = -1;
    /** The rank of the C runtime, and of nothing at all. */
    static final int LAST = Integer.MAX_VALUE;

    final int id;
    /** Where it was found in the list of what the library links against. */
    final int rank;
    /** What it was found in, for messages. */
    final String source;

    private final long address;

    @Nullable
    LinkUnit provider;

    int providerEntry;
    /** Set if the name asks the provider, a shared library, for one version. */
    @Nullable
    String versionedName;
    /** Keeps an automatic arena behind the address alive. */
    @Nullable
    MemorySegment segment;

    boolean perUnit;
    /** Whether the name stands for a pointer to the address. */
    boolean pointer;

    int users;
    /** Whether archives were searched for it, which they are not for a weak reference. */
    boolean soughtStrongly;

    Import(int id, int rank, String source, long address) {
        this.id = id;
        this.rank = rank;
        this.source = source;
        this.address = address;
    }

    static Import missing(int id) {
        return new Import(id, LAST, "nothing (a weak reference)", BatchUnit.UNDEFINED);
    }

    static Import fromUnit(int id, int rank, LinkUnit provider, int entry) {
        Import binding = new Import(id, rank, provider.name(), 0);
        binding.provider = provider;
        binding.providerEntry = entry;
        return binding;
    }

    /** The same binding for a name that nothing defines, and for which this one's is a substitute. */
    Import inPlaceOf(int missing, boolean pointee) {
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

    boolean isSameAs(Import other) {
        return provider == other.provider && address == other.address;
    }

    boolean isMissing() {
        return address == BatchUnit.UNDEFINED;
    }

    long address() {
        if (provider == null) {
            return address;
        }
        return versionedName == null
                ? provider.linkedImage().addressOf(providerEntry)
                : provider.linkedImage().addressOf(versionedName);
    }
}

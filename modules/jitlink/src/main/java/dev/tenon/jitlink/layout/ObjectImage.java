package dev.tenon.jitlink.layout;

import dev.tenon.jitlink.object.ObjectFile;
import java.nio.ByteBuffer;
import dev.tenon.host.Block;
import dev.tenon.core.link.Definitions;
import dev.tenon.host.UnitRecord;
import dev.tenon.core.LinkedUnit;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.core.link.VersionImage;
import dev.tenon.host.CodeMemory.FarMemory;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.jitlink.memory.Layout;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A linked object. */
public final class ObjectImage implements Image {
    final LinkedPart part;
    /** By entry, for those that the unit wins. */
    public final long[] addresses;
    /** By entry: a thread-local's offset in the part's block. */
    long @Nullable [] tlsOffsets;

    List<LinkedUnit.Section> map = List.of();
    public SharedVariables sharedVariables = SharedVariables.NONE;
    boolean mayThrow;

/** Whether a failure has left some of the unit's start steps untaken. */
public boolean startIncomplete;

@Nullable FarMemory far;

    private static final long[] NO_CLAUSES = {};

    private final int run;
    private final long[] sizes;
    private Map<Integer, LentThreadLocal> lentThreadLocals = Map.of();
    private @Nullable UnitRecord record;
    private @Nullable Runnable beforeRelease;
    private @Nullable VersionImage version;
    private @Nullable Long recordKey;
private boolean released;
private boolean memoryFreed;
    private boolean keptForGood;
    private long[] clauses = NO_CLAUSES;

    ObjectImage(LinkedPart part, int run, int entries, long[] sizes) {
        this.part = part;
        this.run = run;
        this.sizes = sizes;
        addresses = new long[entries];
    }

    /** What is added to an offset in one of {@link PlacedObject}'s streams. */
    long base(int stream) {
        if (stream < Layout.STREAMS) {
            return part.memory.start(stream);
        }
        return stream == PlacedObject.FAR && far != null ? far.address() : 0;
    }

    public LinkedPart part() {
        return part;
    }

    void noteLent(int entry, @Nullable LentThreadLocal variable) {
        if (variable != null) {
            lentThreadLocals = lentThreadLocals.isEmpty() ? new HashMap<>() : lentThreadLocals;
            lentThreadLocals.put(entry, variable);
        }
    }

    /** The part in whose block a thread-local that the unit wins lies. */
    public LinkedPart partOf(int entry) {
        LentThreadLocal lent = lentThreadLocals.get(entry);
        return lent == null ? part : lent.part();
    }

    /** Where a thread-local that the unit wins lies; null if the entry is none. */
    public @Nullable TlsAddress threadLocal(int entry) {
        LentThreadLocal lent = lentThreadLocals.get(entry);
        if (lent != null) {
            return lent.address();
        }
        return tlsOffsets == null || addresses[entry] != BatchUnit.THREAD_LOCAL
                ? null
                : part.tlsStart().plus(tlsOffsets[entry]);
    }

    /** The unit's record, which is made when it is first needed. */
public synchronized UnitRecord needRecord() {
    if (record == null) {
        Block block = part.memory.allocateNear(Pool.DATA, UnitRecord.SIZE);
        try {
            UnitRecord created = new UnitRecord(block);
            recordKey = created.address(); // Boxed now, so that releasing allocates nothing.
            part.context.libraryByRecord().put(recordKey, part.library);
            reserveCleanup();
            revokeOnRelease(part.context.target().finalizeOnUnload(created.address()));
            record = created;
        } catch (RuntimeException | Error e) {
            forgetRecord();
            block.free(0, block.size());
            throw e;
        }
    }
    return record;
}

private void forgetRecord() {
    if (recordKey != null) {
        part.context.libraryByRecord().remove(recordKey);
    }
}

/** Makes sure that the next {@link #revokeOnRelease} cannot fail. */
public synchronized void reserveCleanup() {
    if (UnloadCleanups.isEnabled() && (clauses.length == 0 || clauses[clauses.length - 1] != UnloadCleanups.NONE)) {
        clauses = Arrays.copyOf(clauses, clauses.length + 1);
    }
}

/** Has an unload cleanup that points into this unit cancelled when the unit is released. */
public synchronized void revokeOnRelease(long clause) {
    if (clause != UnloadCleanups.NONE) {
        reserveCleanup();
        clauses[clauses.length - 1] = clause;
    }
}

    public synchronized @Nullable UnitRecord record() {
        return record;
    }

    public SharedVariables sharedVariables() {
        return sharedVariables;
    }

    /** Whether the unit has an initializer and may call C++, so that an exception may leave that initializer. */
    public boolean mayThrow() {
        return mayThrow;
    }

    /** Keeps the memory, and all that it refers to, after the unit has closed: something will always point into it. */
    public synchronized void keepForGood() {
        if (!keptForGood && UnloadCleanups.isEnabled()) {
            var _ = UnloadCleanups.registerCheck(
                    UnloadCleanups.Stage.DESTROYED, MethodHandles.constant(boolean.class, true));
        }
        keptForGood = true;
    }

    /** Announces that the unit will be released. */
    public void expectRelease() {
        part.memory.expectToFree();
    }

    @Override
    public long addressOf(int entry) {
        return addresses[entry];
    }

    @Override
    public long identity() {
        return part.memory.start(run, Layout.CODE);
    }

    @Override
    public boolean contains(long address) {
        return owns(address) || part.memory.contains(part.memory.commonRun(), address);
    }

    /** Whether the address is in memory that goes with this very unit. */
    public boolean owns(long address) {
        return part.memory.contains(run, address)
                || (far != null && address >= far.address() && address - far.address() < far.size());
    }

    @Override
    public MemoryUse memory() {
        MemoryUse near = part.memory.use(run);
        return far == null ? near : new MemoryUse(near.code(), near.constants(), near.data() + far.size());
    }

    @Override
    public List<LinkedUnit.Section> sections() {
        return map;
    }

    @Override
    public synchronized boolean isAwaited() {
        return keptForGood || (!released && record != null && record.awaitsThreadDestructors());
    }

/** If it throws, the memory is still there, and it may be called again. */
@Override
public void release() {
    releaseOwn();
    if (!memoryFreed) {
        memoryFreed = true;
        part.memory.free(run);
    }
}

@Override
public boolean isOutdatedBy(int entry, Definitions newer, int newerEntry) {
    ByteBuffer own = part.memory.constantsFrom(run, addresses[entry]);
    if (own == null || !(newer instanceof ObjectFile object)) {
        return false;
    }
    long size = object.symbols().size(newerEntry);
    return (size != 0 && sizes[entry] != 0 && size != sizes[entry]) || !ConstantCopies.matches(object, newerEntry, own);
}

    public void setVersion(VersionImage linked) {
        version = linked;
    }

    @Override
    public @Nullable VersionImage version() {
        return version;
    }

    /** Its own code, and the stubs and thunks through which that may pass. */
    public List<AddressRange> codeRanges() {
        return part.memory.codeRanges(run);
    }

    /** Frees the code before the rest, unless a plugin counts on its being there. */
    public void releaseCode() {
        if (beforeRelease == null) {
            part.memory.freeCode(run);
        }
    }

    /** Has something run, once, while the memory is still there. */
    public void beforeRelease(Runnable action) {
        beforeRelease = action;
    }

    /** Frees what is not in the part's memory. */
    public void releaseOwn() {
        if (beforeRelease != null) {
            beforeRelease.run();
            beforeRelease = null;
        }
        freeOwn();
    }

private synchronized void freeOwn() {
    if (released) { return; }
    for (long clause : clauses) {
        UnloadCleanups.cancel(clause);
    }
    if (far != null) {
        far.free();
    }
    released = true; // Nothing that follows can fail, or be repeated.
    part.context.objectsForCrashReports().remove(this);
    forgetRecord();
    if (record != null) {
        record.free();
    }
}
}

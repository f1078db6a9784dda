package dev.tenon.jitlink.link;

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
    SharedVariables sharedVariables = SharedVariables.NONE;
    boolean mayThrow;

    private static final long[] NO_CLAUSES = {};

    private final int run;
    private final @Nullable FarMemory far;
    private Map<Integer, LentThreadLocal> lentThreadLocals = Map.of();
    private @Nullable UnitRecord record;
    private @Nullable Runnable beforeRelease;
    private @Nullable VersionImage version;
    private boolean released;
    private boolean keptForGood;
    private long[] clauses = NO_CLAUSES;

    ObjectImage(LinkedPart part, int run, int entries, @Nullable FarMemory far) {
        this.part = part;
        this.run = run;
        this.far = far;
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
            record = UnitRecord.initialize(part.memory.allocateNear(Pool.DATA, UnitRecord.SIZE));
            part.context.libraryByRecord().put(record.address(), part.library);
            revokeOnRelease(part.context.host().bequeathRegistrations(record.address()));
        }
        return record;
    }

    /** Takes charge of a clause in Tenon's estate that points into this unit. */
    public synchronized void revokeOnRelease(long clause) {
        if (clause != UnloadCleanups.NONE) {
            clauses = Arrays.copyOf(clauses, clauses.length + 1);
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

    @Override
    public void release() {
        releaseOwn();
        part.memory.free(run);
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
        released = true;
        if (part.context.ownsProcess()) {
            part.context.programObjects().remove(this);
        }
        for (long clause : clauses) {
            UnloadCleanups.cancel(clause);
        }
        if (record != null) {
            part.context.libraryByRecord().remove(record.address());
            record.block().free(0, record.block().size());
        }
        if (far != null) {
            far.free();
        }
    }
}

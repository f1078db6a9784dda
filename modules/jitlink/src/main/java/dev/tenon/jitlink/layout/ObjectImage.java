package dev.tenon.jitlink.layout;

import dev.tenon.core.LinkedUnit;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.core.link.VersionImage;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory.FarMemory;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.UnitRecord;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.ObjectFile;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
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

    /** The start and the end of each of its sections in the part's block of thread-locals. */
    public long[] threadLocalRanges = NONE;

    /** Null while no thread can have anything to do with it. */
    public volatile @Nullable ThreadTies ties;

    /** Whether it may have registered the destructor of a thread-local that stays when it closes. */
    public boolean borrowsThreadLocals;

    /** Whether a failure has left some of the unit's start steps untaken. */
    public boolean startIncomplete;

    @Nullable
    FarMemory far;

    private static final long[] NONE = {};

    private final int slice;
    private final long[] sizes;
    private Map<Integer, LentThreadLocal> lentThreadLocals = Map.of();
    private @Nullable UnitRecord record;
    private @Nullable Runnable beforeRelease;
    private @Nullable VersionImage version;
    private @Nullable Long recordKey;
    private boolean released;
    private boolean memoryFreed;
    private boolean keptForGood;
    private long[] cleanups = NONE;

    ObjectImage(LinkedPart part, int slice, int entries, long[] sizes) {
        this.part = part;
        this.slice = slice;
        this.sizes = sizes;
        addresses = new long[entries];
    }

    /** What is added to an offset in one of {@link PlacedObject}'s segments. */
    long base(int segment) {
        if (segment < Layout.SEGMENTS) {
            return part.memory.start(segment);
        }
        return segment == PlacedObject.FAR && far != null ? far.address() : 0;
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
                cancelOnRelease(part.context.target().finalizeOnUnload(created.address()));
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

    /** Makes sure that the next {@link #cancelOnRelease} cannot fail. */
    public synchronized void reserveCleanup() {
        if (UnloadCleanups.isEnabled()
                && (cleanups.length == 0 || cleanups[cleanups.length - 1] != UnloadCleanups.NONE)) {
            cleanups = Arrays.copyOf(cleanups, cleanups.length + 1);
        }
    }

    /** Has an unload cleanup that points into this unit cancelled when the unit is released. */
    public synchronized void cancelOnRelease(long cleanup) {
        if (cleanup != UnloadCleanups.NONE) {
            reserveCleanup();
            cleanups[cleanups.length - 1] = cleanup;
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

    /** Announces that the unit will be released, so that a part whose units all go is freed in one step. */
    public void expectRelease() {
        part.memory.expectToFree();
    }

    @Override
    public long addressOf(int entry) {
        return addresses[entry];
    }

    @Override
    public long identity() {
        return part.memory.start(slice, Layout.CODE);
    }

    @Override
    public boolean contains(long address) {
        return owns(address) || part.memory.contains(part.memory.commonSlice(), address);
    }

    /** Whether the address is in memory that goes with this very unit. */
    public boolean owns(long address) {
        return part.memory.contains(slice, address)
                || (far != null && address >= far.address() && address - far.address() < far.size());
    }

    @Override
    public MemoryUse memory() {
        MemoryUse near = part.memory.use(slice);
        return far == null ? near : new MemoryUse(near.code(), near.constants(), near.data() + far.size());
    }

    @Override
    public List<LinkedUnit.Section> sections() {
        return map;
    }

    @Override
    public synchronized boolean isAwaited() {
        if (keptForGood || released) {
            return keptForGood;
        }
        return (record != null && record.awaitsThreadDestructors()) || (ties != null && ties.isInUse(this));
    }

    @Override
    public boolean isRunByThread() {
        return ties != null && ties.isRunByThread(this);
    }

    @Override
    public void retire() {
        if (ties != null) {
            ties.retire(this);
        }
    }

    public AddressRange ownCode() {
        return part.memory.codeRanges(slice).getLast();
    }

    /** May be called again after it has thrown, and frees nothing twice. */
    @Override
    public void release() {
        releaseOwn();
        if (!memoryFreed) {
            memoryFreed = true;
            part.memory.free(slice);
        }
    }

    @Override
    public boolean isOutdatedBy(int entry, Definitions newer, int newerEntry) {
        ByteBuffer own = part.memory.constantsFrom(slice, addresses[entry]);
        if (own == null || !(newer instanceof ObjectFile object)) {
            return false;
        }
        long size = object.symbols().size(newerEntry);
        return (size != 0 && sizes[entry] != 0 && size != sizes[entry])
                || !ConstantCopies.matches(object, newerEntry, own);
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
        return part.memory.codeRanges(slice);
    }

    /** Frees the code before the rest, unless a plugin counts on its being there. */
    public void releaseCode() {
        if (beforeRelease == null) {
            part.memory.freeCode(slice);
        }
    }

    /** Sets an action to run once, just before the memory is freed. */
    public void beforeRelease(Runnable action) {
        beforeRelease = action;
    }

    /** Frees what is not in the part's memory. */
    public void releaseOwn() {
        if (beforeRelease != null) {
            beforeRelease.run();
            beforeRelease = null;
        }
        if (ties != null && !released) {
            ties.release(this);
        }
        freeOwn();
    }

    private synchronized void freeOwn() {
        if (released) {
            return;
        }
        for (long cleanup : cleanups) {
            UnloadCleanups.cancel(cleanup);
        }
        if (far != null) {
            far.free();
        }
        released = true; // Nothing that follows can fail, or be repeated.
        forgetRecord();
        if (record != null) {
            record.free();
        }
    }
}

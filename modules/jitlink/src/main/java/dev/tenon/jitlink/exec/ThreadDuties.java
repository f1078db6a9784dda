package dev.tenon.jitlink.exec;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.core.link.VersionImage;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.ThreadWatch;
import dev.tenon.host.UnitRecord;
import dev.tenon.jitlink.layout.LinkedPart;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.jitlink.layout.ThreadTies;
import dev.tenon.jitlink.memory.Layout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a close does about other threads' thread-locals and keys. Those are destroyed on their own threads, and so perhaps
 * much later. Their destructors may use any static object that their code reaches, which must then still be there.
 */
final class ThreadDuties implements ThreadTies {
    private final Execution execution;
    private final ThreadWatch threads;

    /** The closed code that threads owe destructors, with the units that it reaches. */
    private final Map<ObjectImage, Set<? extends BatchUnit>> owed = new HashMap<>(0);

    ThreadDuties(Execution execution, ThreadWatch threads) {
        this.execution = execution;
        this.threads = threads;
    }

    /**
     * For units that are about to start. If Tenon's class loader goes while a thread is in their code, that stays. One
     * check serves a whole part, since making it costs a third as much as linking an object.
     */
    void watch(List<? extends PlatformUnit> units) {
        for (int i = 0; i < units.size(); i++) {
            if (((BatchUnit) units.get(i)).image() instanceof ObjectImage image && image.ties == null) {
                LinkedPart part = image.part();
                if (UnloadCleanups.isEnabled() && part.threadCheck == UnloadCleanups.NONE) {
                    part.threadCheck =
                            threads.keepMemoryIfInUse(part.memory.start(Layout.CODE), part.memory.end(Layout.CODE));
                }
                image.ties = this;
            }
        }
    }

    /** Makes the destructors of closing units due, and runs this thread's. */
    void close(List<? extends PlatformUnit> closing) {
        List<BatchUnit> retired = new ArrayList<>(0);
        for (PlatformUnit each : closing) {
            BatchUnit unit = (BatchUnit) each;
            if (unit.image() instanceof ObjectImage image) {
                image.ties = this;
                if (concernsThreads(image)) {
                    image.borrowsThreadLocals = borrowsThreadLocals(unit, image);
                    handOverKeys(unit, image);
                    retired.add(unit);
                }
            }
        }
        if (retired.isEmpty()) {
            return;
        }
        for (BatchUnit unit : retired) {
            if (unit.isDying() && unit.image() instanceof ObjectImage image) {
                makeDue(image);
            }
        }
        threads.runDue();
        for (BatchUnit unit : retired) {
            if (unit.image() instanceof ObjectImage image && isOwed(image)) {
                noteOwed(unit, image);
            }
        }
    }

    private boolean concernsThreads(ObjectImage image) {
        return image.threadLocalRanges.length > 0 || ownerIn(image) != 0 || isRunByThread(image);
    }

    /** The address under which the unit has registered with the watch, or 0. */
    private static long ownerIn(ObjectImage image) {
        UnitRecord record = image.record();
        return record != null && record.isKnownToRegistry() ? record.address() : 0;
    }

    private void makeDue(ObjectImage image) {
        // First, so that a thread which is still in the code leaves its thread-locals alone.
        if (isRunByThread(image)) {
            threads.retire(image.ownCode().start(), image.ownCode().end(), false);
        }
        long[] ranges = image.threadLocalRanges;
        for (int i = 0; image.part().threadLocals != null && i < ranges.length; i += 2) {
            threads.retireVariables(image.part().tlsStart().module(), ranges[i], ranges[i + 1]);
        }
        long owner = ownerIn(image);
        if (owner != 0) {
            threads.retire(owner, owner + 1, !image.borrowsThreadLocals);
        }
    }

    @Override
    public boolean isRunByThread(ObjectImage image) {
        return threads.hasStartedThreads()
                && threads.isRunning(image.ownCode().start(), image.ownCode().end());
    }

    @Override
    public boolean isInUse(ObjectImage image) {
        long owner = ownerIn(image);
        return (owner != 0 && threads.isInUse(owner, owner + 1)) || isRunByThread(image);
    }

    @Override
    public void retire(ObjectImage image) {
        if (concernsThreads(image)) {
            makeDue(image);
            threads.runDue();
        }
    }

    @Override
    public void release(ObjectImage image) {
        long owner = ownerIn(image);
        if (owner != 0) {
            threads.forget(owner, owner + 1);
            synchronized (this) {
                owed.remove(image);
            }
        }
    }

    /** Whether the unit may have registered the destructor of a thread-local that another goes on using. */
    static boolean borrowsThreadLocals(BatchUnit unit, ObjectImage image) {
        for (int entry = 0; entry < unit.entries(); entry++) {
            int flags = unit.flagsOf(entry);
            Batch.Definition winner = SymbolList.isDefinition(flags) && !unit.wins(entry) ? unit.targetOf(entry) : null;
            if (winner != null
                    && !winner.unit().isDying()
                    && ((flags & SymbolList.THREAD_LOCAL) != 0
                            || unit.nameOf(entry).startsWith("__emutls_v."))) {
                return true;
            }
        }
        VersionImage version = image.version();
        for (BatchUnit lender : version == null ? List.<BatchUnit>of() : version.lenders()) {
            if (!lender.isDying()) {
                return true;
            }
        }
        return false;
    }

    /** A key stays with the variable that holds it, unless its destructor goes. */
    private void handOverKeys(BatchUnit unit, ObjectImage image) {
        Set<? extends BatchUnit> reached = null;
        for (ThreadWatch.Key key : ownerIn(image) == 0 ? List.<ThreadWatch.Key>of() : threads.keysOf(ownerIn(image))) {
            if (!image.owns(key.variable())) {
                reached = reached == null ? execution.session().reachedFrom(unit) : reached;
                BatchUnit keeper = ownerOf(key.variable(), reached);
                BatchUnit destroyer = ownerOf(key.destructor(), reached);
                if (keeper != null
                        && !keeper.isDying()
                        && (destroyer == null || !destroyer.isDying())
                        && keeper.image() instanceof ObjectImage kept) {
                    kept.needRecord().markKnownToRegistry();
                    threads.handOver(key, kept.needRecord().address());
                }
            }
        }
    }

    private static @Nullable BatchUnit ownerOf(long address, Set<? extends BatchUnit> units) {
        for (BatchUnit unit : units) {
            if (unit.image() instanceof ObjectImage image && image.owns(address)) {
                return unit;
            }
        }
        return null;
    }

    /** Static destructors cannot wait if the code has threads of its own, since it is they that end those. */
    private void noteOwed(BatchUnit unit, ObjectImage image) {
        Set<? extends BatchUnit> reached = execution.session().reachedFrom(unit);
        for (BatchUnit other : reached) {
            if (other.isDying() && other.image() instanceof ObjectImage code && isRunByThread(code)) {
                return;
            }
        }
        synchronized (this) {
            owed.put(image, reached);
        }
    }

    private boolean isOwed(ObjectImage image) {
        long owner = ownerIn(image);
        return owner != 0 && threads.hasDestructorsDue(owner, owner + 1);
    }

    /** Whether a destructor that some thread has yet to run may use this unit's static objects. */
    synchronized boolean mustOutliveThreadLocals(BatchUnit unit) {
        for (Iterator<Map.Entry<ObjectImage, Set<? extends BatchUnit>>> all =
                        owed.entrySet().iterator();
                all.hasNext(); ) {
            Map.Entry<ObjectImage, Set<? extends BatchUnit>> code = all.next();
            if (code.getValue().contains(unit)) {
                if (isOwed(code.getKey())) {
                    return true;
                }
                all.remove();
            }
        }
        return false;
    }
}

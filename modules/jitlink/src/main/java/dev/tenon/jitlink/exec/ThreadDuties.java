package dev.tenon.jitlink.exec;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.core.link.VersionImage;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.ThreadWatch;
import dev.tenon.host.UnitRecord;
import dev.tenon.jitlink.layout.ObjectImage;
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
final class ThreadDuties {
    private final Execution execution;

    /** The closed code that threads owe destructors, with the units that it reaches. */
    private final Map<ObjectImage, Set<? extends BatchUnit>> owed = new HashMap<>(0);

    ThreadDuties(Execution execution) {
        this.execution = execution;
    }

    /** If Tenon's class loader goes while a thread is in this code, the code stays. */
    static void watchOnUnload(ThreadWatch threads, List<? extends PlatformUnit> units) {
        for (int i = 0; UnloadCleanups.isEnabled() && i < units.size(); i++) {
            if (((BatchUnit) units.get(i)).image() instanceof ObjectImage image) {
                image.reserveCleanup();
                image.cancelOnRelease(threads.keepMemoryIfInUse(
                        image.ownCode().start(), image.ownCode().end()));
            }
        }
    }

    /** Makes the destructors of closing units due, and runs this thread's. */
    void retire(ThreadWatch threads, List<? extends PlatformUnit> closing) {
        List<BatchUnit> retired = new ArrayList<>(0);
        for (PlatformUnit each : closing) {
            BatchUnit unit = (BatchUnit) each;
            if (unit.image() instanceof ObjectImage image && image.hasThreadTies()) {
                image.borrowsThreadLocals = borrowsThreadLocals(unit, image);
                handOverKeys(threads, unit, image);
                if (unit.isDying()) {
                    retired.add(unit);
                }
            }
        }
        for (BatchUnit unit : retired) {
            ((ObjectImage) unit.image()).markRetired();
        }
        threads.runDue();
        for (BatchUnit unit : retired) {
            noteIfOwed(threads, unit, (ObjectImage) unit.image());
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
    private void handOverKeys(ThreadWatch threads, BatchUnit unit, ObjectImage image) {
        UnitRecord record = image.record();
        Set<? extends BatchUnit> reached = null;
        for (ThreadWatch.Key key : record != null && record.isKnownToRegistry()
                ? threads.keysOf(record.address())
                : List.<ThreadWatch.Key>of()) {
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
    private void noteIfOwed(ThreadWatch threads, BatchUnit unit, ObjectImage image) {
        if (!isOwed(threads, image)) {
            return;
        }
        Set<? extends BatchUnit> reached = execution.session().reachedFrom(unit);
        for (BatchUnit other : reached) {
            if (other.isDying() && other.image() instanceof ObjectImage code && code.isRunByThread()) {
                return;
            }
        }
        synchronized (this) {
            owed.put(image, reached);
        }
        image.beforeLastRelease(new Runnable() {
            @Override
            public void run() {
                forget(image);
            }
        });
    }

    private synchronized void forget(ObjectImage image) {
        owed.remove(image);
    }

    private static boolean isOwed(ThreadWatch threads, ObjectImage image) {
        UnitRecord record = image.record();
        return record != null
                && record.isKnownToRegistry()
                && threads.hasDestructorsDue(record.address(), record.address() + 1);
    }

    /** Whether a destructor that some thread has yet to run may use this unit's static objects. */
    synchronized boolean mustOutliveThreadLocals(ThreadWatch threads, BatchUnit unit) {
        for (Iterator<Map.Entry<ObjectImage, Set<? extends BatchUnit>>> all =
                        owed.entrySet().iterator();
                all.hasNext(); ) {
            Map.Entry<ObjectImage, Set<? extends BatchUnit>> code = all.next();
            if (code.getValue().contains(unit)) {
                if (isOwed(threads, code.getKey())) {
                    return true;
                }
                all.remove();
            }
        }
        return false;
    }
}

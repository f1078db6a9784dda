package dev.tenon.core.lifetime;

import dev.tenon.core.Lease;
import dev.tenon.core.support.Progress;
import dev.tenon.core.symbols.CloseUnderWay;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What starting and closing know of one library. Guarded by the session's {@link Progress}, unless a field says otherwise. */
public final class LibraryLife {
    /** Groups that nobody has begun to start. */
    final Set<StartGroup> unstarted = new LinkedHashSet<>();
    /** Groups that have open units, and are not settled. */
    final Set<StartGroup> unsettled = new LinkedHashSet<>();
    /** What others have borrowed of it. */
    final Set<Loan> loans = new LinkedHashSet<>(0);

    final Leases leases;
    final PostponedCloses postponed;

    /** The last walk over groups that came by. */
    long lastWalk;
    /** When its first units were linked, for the order of stopping. Guarded by the link lock. */
    long firstLinked = Long.MAX_VALUE;
    /** The close that has taken it, until that has ended. */
    volatile @Nullable CloseUnderWay close;

    /** Its close ran out of memory before it had begun. Needs no lock. */
    volatile boolean closeOwed;
    /** Written under the link lock. */
    volatile long closesEnded;

    final List<Runnable> whenFreed = new ArrayList<>(0);
    final List<Owners.Entry> upcalls = new ArrayList<>(0);

    private final Namespace library;
    /** The thread that runs its destructors as the JVM exits. */
    private volatile @Nullable Thread exiting;

    LibraryLife(Namespace library, PostponedCloses postponed) {
        this.library = library;
        this.postponed = postponed;
        leases = new Leases(library, postponed);
    }

    /** Needs no lock. */
    public static LibraryLife of(Namespace library) {
        return Objects.requireNonNull(library.attached(LibraryLife.class));
    }

    /** A number that changes whenever a close that took some of its units ends. Needs no lock. */
    public long closesEnded() {
        return closesEnded;
    }

    public Lease lease() {
        synchronized (library.session.progress) {
            checkUsable();
            return leases.take();
        }
    }

    /** Has an action run once the library has closed, and none of its code can be called any more. */
    public void whenFreed(Runnable action) {
        synchronized (library.session.progress) {
            library.checkOpen();
            whenFreed.add(action);
        }
    }

    /** Keeps the library from closing under any other that is linked against this upcall of its own. */
    public void ownUpcall(MemorySegment pointer) {
        synchronized (library.session.progress) {
            library.checkOpen();
            upcalls.add(new Owners.Entry(pointer, library, null));
            var _ = Owners.add(upcalls.getLast());
        }
    }

    /** The groups that have to settle before the whole library is Initialized. */
    public List<StartGroup> unsettledGroups() {
        synchronized (library.session.progress) {
            return new ArrayList<>(unsettled);
        }
    }

    boolean lends(LinkUnit unit) {
        for (Loan loan : loans) {
            if (loan.lender == unit) {
                return true;
            }
        }
        return false;
    }

    /** Whether its segments belong to the caller's arena, and that is still open. */
    boolean hasLiveArena() {
        Arena arena = library.settings.arena();
        return arena != null && (arena.scope().isAlive() || library.session.host.isStillUsing(arena));
    }

    void markStoppedForExit() {
        exiting = Thread.currentThread();
    }

    void unmarkStoppedForExit() {
        exiting = null;
    }

    boolean isStoppedForExit() {
        return exiting != null;
    }

    /** Once the JVM's exit has come to it, only its own destructors may use it. */
    void checkUsable() {
        library.checkOpen();
        if (exiting != null && !Thread.currentThread().equals(exiting)) {
            throw new IllegalStateException("library " + library + " has been stopped, since the JVM is exiting");
        }
    }
}

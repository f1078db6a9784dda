package dev.tenon.core.lifetime;

import dev.tenon.core.line.LinkLine;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkOrder;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Runs the destructors of sessions that are still open when the JVM exits. Nothing is unmapped and no name goes, since
 * other threads run on until the very end. A library that is in use keeps its destructors, and so does all that it needs.
 */
public final class ExitStop {
    private static final int PATIENCE_SECONDS = 5;

    private final List<SessionCore> sessions;

    private final Map<Namespace, Set<Namespace>> needs = new HashMap<>();
    private final Set<Namespace> inUse = new HashSet<>();
    /** The sessions that keep some of their destructors. */
    private final Set<SessionCore> unfinished = new HashSet<>();
    /** Those whose link lock could not be taken. */
    private final Set<SessionCore> stuck = new HashSet<>();

    private ExitStop(List<SessionCore> sessions) {
        this.sessions = sessions;
    }

    /** Stops these sessions together, since one's code may need another's. One that fails does not hold up the rest. */
    public static void stop(List<Unloader> unloaders) {
        unloaders.forEach(Unloader::keepMemory);
        ExitStop exit = new ExitStop(unloaders.stream().map(Unloader::session).toList());
        exit.sessions.forEach(exit::survey);
        exit.keepWhatIsNeeded();
        exit.unfinished.forEach(session -> session.platforms.linker().abandonDestructors());
        exit.stopTheRest();
    }

    /** Finds the libraries that are in use, and keeps any use of the others from beginning. */
    private void survey(SessionCore session) {
        locked(session, () -> session.libraries.forEach(this::survey));
    }

    private void survey(Namespace library) {
        List<LinkUnit> units =
                library.units.all.stream().filter(LinkUnit::isLinked).toList();
        Set<Namespace> needed = new HashSet<>();
        library.linkOrder.entries().stream()
                .map(LinkOrder.Entry::local)
                .filter(Objects::nonNull)
                .forEach(needed::add);
        for (LinkUnit unit : units) {
            Stream.concat(Stream.of(Node.of(unit).needs), Stream.of(Node.of(unit).shares))
                    .forEach(other -> needed.add(other.library));
            Node.of(unit).loans.forEach(loan -> needed.add(loan.library));
        }

        needs.put(library, needed);
        if (library.isRuntime) {
            return;
        } else if (isInUse(library, units)) {
            inUse.add(library);
        } else {
            LibraryLife.of(library).markStoppedForExit();
        }
    }

    private boolean isInUse(Namespace library, List<LinkUnit> units) {
        LibraryLife life = LibraryLife.of(library);
        Set<AddedInput> inputs = LinkLine.of(library).inputs();
        return life.leases.any()
                || life.loans.stream().anyMatch(loan -> !sessions.contains(loan.borrower.library.session))
                || inputs.stream().anyMatch(InputLife::isLeased)
                || units.stream().anyMatch(unit -> unit.busyThread() != null || unit.closeUnderWay() != null)
                // Closing the scopes is the only way to learn of a call.
                || !inputs.stream().allMatch(Claim::tryCloseScope)
                || !units.stream().allMatch(Claim::tryCloseScope);
    }

    private void keepWhatIsNeeded() {
        List<Namespace> work = new ArrayList<>(inUse);
        while (!work.isEmpty()) {
            Namespace library = work.removeLast();
            unfinished.add(library.session);
            LibraryLife.of(library).unmarkStoppedForExit();
            needs.getOrDefault(library, Set.of()).stream().filter(inUse::add).forEach(work::add);
        }
    }

    private void stopTheRest() {
        Stopper stopper = new Stopper();
        List<LinkUnit> units = new ArrayList<>();
        // A destructor's first call may start more.
        for (boolean more = true; more; ) {
            more = false;
            units.clear();
            sessions.forEach(session -> locked(session, () -> units.addAll(unitsToStop(session))));
            for (List<LinkUnit> share : LibraryOrder.dependentsFirst(units)) {
                locked(share.getFirst().library.session, () -> stopper.take(started(share)));
                more |= stopper.hasWork();
                stopper.stop();
            }
        }
        stopper.finish(units, true);
        stopper.throwIfFailed();
    }

    private static List<LinkUnit> started(List<LinkUnit> units) {
        return units.stream()
                .filter(unit -> Node.of(unit).stage == Node.Stage.STARTED)
                .toList();
    }

    /** Runs an action under a session's link lock and Progress, unless the lock is not to be had. */
    private void locked(SessionCore session, Runnable action) {
        if (stuck.contains(session) || !tryLock(session)) {
            stuck.add(session);
            unfinished.add(session);
            return;
        }
        try {
            synchronized (session.progress) {
                action.run();
            }
        } finally {
            session.lock.unlock();
        }
    }

    private List<LinkUnit> unitsToStop(SessionCore session) {
        return session.libraries.stream()
                .filter(library -> library.isRuntime
                        ? !unfinished.contains(session)
                        : LibraryLife.of(library).isStoppedForExit())
                .flatMap(library -> library.units.all.stream())
                .filter(unit -> unit.isLinked() && unit.busyThread() == null && unit.closeUnderWay() == null)
                .filter(unit -> !Node.of(unit).hasReached(Node.Stage.FREEING))
                .toList();
    }

    /** The thread that called exit may be in the middle of a link, and then holds the lock for good. */
    private static boolean tryLock(SessionCore session) {
        try {
            return !session.lock.isHeldByCurrentThread() && session.lock.tryLock(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException _) {
            return tryLock(session); // The JVM is going, so nobody is left to hear of it.
        }
    }
}

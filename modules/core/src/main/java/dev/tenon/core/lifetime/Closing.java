package dev.tenon.core.lifetime;

import dev.tenon.core.LinkException;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.support.Task;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.CloseUnderWay;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One close, from the moment at which it can no longer be refused: it runs the destructors, takes the names away, and
 * frees. If the JVM runs out of memory on the way, whoever comes to it next goes on where it was.
 */
final class Closing implements CloseUnderWay {
    private final SessionCore session;
    private final DeferredFrees frees;
    /** The session's closes that have not ended. */
    private final List<Closing> underWay;

    private final List<Namespace> libraries;
    private final List<AddedInput> inputs;
    /** Those that were there when it began. A destructor's first call can add to an input's. */
    private final List<LinkUnit> units;

    private final long arrivalsAtStart;
    private final Task task;
    private final Stopper stopper = new Stopper();
    /** The libraries in which a close that was postponed may be possible afterwards. */
    private final List<Namespace> affected = new ArrayList<>(1);

    private @Nullable Withdrawal withdrawal;
    private DeferredFrees.@Nullable Release release;
    private List<LinkUnit> closed = List.of();
    private boolean hasStubs;

    /** The lazy units that have been linked for late callers, or have failed to be. */
    private Set<Indirection> tried = Set.of();

    private volatile Phase phase = Phase.STOP;

    private enum Phase {
        STOP,
        ANNOUNCE,
        FREE,
        TEAR_DOWN,
        ENDED
    }

    Closing(SessionCore session, ClosingSet set, DeferredFrees frees, List<Closing> underWay) {
        this.session = session;
        this.frees = frees;
        this.underWay = underWay;
        arrivalsAtStart = session.arrivals.count();
        libraries = set.libraries;
        inputs = set.inputs;
        units = set.units;
        task = new Task("the destructors of", set);
    }

    /** Marks all that it takes, and makes it this thread's. Needs the link lock and the Progress. */
    void begin() {
        List<LinkUnit> linked = new ArrayList<>(units.size());
        for (LinkUnit unit : units) {
            if (unit.isLinked()) {
                linked.add(unit);
                hasStubs |= unit.standsFor() != null;
            }
        }
        // The destructors of shared variables are put off if those stay, so that has to be known before any runs.
        List<LinkUnit> doomed = Collector.shareNothing(linked) ? linked : Collector.unreached(session.lock, linked);
        var _ = session.progress.tryClaim(task);
        try {
            stopper.take(linked); // It also keeps the units that have not started from ever doing so.
        } catch (RuntimeException | Error failure) {
            session.progress.finish(task);
            throw failure;
        }
        // Nothing is allocated from here on, so the marks are made whole or not at all.
        for (int i = 0; i < libraries.size(); i++) {
            libraries.get(i).markClosing();
            LibraryLife.of(libraries.get(i)).close = this;
        }
        for (int i = 0; i < inputs.size(); i++) {
            inputs.get(i).setCloseUnderWay(this);
        }
        for (int i = 0; i < units.size(); i++) {
            units.get(i).setCloseUnderWay(this);
        }
        for (int i = 0; i < doomed.size(); i++) {
            Node.of(doomed.get(i)).doomed = true;
        }
    }

    @Override
    public boolean isOnThisThread() {
        return task.isOnThisThread();
    }

    /** Whether some thread is at work on it. */
    boolean isRunning() {
        return task.owner() != null;
    }

    /** Whether it takes anything of this library, or of one that links against it. Needs the link lock. */
    boolean touches(Namespace library) {
        for (LinkUnit unit : units) {
            if (unit.library == library || library.linkOrder.dependents().contains(unit.library)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean mayCall(List<? extends BatchUnit> callees) {
        List<LinkUnit> linked = new ArrayList<>(currentUnits());
        linked.removeIf(unit -> !unit.isLinked());
        return !Collections.disjoint(Node.reachedFrom(linked), callees);
    }

    @Override
    public void run() {
        if (phase != Phase.ENDED && !isOnThisThread()) {
            session.progress.claim(task);
            carryOn();
        }
    }

    /** The same, but returns false where that would fail since the close is waiting for this thread. */
    boolean tryToFinish() {
        try {
            session.progress.claim(task);
        } catch (LinkException deadlock) {
            return false;
        }
        carryOn();
        return true;
    }

    /** Does what is left, and lets go of the task, which this thread owns. */
    void carryOn() {
        boolean hadEnded = phase == Phase.ENDED;
        try (Hooks hooks = session.hooks()) {
            Events events = new Events(hooks);
            if (phase == Phase.STOP) {
                stopAndWithdraw();
                phase = Phase.ANNOUNCE;
            }
            if (phase == Phase.ANNOUNCE) {
                phase = Phase.FREE;
                stopper.announceUnloading(closed, events);
            }
            if (phase == Phase.FREE) {
                free();
                phase = Phase.TEAR_DOWN;
            }
            if (phase == Phase.TEAR_DOWN) {
                tearDown();
            }
        } finally {
            session.progress.finish(task);
        }
        if (!hadEnded) {
            retryPostponed();
            stopper.throwIfFailed();
        }
    }

    /** A destructor's first call may start another unit that is closing, which then has destructors of its own. */
    private void stopAndWithdraw() {
        while (true) {
            stopper.stop();
            if (withdrawal == null && linkForLateCallers()) {
                continue;
            }
            Task starting = null;
            session.lock.lock();
            try {
                if (withdrawal == null) {
                    List<LinkUnit> now = currentUnits();
                    starting = takeStarted(now);
                    if (starting == null && !stopper.hasWork()) {
                        closed = now;
                        withdrawal =
                                new Withdrawal(session, new CloseRequest(libraries, inputs, now), List.of(), stopper);
                    }
                }
                if (withdrawal != null) {
                    planRelease(withdrawal);
                    return;
                }
            } finally {
                session.lock.unlock();
            }
            if (starting != null) {
                session.progress.await(starting);
            }
        }
    }

    /**
     * A thread that outlasts the close could no longer make a lazy function's first call, so those are linked now. Says
     * whether there were any.
     */
    private boolean linkForLateCallers() {
        if (!hasStubs) {
            return false;
        }
        List<Indirection> deferred = new ArrayList<>();
        session.lock.lock();
        try {
            for (LinkUnit unit : frees.calledLater(currentUnits())) {
                Indirection stubs = unit.standsFor();
                LinkUnit body = stubs == null ? null : stubs.deferredBody();
                if (stubs != null
                        && body != null
                        && !body.isLinked()
                        && body.input.closeUnderWay() == this
                        && !tried.contains(stubs)) {
                    deferred.add(stubs);
                }
            }
        } finally {
            session.lock.unlock();
        }
        tried = tried.isEmpty() ? new HashSet<>() : tried;
        for (Indirection stubs : deferred) {
            stubs.linkDeferredBody();
            tried.add(stubs);
        }
        return !deferred.isEmpty();
    }

    private void planRelease(Withdrawal step) {
        session.lock.complete(step);
        release = frees.plan(step.dying(), stopper);
    }

    /** Gives the stopper the units that have started. If one is starting on another thread, it returns that task instead. */
    private @Nullable Task takeStarted(List<LinkUnit> now) {
        synchronized (session.progress) {
            boolean anyLinkedSince = false;
            for (LinkUnit unit : now) {
                if (unit.isLinked() && !Node.of(unit).hasReached(Node.Stage.STOPPED)) {
                    anyLinkedSince = true;
                    if (unit.busyThread() != null) {
                        return Node.of(unit).group.task;
                    }
                }
            }
            if (anyLinkedSince) {
                stopper.take(now);
            }
            return null;
        }
    }

    /** Another thread's link that fails may have taken back a member meanwhile, and a first call may have added some. */
    private List<LinkUnit> currentUnits() {
        boolean changed = session.arrivals.count() != arrivalsAtStart;
        for (int i = 0; i < units.size(); i++) {
            changed |= units.get(i).isClosed();
        }
        return changed ? gatherUnits() : units;
    }

    private List<LinkUnit> gatherUnits() {
        List<LinkUnit> now = new ArrayList<>(units.size());
        for (int i = 0; i < libraries.size(); i++) {
            adoptNewInputs(libraries.get(i));
        }
        for (AddedInput input : inputs) {
            for (LinkUnit unit : LinkLine.of(input.library).unitsOf(input)) {
                if (!unit.isClosed()) {
                    now.add(unit);
                }
            }
        }
        for (LinkUnit unit : units) {
            if (unit.input.closeUnderWay() != this && !unit.isClosed()) {
                now.add(unit);
            }
        }
        return now;
    }

    /** What a first call links may ask for another library. */
    private void adoptNewInputs(Namespace library) {
        for (AddedInput input : LinkLine.of(library).inputs()) {
            if (input.isOpen()) {
                inputs.add(input);
                input.setCloseUnderWay(this);
            }
        }
    }

    /** Freeing a unit can leave one that closed earlier with no user, and so on. */
    private void free() {
        while (withdrawal != null) {
            if (release == null) {
                session.lock.lock();
                try {
                    planRelease(withdrawal);
                } finally {
                    session.lock.unlock();
                }
            }
            List<LinkUnit> suspects = Objects.requireNonNull(release).run();
            withdrawal = suspects.isEmpty()
                    ? null
                    : new Withdrawal(session, CloseRequest.ofUnits(List.of()), suspects, stopper);
            release = null;
        }
    }

    private void tearDown() {
        for (LinkUnit unit : closed) {
            forget(unit);
        }
        for (AddedInput input : inputs) {
            forget(input);
        }
        for (Namespace library : libraries) {
            forget(library);
        }
        session.lock.lock();
        try {
            for (int i = libraries.size() - 1; i >= 0; i--) {
                Namespace library = libraries.get(i);
                library.linkOrder.leave();
                if (session.libraries.remove(library)) {
                    stopper.tearDown(library);
                }
                LibraryLife.of(library).close = null;
            }
            for (int i = 0; i < inputs.size(); i++) {
                inputs.get(i).units.clear();
                inputs.get(i).setCloseUnderWay(null);
            }
            for (Namespace library : affected) {
                if (library.session == session) {
                    LibraryLife.of(library).closesEnded = session.lock.nextSerial();
                }
            }
            underWay.remove(this);
            phase = Phase.ENDED;
        } finally {
            session.lock.unlock();
        }
    }

    private void forget(LinkUnit unit) {
        noteAffected(unit.library);
        Node node = unit.isLinked() ? Node.of(unit) : null;
        for (int i = 0; node != null && i < node.loans.size(); i++) {
            noteAffected(node.loans.get(i).library);
        }
        if (node != null && node.scope != null) {
            synchronized (session.progress) {
                node.scope.forget();
            }
        }
    }

    private void forget(AddedInput input) {
        noteAffected(input.library);
        input.closeFiles();
        InputLife life = input.attached(InputLife.class);
        if (life != null) {
            life.scope.forget();
            frees.whenFreed(input.library, input, life.whenFreed);
        }
    }

    private void forget(Namespace library) {
        noteAffected(library);
        LibraryLife life = LibraryLife.of(library);
        for (Owners.Entry upcall : life.upcalls) {
            Owners.remove(upcall);
        }
        life.upcalls.clear();
        frees.whenFreed(library, null, life.whenFreed);
    }

    /** A library's units come in a row, so few are listed twice, which does no harm. */
    private void noteAffected(Namespace library) {
        if (affected.isEmpty() || affected.getLast() != library) {
            affected.add(library);
        }
    }

    private void retryPostponed() {
        for (Namespace library : affected) {
            LibraryLife.of(library).postponed.retryThoseWaitingFor(library);
        }
    }
}

package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import dev.tenon.core.link.Definitions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One attempt to turn a unit into an object, with no lock held. The result, or the failure, stays on the unit. */
abstract class Producer implements Linking.Errand {
    final LinkUnit unit;
    final LinkSession session;

    private final Definitions declared;
    private final Progress.Task task;

    /** Needs the link lock. */
    Producer(LinkUnit unit) {
        this.unit = unit;
        this.session = unit.library.session;
        this.declared = unit.definitions();
        this.task = unit.productionTask();
    }

    abstract Definitions produce();

    /** Produces the unit, or waits for the thread that is doing so. */
    @Override
    public final void run(long generation) {
        synchronized (session.progress) {
            if (task.owner != null) {
                session.progress.await(task);
                return;
            }
            if (unit.closed || !unit.isDefinedBy(declared) || (unit.productionFailed && unit.failedIn >= generation)) {
                return;
            }
            task.owner = Thread.currentThread();
            unit.state = SymbolState.MATERIALIZING;
        }
        try {
            settle(produce(), null);
        } catch (LinkException failure) {
            // Neither an interrupt nor a shortage is the unit's fault, so the next to need it tries again.
            if (Thread.currentThread().isInterrupted() || isShortage(failure)) {
                throw failure;
            }
            settle(null, failure);
        } finally {
            if (unit.isDefinedBy(declared)) {
                unit.state = SymbolState.NEVER_SEARCHED;
            }
            session.progress.finish(task);
        }
    }

    private static boolean isShortage(LinkException failure) {
        return failure.problems().stream().anyMatch(problem -> problem.kind() == Problem.Kind.HOST_FAILURE);
    }

    private void settle(@Nullable Definitions result, @Nullable LinkException failure) {
        session.lock(unit.library);
        try {
            unit.state = SymbolState.NEVER_SEARCHED;
            // A member leaves again if the lookup that extracted it fails on another thread.
            if (result != null && !unit.closed) {
                replaceWith(result);
            }
            unit.defect = failure;
            unit.productionFailed = failure != null;
            unit.failedIn = failure == null ? unit.failedIn : session.generation();
        } finally {
            session.unlock();
        }
    }

    private void replaceWith(Definitions result) {
        SessionLibrary library = unit.library;
        library.format.fix(result.format(), unit.origin());
        List<LinkUnit> units = List.of(unit);
        // Lookups must not see the moment when the names are gone.
        synchronized (library.table) {
            List<Problem> conflicts = library.resolver.redeclare(units, List.of(result));
            if (conflicts.isEmpty()
                    && unit.named.isEmpty()
                    && declared.dependentLibraries().isEmpty()) {
                conflicts = library.namedLibraries.attach(unit);
            }
            if (!conflicts.isEmpty()) {
                library.namedLibraries.detach(unit);
                library.resolver.redeclare(units, List.of(declared));
                throw new LinkException(conflicts, null);
            }
        }
        if (unit.eager && !(unit.fronts instanceof Replaceable replaceable && replaceable.isIncoming(unit))) {
            library.units.pendingEager.add(unit);
        }
    }
}

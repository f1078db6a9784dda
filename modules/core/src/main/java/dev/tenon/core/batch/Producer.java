package dev.tenon.core.batch;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.support.LinkLock;
import dev.tenon.core.support.Progress;
import dev.tenon.core.support.Task;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One attempt to turn a unit into an object, with no lock held. The result, or the failure, stays on the unit. */
public abstract class Producer implements Runnable {
    protected final LinkUnit unit;

    private final Namespace library;
    private final Definitions declared;
    private final Task task;
    private final long inputsVersion;

    /** Needs the link lock. */
    protected Producer(LinkUnit unit) {
        this.unit = unit;
        library = unit.library;
        declared = unit.definitions();
        task = unit.productionTask();
        inputsVersion = library.session.inputsVersion();
    }

    protected abstract Definitions produce();

    /** Produces the unit, or waits for the thread that is doing so. */
    @Override
    public final void run() {
        Progress progress = library.session.progress;
        if (!progress.tryClaim(task)) {
            progress.await(task);
            return;
        }
        try {
            if (!unit.isClosed() && unit.isDefinedBy(declared) && unit.defectAt(inputsVersion) == null) {
                attempt();
            }
        } finally {
            progress.finish(task);
        }
    }

    private void attempt() {
        unit.setState(SymbolState.MATERIALIZING);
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
                unit.setState(SymbolState.NEVER_SEARCHED);
            }
        }
    }

    private static boolean isShortage(LinkException failure) {
        return failure.getCause() instanceof OutOfMemoryError
                || failure.problems().stream().anyMatch(problem -> problem.kind() == Problem.Kind.HOST_FAILURE);
    }

    private void settle(@Nullable Definitions result, @Nullable LinkException failure) {
        library.lockToChange();
        try {
            unit.setState(SymbolState.NEVER_SEARCHED);
            // A member leaves again if the lookup that extracted it fails on another thread.
            if (result != null && !unit.isClosed()) {
                replaceWith(result);
            }
            unit.setDefect(failure == null ? null : new LinkUnit.Defect(failure, library.session.inputsVersion()));
            if (failure != null) {
                unit.markFailed();
            }
        } finally {
            library.lock.unlock();
        }
    }

    private void replaceWith(Definitions result) {
        LinkLine line = LinkLine.of(library);
        line.fixFormat(result.format(), unit.origin());
        Restore restore = new Restore(line);
        boolean replaced = false;
        // Lookups must not see the moment when the names are gone.
        synchronized (library.table) {
            try {
                List<Problem> conflicts = line.resolver.redeclare(List.of(unit), List.of(result));
                if (conflicts.isEmpty()
                        && line.named.by(unit).isEmpty()
                        && declared.dependentLibraries().isEmpty()) {
                    conflicts = line.named.attach(unit);
                }
                if (!conflicts.isEmpty()) {
                    throw new LinkException(conflicts, null);
                }
                Indirection stubs = unit.indirection();
                if (unit.isEager() && (stubs == null || stubs.predecessorOf(unit) == null)) {
                    library.units.pendingEager.add(unit);
                }
                replaced = true;
            } finally {
                if (!replaced) {
                    library.lock.complete(restore);
                }
            }
        }
    }

    /** Gives the unit the definitions that it was declared with. */
    private final class Restore extends LinkLock.Step {
        private final LinkLine line;

        Restore(LinkLine line) {
            this.line = line;
        }

        @Override
        protected void run() {
            if (declared.dependentLibraries().isEmpty()) {
                line.named.detach(unit);
            }
            line.resolver.redeclare(List.of(unit), List.of(declared));
        }
    }
}

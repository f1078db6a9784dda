package dev.tenon.core.batch;

import dev.tenon.core.line.LinkLine;
import dev.tenon.core.support.Journal;
import dev.tenon.core.support.LinkLock;
import dev.tenon.core.symbols.Import;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SymbolTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Undoes what a link has changed, unless it commits. A link may take the link lock several times, with slow work in between.
 * Its bindings last for one such turn, and the archive members that it has extracted until its end.
 */
public final class Transaction extends LinkLock.Step {
    private final Namespace library;
    private final Journal<LinkUnit> arrivals;
    /** Members and stub units. */
    private final List<LinkUnit> arrived = new ArrayList<>();

    private final List<Runnable> unbind = new ArrayList<>();
    private final List<Runnable> undo = new ArrayList<>(0);
    private final Set<Namespace> changed = new HashSet<>(0);
    private @Nullable List<LinkUnit> outer;

    private boolean first = true;
    private boolean keepsArrivals;
    private boolean suspended;

    Transaction(Namespace library) {
        this.library = library;
        arrivals = library.session.arrivals;
    }

    /** Takes the link lock. {@link #endTurn} must follow. */
    void beginTurn() {
        if (first) {
            library.lockToChange();
        } else {
            library.lock.lock();
        }
        first = false;
        keepsArrivals = false;
        suspended = false;
        arrivals.resume(arrived);
        outer = arrivals.recordIn(arrived);
    }

    /** The link will be back for another turn. */
    void suspend() {
        arrivals.suspend(arrived);
        suspended = true;
        keepsArrivals = true;
    }

    void commit() {
        keepsArrivals = true;
    }

    /** Undoes what has to be, and lets go of the lock whatever happens. */
    void endTurn() {
        try {
            arrivals.recordIn(outer);
            library.lock.complete(this);
        } finally {
            library.lock.unlock();
        }
    }

    /** Gives up between two turns. Does nothing at any other time. */
    void abandon() {
        if (suspended) {
            suspended = false;
            keepsArrivals = false;
            library.lock.lockAndComplete(this);
        }
    }

    LinkLock lock() {
        return library.lock;
    }

    /** The units that have joined libraries for this link. */
    List<LinkUnit> arrived() {
        return arrived;
    }

    /** Binds a name to an import, which goes again at the end of the turn unless a linked unit uses it. */
    void bind(SymbolTable table, Import binding) {
        Import before = table.importOf(binding.id);
        unbind.add(new Runnable() {
            @Override
            public void run() {
                if (!binding.isUsed() && table.importOf(binding.id) == binding) {
                    table.setImport(binding.id, before);
                }
            }
        });
        table.setImport(binding.id, binding);
    }

    /** Forgets the imports that no linked unit uses, since the batch is to be sought again. */
    public void unbindUnused() {
        runNewestFirst(unbind);
    }

    /** Has an action run at the end of this turn, whatever the outcome. It must be able to run twice. */
    public void atEndOfTurn(Runnable action) {
        undo.add(action);
    }

    private static void runNewestFirst(List<Runnable> actions) {
        for (; !actions.isEmpty(); actions.removeLast()) {
            actions.getLast().run();
        }
    }

    @Override
    protected void run() {

        unbindUnused();
        runNewestFirst(undo);
        if (keepsArrivals) {
            return;
        }
        arrivals.resume(arrived);
        for (; !arrived.isEmpty(); arrived.removeLast()) {
            LinkUnit unit = arrived.getLast();

            // Another thread's link may have taken it, or its stubs, between two turns.
            if (unit.life() == null && !unit.hasStubUnits() && !unit.library.isClosed()) {
                changed.add(unit.library);
                LinkLine.of(unit.library).roster.expel(unit);
            }
        }
        for (Namespace one : changed) {
            LinkLine.of(one).roster.recover();
        }
        changed.clear();
    }
}

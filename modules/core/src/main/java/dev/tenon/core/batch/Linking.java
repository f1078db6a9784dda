package dev.tenon.core.batch;

import dev.tenon.core.LinkException;
import dev.tenon.core.LinkedUnit;
import dev.tenon.core.Problem;
import dev.tenon.core.lifetime.Events;
import dev.tenon.core.lifetime.StartGroup;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Origin;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.List;
import java.util.function.Supplier;

/** One link, all or nothing: it seeks the batch until nothing in it is left to produce or to ask, and then links it. */
public final class Linking {
    private final Namespace library;
    private final Request request;
    private final Materializer compiler;
    private final Supplier<Deferral> deferrals;
    private final ForeignAnswers answers = new ForeignAnswers();

    // Of the latest turn.
    private List<LinkUnit> attempted = List.of();
    private List<StartGroup> toStart = List.of();
    private List<LinkedUnit> map = List.of();

    Linking(Namespace library, Request request, Materializer compiler, Supplier<Deferral> deferrals) {
        this.library = library;
        this.request = request;
        this.compiler = compiler;
        this.deferrals = deferrals;
    }

    /** Returns the groups that must start before what was asked for is Initialized. */
    public List<StartGroup> link() {
        run();
        return toStart;
    }

    /** Returns the link map. The goal must be a trial. */
    public List<LinkedUnit> tryOut() {
        run();
        return map;
    }

    private void run() {
        try (Hooks plugins = library.format.hooks()) {
            Events events = new Events(plugins);
            Generators generators = new Generators(plugins);
            Transaction link = new Transaction(library);
            try {
                run(link, plugins, events, generators);
            } catch (LinkException failure) {
                generators.takeBack();
                events.failed(library, attempted, failure);
                throw failure;
            }
        }
    }

    private void run(Transaction link, Hooks plugins, Events events, Generators generators) {
        try {
            while (true) {
                List<Runnable> pending;
                link.beginTurn();
                try {
                    BatchBuilder batch = resolve(link); // Members are extracted, and imports bound.
                    events.endPhase("resolve");
                    pending = batch.pendingWork(generators);
                    if (pending.isEmpty()) {
                        link(batch, link, plugins, events);
                        return;
                    }
                    link.suspend();
                } catch (RuntimeException | InternalError failure) {
                    throw explain(failure, link);
                } finally {
                    link.endTurn(); // What is not committed is undone, whatever was thrown.
                }
                for (Runnable work : pending) {
                    work.run(); // Producing, compiling, asking and waiting, with no lock held.
                }
                events.endPhase("produce");
            }
        } finally {
            link.abandon();
        }
    }

    /** A member that is extracted on the way can change earlier answers, so the search is repeated until none is. */
    private BatchBuilder resolve(Transaction link) {
        while (true) {
            BatchBuilder batch = new BatchBuilder(library, request, link, answers, deferrals.get(), compiler);
            batch.seek();
            attempted = batch.units();
            if (batch.isSettled() && batch.planMaterializing()) {
                return batch;
            }
            link.unbindUnused();
        }
    }

    private void link(BatchBuilder builder, Transaction link, Hooks plugins, Events events) {
        LinkException defects = builder.failure();
        boolean trial = defects != null || request.goal() == Request.Goal.TRIAL;
        if (defects == null && request.goal() == Request.Goal.MATERIALIZED) {
            link.commit();
            return;
        }
        ResolvedBatch batch = new ResolvedBatch(builder, trial, defects == null ? plugins.passes() : List.of(), events);
        if (defects != null) {
            throw batch.withRemainingProblems(defects);
        } else if (trial) {
            map = batch.linkAsTrial();
            return;
        }
        Publication publication = new Publication(builder, batch, link, request.goal() == Request.Goal.INITIALIZED);
        batch.link(); // Lay out, relocate, finalize.
        publication.publish(); // Ready. The caller initializes.
        toStart = publication.groupsToStart(request.names() == null ? library : null);
    }

    /** Marks what has failed, and returns the exception that the caller is to get. */
    private RuntimeException explain(Throwable thrown, Transaction link) {
        if (thrown instanceof LinkException failure) {
            Blame.mark(attempted, failure);
            if (request.names() != null) {
                library.failed.add(request.names(), library.session.inputsVersion());
            }
        }
        // A file that has changed under the link is the cause of whatever went wrong.
        ResolvedBatch.checkFiles(attempted);
        ResolvedBatch.checkFiles(link.arrived());
        return thrown instanceof RuntimeException known
                ? known
                : Origin.of(library.name())
                        .error(Problem.Kind.UNREADABLE_INPUT, "an input was truncated while it was in use", thrown);
    }
}

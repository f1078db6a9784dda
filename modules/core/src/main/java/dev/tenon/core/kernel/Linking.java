package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.LinkedUnit;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Origin;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One request to link: resolve and produce until nothing is new, then link the batch, all or nothing. */
final class Linking {
    enum Goal {
        /** Every unit is an object, and nothing is linked. */
        PRODUCED,
        TRIAL,
        READY,
        INITIALIZED
    }

    /** Slow work that a batch needs, and that is done with no lock held. The batch is then sought again. */
    interface Errand {
        void run(long generation);
    }

    private final SessionLibrary library;
    private final LinkSession session;
    private final Goal goal;
    private final Laziness laziness;
    private final ForeignAnswers answers = new ForeignAnswers();
    /** The members that this request extracted, which leave again if it fails. */
    private final List<LinkUnit> extracted = new ArrayList<>();

    private final List<Runnable> unbind = new ArrayList<>();
    private final List<Merges.Merge> merged = new ArrayList<>(0);
    private final List<Errand> errands = new ArrayList<>(0);
    private final List<LinkUnit> roots = new ArrayList<>();
    private final List<StartGroup> toStart = new ArrayList<>();
    private @Nullable List<String> names;
    private @Nullable LinkUnit onlyUnit;
    private List<LinkUnit> attempted = List.of();
    private List<LinkedUnit> map = List.of();

    Linking(SessionLibrary library, Goal goal) {
        this.library = library;
        this.session = library.session;
        this.goal = goal;
        this.laziness = new Laziness(session, goal != Goal.TRIAL);
    }

    /** Links what these names need, and returns the groups that must start before they are Initialized. */
    List<StartGroup> link(List<String> wanted) {
        names = wanted;
        run();
        return toStart;
    }

    /** Links one unit, lazy or not, and what it needs. */
    List<StartGroup> linkUnit(LinkUnit unit) {
        onlyUnit = unit;
        return link(List.of());
    }

    List<StartGroup> linkEverything() {
        run();
        return toStart;
    }

    List<LinkedUnit> tryEverything() {
        run();
        return map;
    }

    private void run() {
        try (Hooks hooks = library.hooks()) {
            Participants plugins = new Participants(hooks, new Events(hooks), new Generation(hooks));
            try {
                run(plugins);
            } catch (LinkException failure) {
                plugins.generation().takeBack();
                plugins.events().failed(library, attempted, failure);
                throw failure;
            }
        }
    }

    /** The plugins that take part in this link. */
    private record Participants(Hooks hooks, Events events, Generation generation) {}

    private void run(Participants plugins) {
        while (true) {
            long generation = session.generation();
            if (attempt(plugins)) {
                return;
            }
            boolean answered = false;
            try {
                for (Errand errand : errands) {
                    errand.run(generation);
                }
                answers.ask();
                plugins.events().endPhase("produce");
                answered = true;
            } finally {
                if (!answered) {
                    session.lock(library);
                    comeBack();
                    takeBackMembers();
                    session.unlock();
                }
            }
        }
    }

    List<LinkUnit> extractedMembers() {
        return extracted;
    }

    private void comeBack() {
        if (!session.linksUnderWay.isEmpty()) {
            session.linksUnderWay.remove(this);
        }
    }

    /** Links the batch, unless there is something to produce or to ask first; then it returns false. */
    private boolean attempt(Participants plugins) {
        session.lock(library);
        comeBack();
        List<LinkUnit> outer = session.recordAdmissionsIn(extracted);
        BatchBuilder batch = null;
        boolean keepMembers = false;
        try {
            library.checkOpen();
            batch = resolve();
            plugins.events().endPhase("resolve");
            attempted = batch.units();
            LinkException defects = batch.replacements.isEmpty() ? batch.failure() : null;
            if (defects == null
                    && errands.isEmpty()
                    && !answers.hasQuestions()
                    && plugins.generation().wants(batch.missing)) {
                errands.add(plugins.generation());
            }
            // Questions are asked even in a link that will fail, or their names would be reported as undefined.
            if (answers.hasQuestions() || (defects == null && !errands.isEmpty())) {
                keepMembers = true;
                session.linksUnderWay.add(this);
                return false;
            }
            if (defects != null || goal != Goal.PRODUCED) {
                link(batch, defects, plugins);
            }
            keepMembers = goal != Goal.TRIAL;
            return true;
        } catch (LinkException failure) {
            markFailed(batch, failure);
            checkFiles();
            throw failure;
        } catch (RuntimeException | InternalError e) {
            checkFiles();
            if (e instanceof InternalError) {
                throw Origin.of(library.name())
                        .error(Problem.Kind.UNREADABLE_INPUT, "an input was truncated while it was in use", e);
            }
            throw e;
        } finally {
            session.recordAdmissionsIn(outer);
            dropUnusedImports();
            while (!merged.isEmpty()) {
                merged.removeLast().revert();
            }
            if (!keepMembers) {
                takeBackMembers();
            }
            session.unlock();
        }
    }

    /** A file that changed under the link is the cause of whatever went wrong. */
    private void checkFiles() {
        ResolvedBatch.checkFiles(attempted);
        ResolvedBatch.checkFiles(extracted);
    }

    private BatchBuilder resolve() {
        while (true) {
            BatchBuilder batch = new BatchBuilder(session, answers, unbind, laziness);
            findRoots(batch);
            for (LinkUnit root : roots) {
                batch.include(root);
            }
            batch.complete();
            errands.clear();
            boolean settled = !batch.isStale();
            if (!batch.replacements.isEmpty()) {
                errands.add(new Await(batch.replacements.getFirst()));
                return batch;
            }
            List<Merges.Merge> merges = settled && !answers.hasQuestions() ? planErrands(batch) : List.of();
            if (settled && merges.isEmpty()) {
                return batch;
            }
            dropUnusedImports();
            if (settled && !apply(merges)) {
                return batch;
            }
        }
    }

    private final class Await implements Errand {
        private final Progress.Task task;

        Await(Progress.Task task) {
            this.task = task;
        }

        @Override
        public void run(long generation) {
            session.progress.await(task);
        }
    }

    /** Modules are merged last, since what other units produce may refer to them. */
    private List<Merges.Merge> planErrands(BatchBuilder batch) {
        if (batch.unproduced.isEmpty()) {
            return List.of();
        }
        Map<SessionLibrary, List<LinkUnit>> together = new LinkedHashMap<>();
        for (LinkUnit unit : batch.unproduced) {
            if (unit.definitions() instanceof Promised promised) {
                errands.add(new Production(unit, promised));
            } else if (unit.library.merges.takes(unit)) {
                together.putIfAbsent(unit.library, new ArrayList<>());
                Objects.requireNonNull(together.get(unit.library)).add(unit);
            } else {
                errands.add(new Compilation(unit));
            }
        }
        List<Merges.Merge> merges = new ArrayList<>();
        for (Map.Entry<SessionLibrary, List<LinkUnit>> share : together.entrySet()) {
            if (errands.isEmpty() && batch.failure() == null) {
                merges.add(share.getKey().merges.plan(share.getValue()));
            }
        }
        return merges;
    }

    /** Says whether all have been compiled. */
    private boolean apply(List<Merges.Merge> merges) {
        for (Merges.Merge merge : merges) {
            if (merge.apply()) {
                merged.add(merge);
            } else {
                errands.add(merge);
            }
        }
        return errands.isEmpty();
    }

    private void findRoots(BatchBuilder batch) {
        roots.clear();
        library.archives.settle();
        if (onlyUnit != null) {
            if (onlyUnit.closed) {
                throw new IllegalStateException(Problem.printable(onlyUnit.name()) + " is closed");
            }
            roots.add(onlyUnit);
        }
        if (names == null) {
            for (LinkUnit unit : library.units.pending) {
                if (!unit.isSharedLibrary()
                        && (unit.eager || !laziness.defers(unit))
                        && !Thread.currentThread().equals(unit.busyThread())) {
                    roots.add(unit);
                }
            }
            for (SessionLibrary reached :
                    LibraryOrder.reachedFrom(List.of(library)).reversed()) {
                if (!reached.closed) {
                    batch.touch(reached);
                    for (LinkUnit unit : List.copyOf(reached.units.pendingEager)) {
                        if (laziness.defers(unit)) {
                            batch.include(unit);
                        }
                    }
                }
            }
            return;
        }
        // Every member first, since one may displace a weak definition of another name.
        for (String name : names) {
            int id = library.table.names.find(library.demands.ownName(name));
            if (library.exports(id)) {
                library.archives.demand(id);
            }
        }
        for (String name : names) {
            int id = library.table.names.find(library.demands.ownName(name));
            LinkUnit root = library.exports(id) ? library.table.definer(id) : library.initializers.unitOf(name);
            if (root != null) {
                roots.add(library.exports(id) ? batch.reach(root, library.table.definerEntry(id)) : root);
            } else if (library.exports(id)) {
                throw library.explainer().staleIndex(id);
            }
        }
    }

    private void link(BatchBuilder builder, @Nullable LinkException defects, Participants plugins) {
        List<Hooks.Pass> passes = defects == null ? plugins.hooks().passes() : List.of();
        ResolvedBatch batch =
                new ResolvedBatch(builder, goal == Goal.TRIAL || defects != null, passes, plugins.events());
        if (defects != null) {
            throw batch.withRemainingProblems(defects);
        }
        if (goal == Goal.TRIAL) {
            map = batch.linkAsTrial();
            return;
        }
        toStart.addAll(batch.link(goal == Goal.INITIALIZED));
        laziness.commit();
        for (LinkUnit root : roots) {
            if (root.startGroup != null && !root.startGroup.settled && !toStart.contains(root.startGroup)) {
                toStart.add(root.startGroup);
            }
        }
        if (names == null) {
            addUnsettledGroups(builder);
        }
    }

    /** Whoever initializes a library waits for all of it, and for the initializers of those that it links against. */
    private void addUnsettledGroups(BatchBuilder builder) {
        Set<StartGroup> groups = new HashSet<>(toStart);
        synchronized (session.progress) {
            for (SessionLibrary touched : builder.byLibrary.keySet()) {
                for (StartGroup group : touched.unsettled) {
                    if ((touched == library || group.openWithInitializers > 0) && groups.add(group)) {
                        toStart.add(group);
                    }
                }
            }
        }
    }

    private void markFailed(@Nullable BatchBuilder batch, LinkException failure) {
        Set<Origin> blamed = new HashSet<>();
        for (Problem problem : failure.problems()) {
            blamed.add(new Origin(problem.place().file(), problem.place().member()));
        }
        for (LinkUnit unit : batch == null ? List.<LinkUnit>of() : batch.units()) {
            if (blamed.contains(unit.origin())) {
                unit.failedIn = session.generation();
            }
        }
        if (names != null) {
            library.lookups().noteFailure(names);
        }
    }

    private void dropUnusedImports() {
        for (int i = unbind.size() - 1; i >= 0; i--) {
            unbind.get(i).run();
        }
        unbind.clear();
    }

    private void takeBackMembers() {
        Set<SessionLibrary> changed = new HashSet<>();
        for (LinkUnit member : extracted.reversed()) {
            if (!member.isLinked() && !member.closed) {
                member.library.units.expel(member);
                changed.add(member.library);
            }
        }
        extracted.clear();
        for (SessionLibrary one : changed) {
            one.units.recover();
        }
    }
}

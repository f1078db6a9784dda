package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Platform;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** Takes groups from Ready to Initialized: each once, dependencies first, re-entering as class initializers do. */
final class Starter {
    private final Progress progress;
    private long walks;

    Starter(Progress progress) {
        this.progress = progress;
    }

    /** Returns when these groups and all that they need are done, or are being started by this very thread. */
    void start(Collection<StartGroup> groups) {
        Collection<StartGroup> order;
        synchronized (progress) {
            order = unsettled(groups, true);
        }
        for (StartGroup group : order) {
            List<LinkUnit> units = claim(group);
            if (!units.isEmpty()) {
                run(group, units);
            }
        }
        synchronized (progress) {
            settleIfDone(order);
        }
    }

    /** Starts those of these groups that have not begun, and waits for none. */
    void startAlone(Collection<StartGroup> groups) {
        for (StartGroup group : groups) {
            List<LinkUnit> units;
            synchronized (progress) {
                units = group.begun ? List.of() : claim(group);
            }
            if (!units.isEmpty()) {
                run(group, units);
            }
        }
    }

    /** Notes that a unit has closed. If its group has not begun it never starts, and so has nothing to stop. */
    static void forget(LinkUnit unit) {
        StartGroup group = unit.startGroup;
        if (group == null || !group.begun) {
            unit.deinitialized = true;
        }
        if (group != null && unit.hasInitializer()) {
            group.openWithInitializers--;
        }
        if (group != null && --group.open == 0) {
            group.library.unsettled.remove(group);
            group.library.unstarted.remove(group);
        }
    }

    SymbolState stateOf(StartGroup group) {
        if (group.settled) {
            return SymbolState.INITIALIZED;
        }
        synchronized (progress) {
            Collection<StartGroup> all = unsettled(List.of(group), false);
            for (StartGroup one : all) {
                if (one.failure != null) {
                    return SymbolState.FAILED;
                }
            }
            return settleIfDone(all) ? SymbolState.INITIALIZED : SymbolState.READY;
        }
    }

    /**
     * These groups and those that they need, in the order of starting.
     *
     * @param adopt whether to take along what an earlier lookup of the same libraries linked and left Ready
     */
    private Collection<StartGroup> unsettled(Collection<StartGroup> groups, boolean adopt) {
        long walk = ++walks;
        List<StartGroup> found = new ArrayList<>(groups.size());
        List<StartGroup> work = new ArrayList<>(groups);
        List<SessionLibrary> adoptedFrom = new ArrayList<>();
        while (!work.isEmpty()) {
            StartGroup group = work.removeLast();
            if (!group.settled && group.lastWalk != walk) {
                group.lastWalk = walk;
                found.add(group);
                work.addAll(group.needs);
                if (adopt && !adoptedFrom.contains(group.library)) {
                    adoptedFrom.add(group.library);
                    addLeftReady(group.library, work);
                }
            }
        }

        Collections.sort(found);
        return found;
    }

    private static void addLeftReady(SessionLibrary library, List<StartGroup> work) {
        for (StartGroup group : library.unstarted) {
            if (!group.awaited) {
                work.add(group);
            }
        }
    }

    /** The units that this thread must now start; none if that is done, or under way on this thread. */
    private List<LinkUnit> claim(StartGroup group) {
        synchronized (progress) {
            while (group.task.owner != null && !Thread.currentThread().equals(group.task.owner)) {
                progress.await(group.task);
            }
            if (group.failure != null) {
                throw new LinkException(group.failure.problems(), group.failure.getCause());
            }
            if (group.begun) {
                return List.of();
            }
            List<LinkUnit> open = new ArrayList<>(group.units.size());
            for (LinkUnit unit : group.units) {
                if (!unit.closed) {
                    open.add(unit);
                }
            }
            group.units = List.of();
            group.library.unstarted.remove(group);
            group.begun = true;
            group.done = open.isEmpty();
            group.task.owner = group.done ? null : Thread.currentThread();
            return Collections.unmodifiableList(open);
        }
    }

    private void run(StartGroup group, List<LinkUnit> units) {
        try (Hooks hooks = group.library.hooks()) {
            run(group, units, new Events(hooks));
        }
    }

    private void run(StartGroup group, List<LinkUnit> units, Events events) {
        LinkException failure = null;
        try {
            for (Platform platform : group.library.format.platforms) {
                platform.initialize(units);
            }
            events.initialized(units);
        } catch (LinkException e) {
            failure = e;
        } catch (RuntimeException | Error e) {
            failure = Origin.of(group.library.name()).error(Problem.Kind.UNIT_FAILED, "could not be started: " + e, e);
        }
        synchronized (progress) {
            group.failure = failure;
            group.done = failure == null;
            progress.finish(group.task);
        }
        if (failure != null) {
            events.failed(group.library, units, failure);
            throw failure;
        }
    }

    private static boolean settleIfDone(Collection<StartGroup> closure) {
        for (StartGroup group : closure) {
            if (!group.done) {
                return false;
            }
        }
        for (StartGroup group : closure) {
            group.needs = List.of();
            group.settled = true;
            group.library.unsettled.remove(group);
            while (!group.lazyBodies.isEmpty()) {
                group.lazyBodies.removeLast().bindSlots();
            }
        }
        return true;
    }
}

package dev.tenon.core.lifetime;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Platform;
import dev.tenon.core.support.Progress;
import dev.tenon.core.symbols.LinkUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes groups from Ready to Initialized: each once, dependencies first, and re-entering as class initializers do. */
public final class Starter {
    private final Progress progress;

    public Starter(Progress progress) {
        this.progress = progress;
    }

    /** Returns when these groups and all that they need are done, or are being started by this very thread. */
    public void start(Collection<StartGroup> groups) {
        List<StartGroup> order;
        synchronized (progress) {
            order = StartGroup.unsettled(groups, true, progress.nextWalk());
        }
        for (StartGroup group : order) {
            if (!group.task.isOnThisThread()) {
                progress.claim(group.task);
                run(group);
            }
        }
        synchronized (progress) {
            StartGroup.settleIfDone(order);
        }
    }

    /** Starts those of these groups that have not begun, and waits for none. */
    public void startAlone(Collection<StartGroup> groups) {
        for (StartGroup group : groups) {
            boolean claimed;
            synchronized (progress) {
                claimed = !group.begun && progress.tryClaim(group.task);
            }
            if (claimed) {
                run(group);
            }
        }
    }

    /** This thread owns the group's task, and lets go of it. */
    private void run(StartGroup group) {
        boolean finished = false;
        try {
            List<LinkUnit> units = begin(group);
            if (units.isEmpty()) {
                return;
            }
            try (Hooks hooks = group.library.format.hooks()) {
                Events events = new Events(hooks);
                LinkException failure = initialize(group, units, events);
                synchronized (progress) {
                    group.failure = failure;
                    group.done = failure == null;
                    group.units = List.of();
                }
                finished = true;
                progress.finish(group.task);
                if (failure != null) {
                    events.failed(group.library, units, failure);
                    group.library.session.host.checkAlive(); // A crash in an initializer is thrown as what it is.
                    throw failure;
                }
            }
        } finally {
            if (!finished) {
                progress.finish(group.task);
            }
        }
    }

    /** The units that are to be started: none if that is done, or if all are closing. */
    private List<LinkUnit> begin(StartGroup group) {
        synchronized (progress) {
            if (group.failure != null) {
                group.library.session.host.checkAlive();
                throw new LinkException(group.failure.problems(), group.failure.getCause());
            }
            List<LinkUnit> units = new ArrayList<>(group.units.size());
            for (LinkUnit unit : group.units) {
                Node node = Node.of(unit);
                if (!node.hasReached(Node.Stage.STOPPED)) {
                    units.add(unit);
                    node.stage = Node.Stage.STARTED;
                }
            }
            LibraryLife.of(group.library).unstarted.remove(group);
            group.begun = true;
            if (units.isEmpty()) {
                group.done = true;
                group.units = List.of();
            }
            return Collections.unmodifiableList(units);
        }
    }

    /** Returns the failure, if any. A lack of memory in Tenon's own platform is none: the next lookup goes on from there. */
    private static @Nullable LinkException initialize(StartGroup group, List<LinkUnit> units, Events events) {
        List<Platform> platforms = LinkLine.of(group.library).roster.platforms();
        for (; group.platformsDone < platforms.size(); group.platformsDone++) {
            Platform platform = platforms.get(group.platformsDone);
            try {
                platform.initialize(units);
            } catch (LinkException failure) {
                return failure;
            } catch (Throwable thrown) {
                if (thrown instanceof VirtualMachineError shortage && platform instanceof ObjectPlatform) {
                    throw shortage;
                }
                return Origin.of(group.library.name())
                        .error(Problem.Kind.UNIT_FAILED, "could not be started: " + thrown, thrown);
            }
        }
        try {
            events.initialized(units);
            return null;
        } catch (LinkException vetoed) {
            return vetoed;
        }
    }
}

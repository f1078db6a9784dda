package dev.tenon.core.lifetime;

import dev.tenon.core.LinkException;
import dev.tenon.core.NativeCrashException;
import dev.tenon.core.Problem;
import dev.tenon.core.input.LibraryFormat;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Platform;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells platforms of one close, in the reverse of the order of starting. One that throws does not stop the rest, and is
 * reported at the end. Only a lack of memory in Tenon's own platform is thrown at once, and that call can be repeated.
 */
final class Stopper {
    private final Deque<Call> due = new ArrayDeque<>(2);
    private final List<Problem> problems = new ArrayList<>(0);
    private @Nullable Throwable firstCause;
    private @Nullable NativeCrashException crash;

    private record Call(Platform platform, List<LinkUnit> units) {}

    /** Takes on those of these units whose destructors are owed, and keeps the others from starting. Needs the Progress. */
    void take(List<LinkUnit> units) {
        List<LinkUnit> started = new ArrayList<>(units.size());
        for (LinkUnit unit : units) {
            if (unit.isLinked() && Node.of(unit).stage == Node.Stage.STARTED) {
                started.add(unit);
            }
        }
        List<Call> calls = new ArrayList<>(2);
        for (List<LinkUnit> share : LibraryOrder.dependentsFirst(started)) {
            share.sort(LinkUnit.LINK_ORDER);
            List<Platform> platforms =
                    LinkLine.of(share.getFirst().library).roster.platforms();
            for (int i = platforms.size() - 1; i >= 0; i--) {
                calls.add(new Call(platforms.get(i), Collections.unmodifiableList(share)));
            }
        }
        due.addAll(calls);
        for (int i = 0; i < units.size(); i++) {
            if (units.get(i).isLinked() && !Node.of(units.get(i)).hasReached(Node.Stage.STOPPED)) {
                Node.of(units.get(i)).stage = Node.Stage.STOPPED;
            }
        }
    }

    boolean hasWork() {
        return !due.isEmpty();
    }

    /** Runs the destructors of the units that it has taken on. No lock may be held. */
    void stop() {
        while (!due.isEmpty()) {
            Call call = due.removeFirst();
            if (call.platform() instanceof ObjectPlatform
                    && call.units().getFirst().library.session.host.hasCrashed()) {
                continue;
            }
            try {
                call.platform().deinitialize(call.units());
            } catch (Throwable thrown) {
                if (thrown instanceof VirtualMachineError shortage && call.platform() instanceof ObjectPlatform) {
                    due.addFirst(call);
                    throw shortage;
                } else if (thrown instanceof NativeCrashException inDestructor
                        && call.platform() instanceof ObjectPlatform) {
                    crash = inDestructor;
                } else {
                    record(call.units().getFirst().library, thrown);
                }
            }
        }
    }

    /** Readies linked units to be freed, or, if the JVM is exiting, to be left as they are. No lock may be held. */
    void finish(List<LinkUnit> dying, boolean exiting) {
        for (List<LinkUnit> share : LibraryOrder.dependentsFirst(dying)) {
            LibraryFormat format = share.getFirst().library.format;
            try {
                if (format.hasPlatform() && exiting) {
                    format.platform().exit(share);
                } else if (format.hasPlatform()) {
                    format.platform().finish(share);
                }
            } catch (RuntimeException e) {
                record(share.getFirst().library, e);
            }
        }
    }

    void announceUnloading(List<LinkUnit> units, Events events) {
        try {
            events.unloaded(units);
        } catch (LinkException failure) {
            if (isOwnCrash(units.getFirst().library, failure.getCause())) {
                return; // A listener has found that the units went with their executor.
            }
            problems.addAll(failure.problems());
            firstCause = firstCause == null ? failure.getCause() : firstCause;
        }
    }

    void announceRemoval(LinkUnit unit) {
        Throwable thrown = LinkLine.of(unit.library).roster.announceRemoval(unit);
        if (thrown != null) {
            record(unit.library, thrown);
        }
    }

    void tearDown(Namespace library) {
        List<Platform> platforms = LinkLine.of(library).roster.platforms();
        for (int i = platforms.size() - 1; i >= 0; i--) {
            try {
                platforms.get(i).tearDown(library.face);
            } catch (Throwable thrown) {
                record(library, thrown);
            }
        }
    }

    /** A listener or a platform may also call into another session, whose crash is a failure like any other. */
    private static boolean isOwnCrash(Namespace library, @Nullable Throwable thrown) {
        return thrown instanceof NativeCrashException && library.session.host.hasCrashed();
    }

    private void record(Namespace library, Throwable thrown) {
        if (isOwnCrash(library, thrown)) {
            return; // Nothing is left to stop.
        }
        problems.add(Origin.of(library.name()).problem(Problem.Kind.UNIT_FAILED, "", "failed to stop: " + thrown));
        firstCause = firstCause == null ? thrown : firstCause;
    }

    void throwIfFailed() {
        if (crash != null) {
            throw crash;
        } else if (!problems.isEmpty()) {
            throw new LinkException(problems, firstCause);
        }
    }
}

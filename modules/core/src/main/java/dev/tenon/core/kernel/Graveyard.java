package dev.tenon.core.kernel;

import dev.tenon.core.link.Host;
import dev.tenon.core.link.Image;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Keeps closed units that the system may yet call, and all that they can reach. A thread that has a destructor to run
 * needs them whole, with their shared libraries loaded. A shared library that the system would not unload needs their
 * memory. Its methods need the link lock, and the units' edges.
 */
final class Graveyard {
    private final Host host;
    private final List<Grave> forThreads = new ArrayList<>(0);
    private final List<Grave> forLibraries = new ArrayList<>(0);

    private record Grave(Image awaited, Set<LinkUnit> reaches) {}

    /** Holds once none of these images can be called any more. */
    record Idle(List<Image> awaited) implements BooleanSupplier {
        @Override
        public boolean getAsBoolean() {
            for (Image image : awaited) {
                if (image.isAwaited()) {
                    return false;
                }
            }
            return true;
        }
    }

    Graveyard(Host host) {
        this.host = host;
    }

    /** When nothing that is buried now can be called any more. */
    Idle allDone() {
        List<Image> awaited = new ArrayList<>();
        forThreads.forEach(grave -> awaited.add(grave.awaited()));
        forLibraries.forEach(grave -> awaited.add(grave.awaited()));
        return new Idle(awaited);
    }

    /** When the threads that can reach these stopped units are done with them. */
    Idle threadsDoneWith(List<LinkUnit> dying) {
        return doneWith(dying, forThreads, false);
    }

    /**
     * Returns what frees these units, at once or when that is safe. Running it needs no lock.
     *
     * @param finish what is left to do for them once the threads are done
     */
    Runnable bury(List<LinkUnit> dying, Idle threads, Runnable finish) {
        List<Image> images = new ArrayList<>(dying.size());
        for (LinkUnit unit : dying) {
            images.add(unit.linkedImage());
        }
        Runnable release = new When(host, doneWith(dying, forLibraries, true), List.of(new Release(images)));
        return new When(host, threads, List.of(finish, release));
    }

    private static Idle doneWith(List<LinkUnit> dying, List<Grave> graves, boolean sharedLibraries) {
        for (LinkUnit unit : dying) {
            if (unit.isSharedLibrary() == sharedLibraries && unit.linkedImage().isAwaited()) {
                graves.add(new Grave(unit.linkedImage(), reachedFrom(unit)));
            }
        }
        List<Image> blockers = new ArrayList<>(0);
        for (int i = graves.size() - 1; i >= 0; i--) {
            Grave grave = graves.get(i);
            if (!grave.awaited().isAwaited()) {
                graves.remove(i);
            } else if (!Collections.disjoint(grave.reaches(), dying)) {
                blockers.add(grave.awaited());
            }
        }
        return new Idle(blockers);
    }

    private static Set<LinkUnit> reachedFrom(LinkUnit start) {
        Set<LinkUnit> reached = new HashSet<>();
        List<LinkUnit> work = new ArrayList<>(List.of(start));
        while (!work.isEmpty()) {
            LinkUnit unit = work.removeLast();
            if (reached.add(unit)) {
                Collections.addAll(work, unit.needs);
                Collections.addAll(work, unit.shares);
            }
        }
        return reached;
    }

    private record When(Host host, Idle idle, List<Runnable> actions) implements Runnable {
        @Override
        public void run() {
            host.releaseWhen(idle, new InTurn(actions));
        }
    }

    private record InTurn(List<Runnable> actions) implements Runnable {
        @Override
        public void run() {
            for (Runnable action : actions) {
                action.run();
            }
        }
    }

    private record Release(List<Image> images) implements Runnable {
        @Override
        public void run() {
            for (Image image : images) {
                image.release();
            }
        }
    }
}

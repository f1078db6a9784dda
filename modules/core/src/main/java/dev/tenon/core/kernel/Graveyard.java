package dev.tenon.core.kernel;

import dev.tenon.core.link.Host;
import dev.tenon.core.link.Image;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Keeps the memory of closed units that the system may yet call, and of all that they can reach. */
final class Graveyard {
    private final Host host;
    private final List<Grave> graves = new ArrayList<>(0);

    private record Grave(Image awaited, Set<LinkUnit> reaches) {}

    Graveyard(Host host) {
        this.host = host;
    }

    /** Needs the link lock, and the units' edges. The result frees them, at once or when it is safe; it needs no lock. */
    Runnable bury(List<LinkUnit> dying) {
        List<Image> images = new ArrayList<>(dying.size());
        for (LinkUnit unit : dying) {
            images.add(unit.linkedImage());
            if (unit.linkedImage().isAwaited()) {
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
        return new Burial(images, blockers);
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

    private final class Burial implements Runnable, BooleanSupplier {
        private final List<Image> images;
        private final List<Image> blockers;

        Burial(List<Image> images, List<Image> blockers) {
            this.images = images;
            this.blockers = blockers;
        }

        @Override
        public void run() {
            host.releaseWhen(this, new Release(images));
        }

        @Override
        public boolean getAsBoolean() {
            for (Image blocker : blockers) {
                if (blocker.isAwaited()) {
                    return false;
                }
            }
            return true;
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

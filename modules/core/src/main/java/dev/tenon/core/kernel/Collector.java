package dev.tenon.core.kernel;

import java.util.ArrayList;
import java.util.List;

/**
 * Finds which units' memory can go. An archive member lives while something refers to it, and so does a closed unit
 * whose shared definitions are in use. They refer to each other in cycles, so counts alone do not tell.
 */
final class Collector {
    /** Closed units, and members, that nothing reaches. */
    final List<LinkUnit> dying = new ArrayList<>();
    /** Closed units that something still reaches. */
    final List<LinkUnit> lingering = new ArrayList<>(0);

    private final List<LinkUnit> candidates = new ArrayList<>();
    private final long candidate;
    private final long alive;

    /** Starts from the units that are closing, and from others that have just lost a user. */
    Collector(LinkSession session, List<LinkUnit> closing, List<LinkUnit> suspects) {
        candidate = session.nextSerial();
        alive = session.nextSerial();
        for (LinkUnit unit : closing) {
            if (unit.isLinked()) {
                enlist(unit);
            }
        }
        for (LinkUnit unit : suspects) {
            if (unit.visit != candidate && isCollectable(unit)) {
                enlist(unit);
            }
        }
        for (int next = 0; next < candidates.size(); next++) {
            countEdges(candidates.get(next).needs);
            countEdges(candidates.get(next).shares);
        }
        markAlive();
        for (LinkUnit unit : candidates) {
            if (unit.visit != alive) {
                dying.add(unit);
            } else if (unit.closed) {
                lingering.add(unit);
            }
        }
    }

    private void enlist(LinkUnit unit) {
        unit.visit = candidate;
        unit.tally = 0;
        candidates.add(unit);
    }

    private void countEdges(LinkUnit[] targets) {
        for (LinkUnit target : targets) {
            if (target.visit != candidate && isCollectable(target)) {
                enlist(target);
            }
            target.tally++;
        }
    }

    private static boolean isCollectable(LinkUnit unit) {
        if (unit.closed) {
            return unit.stopped && !unit.dying;
        }
        return unit.extraction != null
                && !unit.extraction.pinned
                && unit.busyThread() == null
                && !unit.input.leases.any()
                && !unit.library.leases.any();
    }

    private void markAlive() {
        List<LinkUnit> work = new ArrayList<>();
        for (LinkUnit unit : candidates) {
            if (unit.neededBy + unit.sharedBy > unit.tally) {
                unit.visit = alive;
                work.add(unit);
            }
        }
        while (!work.isEmpty()) {
            LinkUnit unit = work.removeLast();
            markAlive(unit.needs, work);
            markAlive(unit.shares, work);
        }
    }

    private void markAlive(LinkUnit[] targets, List<LinkUnit> work) {
        for (LinkUnit target : targets) {
            if (target.visit == candidate) {
                target.visit = alive;
                work.add(target);
            }
        }
    }
}

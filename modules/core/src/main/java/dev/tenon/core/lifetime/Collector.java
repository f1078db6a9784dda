package dev.tenon.core.lifetime;

import dev.tenon.core.support.LinkLock;
import dev.tenon.core.symbols.LinkUnit;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the closed units whose memory can go. One stays while an open unit shares its definitions, however indirectly.
 * They share each other's in cycles, so counts alone do not tell. Needs the link lock.
 */
final class Collector {
    private final List<LinkUnit> candidates = new ArrayList<>();
    private final long candidate;
    private final long alive;

    private Collector(LinkLock lock) {
        candidate = lock.nextSerial();
        alive = lock.nextSerial();
    }

    /** Whether these closing units share no definition with any unit, which settles that all their memory can go. */
    static boolean shareNothing(List<LinkUnit> closing) {
        for (int i = 0; i < closing.size(); i++) {
            Node node = Node.of(closing.get(i));
            if (node.sharedBy > 0 || node.shares.length > 0) {
                return false;
            }
        }
        return true;
    }

    /** Of these linked units, which are closing or have closed, and of the closed ones that they reach. */
    static List<LinkUnit> unreached(LinkLock lock, List<LinkUnit> closed) {
        return new Collector(lock).collect(closed);
    }

    private List<LinkUnit> collect(List<LinkUnit> closed) {
        for (LinkUnit unit : closed) {
            if (unit.visit != candidate) {
                enlist(unit);
            }
        }
        for (int next = 0; next < candidates.size(); next++) {
            Node node = Node.of(candidates.get(next));
            countEdges(node.needs);
            countEdges(node.shares);
        }
        markAlive();
        List<LinkUnit> unreached = new ArrayList<>(candidates.size());
        for (LinkUnit unit : candidates) {
            if (unit.visit != alive) {
                unreached.add(unit);
            }
        }
        return unreached;
    }

    private void enlist(LinkUnit unit) {
        unit.visit = candidate;
        unit.tally = 0;
        candidates.add(unit);
    }

    /** A candidate's tally is the number of edges that come from candidates. */
    private void countEdges(LinkUnit[] targets) {
        for (LinkUnit target : targets) {
            if (target.visit != candidate && Node.of(target).stage == Node.Stage.LINGERING) {
                enlist(target);
            }
            target.tally++;
        }
    }

    private void markAlive() {
        List<LinkUnit> work = new ArrayList<>();
        for (LinkUnit unit : candidates) {
            Node node = Node.of(unit);
            if (node.neededBy + node.sharedBy > unit.tally) {
                unit.visit = alive;
                work.add(unit);
            }
        }
        while (!work.isEmpty()) {
            Node node = Node.of(work.removeLast());
            markAlive(node.needs, work);
            markAlive(node.shares, work);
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

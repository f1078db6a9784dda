package dev.tenon.core.lifetime;

import dev.tenon.core.symbols.LinkOrder;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Orders libraries so that each comes after those that it needs, and otherwise by when it was first linked. It finds the
 * cycles with Tarjan's algorithm, in time linear in the libraries that it reaches, and with no recursion.
 */
final class StopOrder implements Comparator<Namespace> {
    private final Map<Namespace, List<LinkUnit>> stopping;
    private final Map<Namespace, Visit> visits = new HashMap<>();
    private final Deque<Visit> path = new ArrayDeque<>();
    /** The libraries whose cycle is not complete yet. */
    private final Deque<Visit> open = new ArrayDeque<>();

    private final List<Namespace> order = new ArrayList<>();

    private static final class Visit {
        final Namespace library;
        final Iterator<Namespace> rest;
        final int number;
        /** The lowest number that it reaches among the open libraries. */
        int lowest;

        boolean isOpen = true;

        Visit(Namespace library, Iterator<Namespace> rest, int number) {
            this.library = library;
            this.rest = rest;
            this.number = number;
            lowest = number;
        }
    }

    StopOrder(Map<Namespace, List<LinkUnit>> stopping) {
        this.stopping = stopping;
    }

    @Override
    public int compare(Namespace a, Namespace b) {
        return Long.compare(LibraryLife.of(a).firstLinked, LibraryLife.of(b).firstLinked);
    }

    /** The libraries that are stopping, dependencies first. */
    List<Namespace> asStarted() {
        List<Namespace> roots = new ArrayList<>(stopping.keySet());
        roots.sort(this);
        for (Namespace root : roots) {
            if (!visits.containsKey(root)) {
                enter(root);
            }
            while (!path.isEmpty()) {
                step(path.getFirst());
            }
        }
        return order;
    }

    private void enter(Namespace library) {
        List<Namespace> needed = new ArrayList<>();
        for (LinkOrder.Entry entry : library.linkOrder.entries()) {
            if (entry.local() != null) {
                needed.add(entry.local());
            }
        }
        for (LinkUnit unit : stopping.getOrDefault(library, List.of())) {
            for (Loan loan : Node.of(unit).loans) {
                needed.add(loan.library);
            }
        }
        needed.sort(this);
        Visit visit = new Visit(library, needed.iterator(), visits.size());
        visits.put(library, visit);
        path.push(visit);
        open.push(visit);
    }

    private void step(Visit visit) {
        if (visit.rest.hasNext()) {
            Namespace next = visit.rest.next();
            Visit known = visits.get(next);
            if (known == null) {
                enter(next);
            } else if (known.isOpen) {
                visit.lowest = Math.min(visit.lowest, known.number);
            }
            return;
        }
        path.pop();
        if (visit.lowest < visit.number) {
            path.getFirst().lowest = Math.min(path.getFirst().lowest, visit.lowest);
            return;
        }
        List<Namespace> cycle = new ArrayList<>(1);
        while (visit.isOpen) {
            Visit member = open.pop();
            member.isOpen = false;
            if (stopping.containsKey(member.library)) {
                cycle.add(member.library);
            }
        }
        cycle.sort(this);
        order.addAll(cycle);
    }
}

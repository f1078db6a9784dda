package dev.tenon.core.lifetime;

import dev.tenon.core.symbols.LinkOrder;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The order in which libraries start: each after those that it links against, and those in link order. */
public final class LibraryOrder {
    private LibraryOrder() {}

    /** A library on the path of a walk, which keeps its own stack since a chain of libraries can be long. */
    private static final class Visit {
        final Namespace library;
        final Iterator<LinkOrder.Entry> rest;

        Visit(Namespace library) {
            this.library = library;
            rest = library.linkOrder.entries().iterator();
        }
    }

    /** These libraries and all that they link against. In a cycle, the one that is reached first starts last. */
    public static List<Namespace> reachedFrom(Collection<Namespace> roots) {
        List<Namespace> order = new ArrayList<>();
        Set<Namespace> seen = new HashSet<>();
        Deque<Visit> path = new ArrayDeque<>();
        for (Namespace root : roots) {
            if (seen.add(root)) {
                path.push(new Visit(root));
            }
            while (!path.isEmpty()) {
                Visit visit = path.getFirst();
                if (!visit.rest.hasNext()) {
                    order.add(path.pop().library);
                    continue;
                }
                Namespace next = visit.rest.next().local();
                if (next != null && seen.add(next)) {
                    path.push(new Visit(next));
                }
            }
        }
        return order;
    }

    /** Sorts the libraries of a batch, with the C runtime's before all others. */
    public static List<Namespace> sort(Set<Namespace> libraries) {
        if (libraries.size() == 1) {
            return List.copyOf(libraries);
        }
        List<Namespace> order = reachedFrom(libraries);
        order.retainAll(libraries);
        return runtimeFirst(order);
    }

    private static List<Namespace> runtimeFirst(List<Namespace> libraries) {
        List<Namespace> order = new ArrayList<>(libraries.size());
        int runtimes = 0;
        for (Namespace library : libraries) {
            order.add(library.isRuntime ? runtimes++ : order.size(), library);
        }
        return order;
    }

    /** Splits linked units by library, in the order of stopping. Within a cycle, the library that was linked last is first. */
    static List<List<LinkUnit>> dependentsFirst(List<LinkUnit> units) {
        int alike = 0;
        while (alike < units.size() && units.get(alike).library == units.getFirst().library) {
            alike++;
        }
        if (alike == units.size()) {
            return units.isEmpty() ? List.of() : List.of(new ArrayList<>(units));
        }
        Map<Namespace, List<LinkUnit>> byLibrary = new LinkedHashMap<>();
        for (LinkUnit unit : units) {
            byLibrary.putIfAbsent(unit.library, new ArrayList<>());
            Objects.requireNonNull(byLibrary.get(unit.library)).add(unit);
        }
        List<List<LinkUnit>> order = new ArrayList<>();
        for (Namespace library :
                runtimeFirst(new StopOrder(byLibrary).asStarted()).reversed()) {
            order.add(Objects.requireNonNull(byLibrary.get(library)));
        }
        return order;
    }
}

package dev.tenon.core.kernel;

import java.lang.foreign.SymbolLookup;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;

/** The order in which libraries start: each after those that it links against, and those in link order. */
final class LibraryOrder {
    private static final Comparator<SessionLibrary> RUNTIME_FIRST = new Comparator<>() {
        @Override
        public int compare(SessionLibrary a, SessionLibrary b) {
            return Boolean.compare(b.isRuntime, a.isRuntime);
        }
    };

    private LibraryOrder() {}

    /** These libraries and all that they link against. In a cycle, the one that is reached first starts last. */
    static List<SessionLibrary> reachedFrom(Collection<SessionLibrary> roots) {
        List<SessionLibrary> order = new ArrayList<>();
        Set<SessionLibrary> seen = new HashSet<>();
        Deque<Visit> path = new ArrayDeque<>();
        for (SessionLibrary root : roots) {
            if (seen.add(root)) {
                path.push(new Visit(root, root.linkOrder.iterator()));
            }
            while (!path.isEmpty()) {
                Visit visit = path.getFirst();
                if (!visit.rest().hasNext()) {
                    order.add(path.pop().library());
                } else if (visit.rest().next() instanceof SessionLibrary next
                        && next.session == root.session
                        && seen.add(next)) {
                    path.push(new Visit(next, next.linkOrder.iterator()));
                }
            }
        }
        return order;
    }

    private record Visit(SessionLibrary library, Iterator<SymbolLookup> rest) {}

    /** Sorts libraries that are given in the order in which they started, keeping that order within a cycle. */
    static List<SessionLibrary> sortAsStarted(SequencedSet<SessionLibrary> started) {
        List<SessionLibrary> order = new ArrayList<>(started);
        for (int i = 0; i < order.size() - 1; i++) {
            // A library that came to need another only after it had started moves behind that one.
            SessionLibrary library = order.get(i);
            int last = i;
            for (SessionLibrary needed :
                    library.isRuntime ? List.<SessionLibrary>of() : reachedFrom(List.of(library))) {
                int at = started.contains(needed) ? order.indexOf(needed) : -1;
                if (at > last && !reachedFrom(List.of(needed)).contains(library)) {
                    last = at;
                }
            }
            if (last > i) {
                order.add(last, order.remove(i--));
            }
        }
        order.sort(RUNTIME_FIRST);
        return order;
    }

    /** Sorts these libraries, with the C runtime's before all others. */
    static List<SessionLibrary> sort(Collection<SessionLibrary> libraries) {
        if (libraries.size() == 1) {
            return List.copyOf(libraries);
        }
        List<SessionLibrary> order = new ArrayList<>();
        for (SessionLibrary library : reachedFrom(libraries)) {
            if (libraries.contains(library)) {
                order.add(library);
            }
        }
        order.sort(RUNTIME_FIRST);
        return order;
    }
}

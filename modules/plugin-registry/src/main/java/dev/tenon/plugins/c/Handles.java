package dev.tenon.plugins.c;

import dev.tenon.core.Library;
import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.GraphRelocation;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.GraphSymbol;
import dev.tenon.core.spi.LinkGraph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The handles of one callback. One has the callback's number in its high half, so a stale one is recognized. */
final class Handles {
    private static final AtomicInteger CALLS = new AtomicInteger();

    private final long first = ((long) CALLS.incrementAndGet() << 32) + 1;
    private final List<Object> parts = new ArrayList<>();
    private final Map<Object, Long> known = new HashMap<>();

    // Each list as it was when it was first asked for, and then what has been added, by the handle of its owner.
    private final Map<Long, List<GraphObject>> objects = new HashMap<>();
    private final Map<Long, List<GraphSection>> sections = new HashMap<>();
    private final Map<Long, List<GraphSymbol>> symbols = new HashMap<>();
    private final Map<Long, List<GraphRelocation>> relocations = new HashMap<>();

    long of(@Nullable Object part) {
        if (part == null) {
            return 0;
        }
        return known.computeIfAbsent(part, _ -> {
            parts.add(part);
            return first + parts.size() - 1;
        });
    }

    long at(List<?> list, long index) {
        return index < 0 || index >= list.size() ? 0 : of(list.get((int) index));
    }

    <T> long append(List<T> list, T added) {
        list.add(added);
        return of(added);
    }

    Library library(long handle) {
        return get(handle, Library.class, "library");
    }

    LinkGraph graph(long handle) {
        return get(handle, LinkGraph.class, "graph");
    }

    GraphObject object(long handle) {
        return get(handle, GraphObject.class, "object");
    }

    GraphSection section(long handle) {
        return get(handle, GraphSection.class, "section");
    }

    GraphSymbol symbol(long handle) {
        return get(handle, GraphSymbol.class, "symbol");
    }

    GraphRelocation relocation(long handle) {
        return get(handle, GraphRelocation.class, "relocation");
    }

    List<GraphObject> objects(long graph) {
        return objects.computeIfAbsent(graph, _ -> graph(graph).objects());
    }

    List<GraphSection> sections(long object) {
        return sections.computeIfAbsent(
                object, _ -> new ArrayList<>(object(object).sections()));
    }

    List<GraphSymbol> symbols(long object) {
        return symbols.computeIfAbsent(
                object, _ -> new ArrayList<>(object(object).symbols()));
    }

    List<GraphRelocation> relocations(long section) {
        return relocations.computeIfAbsent(
                section, _ -> new ArrayList<>(section(section).relocations()));
    }

    private <T> T get(long handle, Class<T> type, String kind) {
        long index = handle - first;
        if (index < 0 || index >= parts.size() || !type.isInstance(parts.get((int) index))) {
            throw new IllegalArgumentException(
                    "0x" + Long.toHexString(handle) + " is no " + kind + " that this callback was given");
        }
        return type.cast(parts.get((int) index));
    }
}

package dev.tenon.plugins.perf;

import dev.tenon.core.Symbol;
import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.GraphSymbol;
import dev.tenon.core.spi.LinkGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A named run of code. */
record LinkedFunction(long address, long size, String name) {
    /** Local functions too. One whose size is not stated reaches to the next, or to the end of its section. */
    static List<LinkedFunction> allIn(LinkGraph graph) {
        List<LinkedFunction> functions = new ArrayList<>();
        for (GraphObject object : graph.objects()) {
            NavigableMap<Long, GraphSymbol> starts = startsIn(object);
            for (Map.Entry<Long, GraphSymbol> start : starts.entrySet()) {
                GraphSymbol symbol = start.getValue();
                long room = symbol.section().orElseThrow().size() - symbol.offset();
                Long next = starts.higherKey(start.getKey());
                long size = symbol.size() != 0 ? symbol.size() : next == null ? room : next - start.getKey();
                functions.add(new LinkedFunction(start.getKey(), Math.min(size, room), symbol.name()));
            }
        }
        return functions;
    }

    /** Of several names for one address, a global one is kept. A global label in assembly often has no type. */
    private static NavigableMap<Long, GraphSymbol> startsIn(GraphObject object) {
        NavigableMap<Long, GraphSymbol> starts = new TreeMap<>();
        for (GraphSymbol symbol : object.symbols()) {
            GraphSection section = symbol.section().orElse(null);
            if (section != null
                    && section.kind() == GraphSection.Kind.CODE
                    && section.address().isPresent()
                    && symbol.offset() < section.size()
                    && (symbol.kind() == Symbol.Kind.FUNCTION || symbol.isGlobal())) {
                long address = section.address().getAsLong() + symbol.offset();
                starts.merge(address, symbol, (first, second) -> first.isGlobal() ? first : second);
            }
        }
        return starts;
    }
}

package dev.tenon.core.symbols;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.ObjectPlatform.Directives;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the directives of one library's units ask of the library as a whole, while those units are in it. It is changed
 * under the link lock and the table's monitor, so either is enough to read it.
 */
public final class Demands {
    private final Map<String, Map<BatchUnit, String>> agreements = new HashMap<>(0);
    /** For an exported name, the library's own, by the unit that says so. */
    private final Map<String, Map<BatchUnit, String>> exports = new HashMap<>(0);

    private final Map<BatchUnit, List<String>> exclusions = new LinkedHashMap<>(0);

    void add(BatchUnit unit, Directives directives, List<Problem> conflicts) {
        for (Map.Entry<String, String> agreement : directives.agreements().entrySet()) {
            Map.Entry<BatchUnit, String> first = join(agreements, agreement, unit);
            if (!agreement.getValue().equals(first.getValue())) {
                String message = "mismatch for '" + agreement.getKey() + "': it has '" + agreement.getValue() + "'";
                String note = first.getKey().origin() + " has '" + first.getValue() + "'";
                conflicts.add(unit.origin().problem(Problem.Kind.UNSUPPORTED, "", message, note));
            }
        }
        for (Map.Entry<String, String> export : directives.exports().entrySet()) {
            join(exports, export, unit);
        }
        if (!directives.excludedLibraries().isEmpty()) {
            exclusions.put(unit, directives.excludedLibraries());
        }
    }

    /** Returns the first unit that has the key, with its value. */
    private static Map.Entry<BatchUnit, String> join(
            Map<String, Map<BatchUnit, String>> byKey, Map.Entry<String, String> said, BatchUnit unit) {
        Map<BatchUnit, String> values = byKey.get(said.getKey());
        values = values == null ? new LinkedHashMap<>() : values;
        values.put(unit, said.getValue());
        byKey.put(said.getKey(), values);
        return values.entrySet().iterator().next();
    }

    void remove(BatchUnit unit, Directives directives) {
        leave(agreements, directives.agreements().keySet(), unit);
        leave(exports, directives.exports().keySet(), unit);
        exclusions.remove(unit);
    }

    private static void leave(Map<String, Map<BatchUnit, String>> byKey, Set<String> keys, BatchUnit unit) {
        for (String key : keys) {
            Map<BatchUnit, String> values = byKey.get(key);
            if (values != null && values.remove(unit) != null && values.isEmpty()) {
                byKey.remove(key);
            }
        }
    }

    /** The library's own name for what lookups and other libraries know by this one. */
    public String ownName(String exported) {
        Map<BatchUnit, String> said = exports.isEmpty() ? null : exports.get(exported);
        return said == null ? exported : said.values().iterator().next();
    }

    /** Every name by which lookups and other libraries may know this one of the library's own, itself included. */
    List<String> exportedNamesOf(String own) {
        List<String> names = new ArrayList<>(List.of(own));
        for (Map.Entry<String, Map<BatchUnit, String>> export : exports.entrySet()) {
            if (export.getValue().containsValue(own)) {
                names.add(export.getKey());
            }
        }
        return names;
    }

    /** The libraries that no input's request may bring in. An empty name stands for all. */
    public List<String> excludedLibraries() {
        List<String> all = new ArrayList<>(0);
        for (List<String> libraries : exclusions.values()) {
            all.addAll(libraries);
        }
        return all;
    }
}

package dev.tenon.core.kernel;

import dev.tenon.core.Problem;
import dev.tenon.core.link.ObjectPlatform;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** What the directives of one library's units ask of the library as a whole, while those units are in it. */
final class Demands {
    private final SessionLibrary library;
    private final Map<String, Set<LinkUnit>> agreeing = new HashMap<>(0);
    private final Map<String, Set<LinkUnit>> exporting = new HashMap<>(0);
    private final Set<LinkUnit> excluding = new LinkedHashSet<>(0);
    private volatile boolean renames;

    Demands(SessionLibrary library) {
        this.library = library;
    }

    /** Needs the table's monitor, as {@link #remove} does. */
    @SuppressWarnings("ReferenceEquality")
    void add(LinkUnit unit, List<Problem> conflicts) {
        if (unit.directives == ObjectPlatform.Directives.NONE) {
            return;
        }
        for (Map.Entry<String, String> agreement : unit.directives.agreements().entrySet()) {
            LinkUnit first = join(agreeing, agreement.getKey(), unit);
            String theirs = first.directives.agreements().get(agreement.getKey());
            if (!agreement.getValue().equals(theirs)) {
                conflicts.add(unit.origin()
                        .problem(
                                Problem.Kind.UNSUPPORTED,
                                "",
                                "mismatch for '" + agreement.getKey() + "': it has '" + agreement.getValue() + "'",
                                first.name() + " has '" + theirs + "'"));
            }
        }
        for (String name : unit.directives.exports().keySet()) {
            join(exporting, name, unit);
            renames = true;
        }
        if (!unit.directives.excludedLibraries().isEmpty()) {
            excluding.add(unit);
        }
    }

    private static LinkUnit join(Map<String, Set<LinkUnit>> byKey, String key, LinkUnit unit) {
        byKey.putIfAbsent(key, new LinkedHashSet<>());
        Set<LinkUnit> units = Objects.requireNonNull(byKey.get(key));
        units.add(unit);
        return units.iterator().next();
    }

    void remove(LinkUnit unit) {
        leave(agreeing, unit.directives.agreements().keySet(), unit);
        leave(exporting, unit.directives.exports().keySet(), unit);
        excluding.remove(unit);
    }

    private static void leave(Map<String, Set<LinkUnit>> byKey, Set<String> keys, LinkUnit unit) {
        for (String key : keys) {
            Set<LinkUnit> units = byKey.get(key);
            if (units != null && units.remove(unit) && units.isEmpty()) {
                byKey.remove(key);
            }
        }
    }

    /** The library's own name for what lookups and other libraries know by this one. */
    String ownName(String exported) {
        if (!renames) {
            return exported;
        }
        synchronized (library.table) {
            Set<LinkUnit> units = exporting.get(exported);
            return units == null
                    ? exported
                    : units.iterator().next().directives.exports().getOrDefault(exported, exported);
        }
    }

    /** Whether a request for this library is to be passed over. */
    boolean excludes(String request) {
        for (LinkUnit unit : excluding) {
            for (String excluded : unit.directives.excludedLibraries()) {
                String file = library.format
                        .platform()
                        .libraryFileNames(excluded, false)
                        .getFirst();
                if (excluded.isEmpty() || library.namedLibraries.mayMean(request, file)) {
                    return true;
                }
            }
        }
        return false;
    }
}

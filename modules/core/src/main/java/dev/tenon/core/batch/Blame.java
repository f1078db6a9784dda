package dev.tenon.core.batch;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.core.symbols.LinkUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the units that a failed link's problems lie in. A problem gives only a name, and inputs may share one. */
final class Blame {
    private Blame() {}

    static void mark(List<LinkUnit> attempted, LinkException failure) {
        Map<Origin, List<LinkUnit>> byOrigin = new HashMap<>();
        for (LinkUnit unit : attempted) {
            byOrigin.computeIfAbsent(unit.origin(), _ -> new ArrayList<>(1)).add(unit);
        }
        for (Problem problem : failure.problems()) {
            Origin origin = new Origin(problem.place().file(), problem.place().member());
            List<LinkUnit> namesakes = byOrigin.getOrDefault(origin, List.of());
            for (LinkUnit unit : namesakes) {
                if (namesakes.size() == 1 || unit.defect() != null || refersTo(unit, problem.symbol())) {
                    unit.markFailed();
                }
            }
        }
    }

    private static boolean refersTo(LinkUnit unit, String name) {
        int id = unit.library.table.names.find(name);
        for (int entry = 0; entry < unit.entries(); entry++) {
            if (unit.ids()[entry] == id && unit.refers(entry)) {
                return true;
            }
        }
        return false;
    }
}

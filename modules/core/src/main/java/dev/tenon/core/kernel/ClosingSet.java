package dev.tenon.core.kernel;

import dev.tenon.core.Problem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** The inputs and units that a close takes: those asked for, and those in a cycle with them. Needs the link lock. */
final class ClosingSet {
    private static final int MAX_NAMED = 8;

    final Set<AddedInput> inputs = new LinkedHashSet<>();
    final List<LinkUnit> units = new ArrayList<>();

    private final LinkSession session;
    private final long visit;

    /** Throws if a unit that stays needs one that goes. */
    ClosingSet(LinkSession session, Collection<AddedInput> asked, List<LinkUnit> versions) {
        this.session = session;
        this.visit = session.nextSerial();
        for (AddedInput input : asked) {
            add(input);
        }
        for (LinkUnit version : versions) {
            add(version);
        }
        for (boolean grew = true; grew; ) {
            grew = hasOutsideDependents() && addCycles();
        }
        while (hasOutsideDependents()) {
            addUnusedDependentsOrRefuse();
        }
    }

    private void add(AddedInput input) {
        if (!input.closed && inputs.add(input)) {
            for (LinkUnit unit : input.allUnits()) {
                add(unit);
            }
        }
    }

    private void add(LinkUnit unit) {
        if (unit.visit != visit && !unit.closed) {
            unit.visit = visit;
            units.add(unit);
        }
    }

    private boolean hasOutsideDependents() {
        long edgesIn = 0;
        for (LinkUnit unit : units) {
            edgesIn += unit.neededBy;
            for (LinkUnit needed : unit.needs) {
                edgesIn -= needed.visit == visit ? 1 : 0;
            }
        }
        return edgesIn > 0;
    }

    /** Adds the units that the set needs and that need the set. Says whether there were any. */
    private boolean addCycles() {
        Map<LinkUnit, List<LinkUnit>> dependents = new HashMap<>();
        List<LinkUnit> reached = new ArrayList<>(units);
        for (int next = 0; next < reached.size(); next++) {
            for (LinkUnit needed : reached.get(next).needs) {
                if (!dependents.containsKey(needed) && needed.visit != visit) {
                    reached.add(needed);
                }
                dependents.computeIfAbsent(needed, _ -> new ArrayList<>()).add(reached.get(next));
            }
        }
        int before = units.size();
        for (int next = 0; next < units.size(); next++) {
            for (LinkUnit dependent : dependents.getOrDefault(units.get(next), List.of())) {
                // The addresses of an archive's members share one scope, so they go together.
                if (dependent.extraction == null || dependent.extraction.pinned) {
                    add(dependent.input);
                } else {
                    add(dependent);
                }
            }
        }
        return units.size() > before;
    }

    /** A member that nobody holds an address of is no reason to refuse; what needs that member may be. */
    private void addUnusedDependentsOrRefuse() {
        Set<String> names = new LinkedHashSet<>();
        List<LinkUnit> members = new ArrayList<>();
        for (SessionLibrary library : session.libraries) {
            for (LinkUnit unit : library.units.all) {
                if (unit.visit != visit && needsAny(unit)) {
                    if (unit.closed) {
                        throw new Idleness.InUse(unit.name() + " is still running its destructors");
                    } else if (unit.extraction != null && !unit.extraction.pinned) {
                        members.add(unit);
                    } else {
                        names.add(unit.name() + " in library " + library.name());
                    }
                }
            }
        }
        if (!names.isEmpty() || members.isEmpty()) {
            StringJoiner list = new StringJoiner(", ");
            names.stream().limit(MAX_NAMED).forEach(list::add);
            String more = names.size() > MAX_NAMED ? " and " + (names.size() - MAX_NAMED) + " more" : "";
            String first = inputs.isEmpty()
                    ? units.getFirst().name()
                    : inputs.iterator().next().name();
            throw new IllegalStateException(Problem.printable("cannot close " + first + ": needed by " + list + more));
        }
        members.forEach(this::add);
    }

    private boolean needsAny(LinkUnit unit) {
        for (LinkUnit needed : unit.needs) {
            if (needed.visit == visit) {
                return true;
            }
        }
        return false;
    }
}

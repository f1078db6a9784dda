package dev.tenon.core.lifetime;

import dev.tenon.core.line.LinkLine;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a close takes: what was asked for, and what is in a cycle with that. Needs the link lock and the Progress. */
final class ClosingSet {
    private static final int MAX_NAMED = 8;

    final List<Namespace> libraries = new ArrayList<>(1);
    final List<AddedInput> inputs = new ArrayList<>(1);
    final List<LinkUnit> units = new ArrayList<>();

    private final SessionCore session;
    private final Set<AddedInput> inputSet = new HashSet<>();
    private final long visit;

    /** Throws a {@link Refusal} if a unit that stays needs one that goes. */
    ClosingSet(SessionCore session, CloseRequest request) {
        this.session = session;
        this.visit = session.lock.nextSerial();
        for (Namespace library : request.libraries()) {
            if (library.isOpen()) {
                libraries.add(library);
                for (AddedInput input : LinkLine.of(library).inputs()) {
                    add(input);
                }
            }
        }
        for (AddedInput input : request.inputs()) {
            add(input);
        }
        for (LinkUnit unit : request.units()) {
            add(unit);
        }
        if (edgesFromOutside() > 0) {
            addDependentsOrRefuse();
        }
    }

    private void addDependentsOrRefuse() {
        for (boolean grew = true; grew; ) {
            grew = edgesFromOutside() > 0 && addCycles();
        }
        if (edgesFromOutside() > 0) {
            addDependentMembers();
        }
        if (edgesFromOutside() > 0) {
            throw neededByOthers();
        }
    }

    boolean isEmpty() {
        return libraries.isEmpty() && inputs.isEmpty() && units.isEmpty();
    }

    /** Valid until the next walk over units. */
    boolean contains(LinkUnit unit) {
        return unit.library.session == session && unit.visit == visit;
    }

    /** What messages call the whole. */
    @Override
    public String toString() {
        if (libraries.size() == 1) {
            return "library " + libraries.getFirst();
        }
        return !libraries.isEmpty()
                ? "the session"
                : inputs.isEmpty() ? units.getFirst().name() : inputs.getFirst().name();
    }

    private void add(AddedInput input) {
        if (!input.isClosed() && inputSet.add(input)) {
            inputs.add(input);
            for (LinkUnit unit : LinkLine.of(input.library).unitsOf(input)) {
                add(unit);
            }
        }
    }

    private void add(LinkUnit unit) {
        if (!contains(unit) && !unit.isClosed()) {
            unit.visit = visit;
            units.add(unit);
        }
    }

    private static LinkUnit[] needsOf(LinkUnit unit) {
        return unit.isLinked() ? Node.of(unit).needs : LinkUnit.NONE;
    }

    private long edgesFromOutside() {
        long edges = 0;
        for (int i = 0; i < units.size(); i++) {
            LinkUnit unit = units.get(i);
            edges += unit.isLinked() ? Node.of(unit).neededBy : 0;
            for (LinkUnit needed : needsOf(unit)) {
                edges -= contains(needed) ? 1 : 0;
            }
        }
        return edges;
    }

    /** Adds the units that the set needs and that need the set. Says whether there were any. */
    private boolean addCycles() {
        Map<LinkUnit, List<LinkUnit>> dependents = new HashMap<>();
        List<LinkUnit> reached = new ArrayList<>(units);
        for (int next = 0; next < reached.size(); next++) {
            for (LinkUnit needed : needsOf(reached.get(next))) {
                if (!dependents.containsKey(needed) && !contains(needed)) {
                    reached.add(needed);
                }
                dependents.computeIfAbsent(needed, _ -> new ArrayList<>()).add(reached.get(next));
            }
        }
        return addDependents(dependents);
    }

    /**
     * A member's bindings are final, so it cannot outlast an object that it needs. Where an archive is in a cycle with the
     * set, or is one that users cannot close, those of its members go too.
     */
    private void addDependentMembers() {
        Set<AddedInput> archives = new HashSet<>();
        for (LinkUnit unit : units) {
            if (unit.isMember() && !inputSet.contains(unit.input)) {
                archives.add(unit.input);
            }
        }
        for (Namespace library : ownLibraries()) {
            archives.addAll(LinkLine.of(library).named.all());
        }
        Map<LinkUnit, List<LinkUnit>> dependents = new HashMap<>();
        for (AddedInput archive : archives) {
            for (LinkUnit member : isHandedOut(archive)
                    ? List.<LinkUnit>of()
                    : LinkLine.of(archive.library).unitsOf(archive)) {
                for (LinkUnit needed : member.isMember() && member.isOpen() ? needsOf(member) : LinkUnit.NONE) {
                    dependents.computeIfAbsent(needed, _ -> new ArrayList<>()).add(member);
                }
            }
        }
        addDependents(dependents);
    }

    private boolean addDependents(Map<LinkUnit, List<LinkUnit>> dependents) {
        int before = units.size();
        for (int next = 0; next < units.size(); next++) {
            for (LinkUnit dependent : dependents.getOrDefault(units.get(next), List.of())) {
                // The segments of an archive's members have one scope, and so can only go together.
                if (dependent.isMember() && !isHandedOut(dependent.input)) {
                    add(dependent);
                } else if (!contains(dependent)) {
                    add(dependent.input);
                }
            }
        }
        return units.size() > before;
    }

    private static boolean isHandedOut(AddedInput input) {
        InputLife life = input.attached(InputLife.class);
        return life != null && life.handedOut;
    }

    private Set<Namespace> ownLibraries() {
        Set<Namespace> own = new LinkedHashSet<>();
        for (LinkUnit unit : units) {
            own.add(unit.library);
        }
        return own;
    }

    /** Edges have no way back, so the dependents are sought: first where they are likely, and only until all are found. */
    private List<LinkUnit> dependents() {
        List<LinkUnit> dependents = new ArrayList<>();
        Set<Namespace> searched = new HashSet<>();
        Set<Namespace> own = ownLibraries();
        long missing = findDependents(own, searched, edgesFromOutside(), dependents);
        for (Namespace library : own) {
            missing = findDependents(library.linkOrder.dependents(), searched, missing, dependents);
        }
        findDependents(session.libraries, searched, missing, dependents);
        return dependents;
    }

    /** Users know their objects better than an archive's members, so it names what needs those members too. */
    private Refusal neededByOthers() {
        List<LinkUnit> dependents = new ArrayList<>();
        for (List<LinkUnit> more = dependents(); !more.isEmpty(); ) {
            dependents.addAll(more);
            boolean onlyMembers = more.stream().allMatch(LinkUnit::isMember);
            more.forEach(this::add);
            more = onlyMembers && dependents.size() < MAX_NAMED ? dependents() : List.of();
        }

        Set<String> names = new LinkedHashSet<>();
        Namespace blocker = null;
        for (LinkUnit dependent : dependents) {
            if (dependent.isOpen()) {
                names.add(dependent.name() + " in library " + dependent.library);
                blocker = dependent.library;
            }
        }
        if (names.isEmpty()) {
            return Refusal.busy(toString(), dependents.getFirst().name() + " is still running its destructors");
        }
        String list = String.join(", ", names.stream().limit(MAX_NAMED).toList());
        return Refusal.needed(toString(), "needed by " + list + (names.size() > MAX_NAMED ? " and more" : ""), blocker);
    }

    /** Returns how many edges are still unaccounted for, or 0 if enough dependents have been found. */
    private long findDependents(Set<Namespace> among, Set<Namespace> searched, long edges, List<LinkUnit> found) {
        long missing = edges;
        for (Iterator<Namespace> rest = among.iterator(); missing > 0 && rest.hasNext(); ) {
            Namespace library = rest.next();
            for (LinkUnit unit : searched.add(library) ? library.units.all : Set.<LinkUnit>of()) {
                long before = missing;
                for (LinkUnit needed : contains(unit) ? LinkUnit.NONE : needsOf(unit)) {
                    missing -= contains(needed) ? 1 : 0;
                }
                if (missing < before && found.add(unit) && found.size() > MAX_NAMED && unit.isOpen()) {
                    return 0;
                }
            }
        }
        return missing;
    }
}

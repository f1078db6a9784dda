package dev.tenon.core.live;

import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Renumbering;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.VersionImage;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SymbolTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which row of a replaceable unit's table each stub has, who may call it, and where it leads. Needs the link lock. */
final class StubRows {
    /** Stands for the name of an orphan that no function can take up again. */
    private static final String NAMELESS = "";

    private final Namespace library;
    private final Map<Integer, Batch.Definition> stubs;
    private final Dispatch dispatch;
    private final Map<LinkUnit, Integer> firstRows = new HashMap<>();
    /** The rows of functions to which a version has made a pointer. */
    private final BitSet pointedTo = new BitSet();
    /** The rows that code may call although it no longer counts as a user of their names. */
    private final BitSet calledByOldCode = new BitSet();
    /** The rows that have outlived their names, and follow a function that comes back under the same. */
    private Map<String, List<Integer>> orphans = new HashMap<>(0);

    /** The serial of the version in which the orphans' names have their meanings. */
    private long namedAfter = -1;

    private int count;

    StubRows(Namespace library, Map<Integer, Batch.Definition> stubs, Dispatch dispatch) {
        this.library = library;
        this.stubs = stubs;
        this.dispatch = dispatch;
    }

    StubDefinitions.Route allocate(int entries) {
        count += entries;
        return new StubDefinitions.ThroughTable(dispatch.pointer(), count - entries);
    }

    void giveBack(StubDefinitions.Route route, int entries) {
        int first = ((StubDefinitions.ThroughTable) route).firstSlot();
        count = first + entries == count ? first : count;
    }

    /** Notes where a linked stub unit's rows begin. */
    void stubsLinked(LinkUnit stubUnit) {
        firstRows.put(stubUnit, ((StubDefinitions.ThroughTable) StubUnit.of(stubUnit).route).firstSlot());
    }

    private int rowOf(Batch.Definition stub) {
        return Objects.requireNonNull(firstRows.get((LinkUnit) stub.unit())) + stub.entry();
    }

    /** New functions can be called from now on, as the version's initializers may. The others have not switched. */
    void open(LinkUnit version) {
        List<Dispatch.@Nullable Row> rows = dispatch.rows(count);
        boolean anyNew = false;
        for (Map.Entry<Integer, Long> function : Stubs.functionsOf(version).entrySet()) {
            int row = rowOf(Objects.requireNonNull(stubs.get(function.getKey())));
            if (rows.get(row) == null) {
                rows.set(row, new Dispatch.Row(version, function.getValue()));
                anyNew = true;
            }
        }
        if (anyNew) {
            dispatch.publish(rows);
        }
        VersionImage image = Objects.requireNonNull(version.linkedImage().version());
        for (int entry = 0; entry < version.ids().length; entry++) {
            if (version.hasStub(entry)) {
                int row = rowOf(Objects.requireNonNull(stubs.get(version.ids()[entry])));
                pointedTo.set(row, pointedTo.get(row) || image.takesAddressOf(entry));
                calledByOldCode.set(row, calledByOldCode.get(row) || image.callsStubOf(entry));
            }
        }
    }

    /** A unit that refers to this name is giving its names up, and its code may yet run. */
    void keepForOldCode(int id) {
        Batch.Definition stub = stubs.get(id);
        if (stub != null && firstRows.containsKey((LinkUnit) stub.unit())) {
            calledByOldCode.set(rowOf(stub));
        }
    }

    /** Why a function cannot go; or null. */
    @Nullable
    String needFor(Batch.Definition stub) {
        LinkUnit stubUnit = (LinkUnit) stub.unit();
        if (!firstRows.containsKey(stubUnit)) {
            return null;
        } else if (library.table.get(stubUnit.ids()[stub.entry()], SymbolTable.BOUND) > 0) {
            return "linked code refers to it";
        } else if (pointedTo.get(rowOf(stub))) {
            return "an earlier version made a pointer to it";
        }
        return isHandedOut(stubUnit, stub.entry()) ? "it has been looked up" : null;
    }

    /** Leads every stub to this version, with one store. The functions that it lacks lose their names. */
    void switchTo(IncomingVersion next, Map<Integer, Batch.Definition> setAside) {
        LinkUnit version = next.unit;
        Map<Integer, Long> functions = Stubs.functionsOf(version);
        List<Dispatch.@Nullable Row> rows = dispatch.rows(count);
        for (Map.Entry<Integer, Batch.Definition> stub : List.copyOf(stubs.entrySet())) {
            if (!functions.containsKey(stub.getKey())) {
                withdraw(stub.getValue(), library.table.names.get(stub.getKey()), rows);
            }
        }
        for (Map.Entry<Integer, Batch.Definition> stub : List.copyOf(setAside.entrySet())) {
            withdraw(stub.getValue(), library.table.names.get(stub.getKey()), rows);
            setAside.remove(stub.getKey());
        }
        Renumbering renumbering = next.renumbering();
        if (renumbering != null && !orphans.isEmpty() && namedAfter != version.serial) {
            orphans = renamedOrphans(renumbering);
            namedAfter = version.serial;
        }
        for (Map.Entry<Integer, Batch.Definition> stub : stubs.entrySet()) {
            Dispatch.Row row = new Dispatch.Row(version, Objects.requireNonNull(functions.get(stub.getKey())));
            rows.set(rowOf(stub.getValue()), row);
            if (!orphans.isEmpty()) {
                for (int orphan : orphans.getOrDefault(library.table.names.get(stub.getKey()), List.of())) {
                    rows.set(orphan, row);
                }
            }
        }
        dispatch.publish(rows);
    }

    private Map<String, List<Integer>> renamedOrphans(Renumbering renumbering) {
        Map<String, List<Integer>> renamed = new HashMap<>();
        for (Map.Entry<String, List<Integer>> orphan : orphans.entrySet()) {
            String name = orphan.getKey();
            if (renumbering.changed().contains(name)) {
                name = Objects.requireNonNullElse(renumbering.successorOf(name), NAMELESS);
            }
            renamed.putIfAbsent(name, new ArrayList<>(1));
            Objects.requireNonNull(renamed.get(name)).addAll(orphan.getValue());
        }
        return renamed;
    }

    /** Takes away the names of the functions that were new in a version that has failed to start. */
    void withdrawFunctionsOf(LinkUnit version, Set<Integer> renumbered) {
        List<Dispatch.@Nullable Row> rows = dispatch.rows(count);
        for (Batch.Definition stub : List.copyOf(stubs.values())) {
            Dispatch.Row row = rows.get(rowOf(stub));
            if (row == null || row.version() == version) {
                int id = ((LinkUnit) stub.unit()).ids()[stub.entry()];
                withdraw(stub, renumbered.contains(id) ? NAMELESS : library.table.names.get(id), rows);
            }
        }
        dispatch.publish(rows);
    }

    /** Whoever has the stub goes on reaching the function's last version, or the next that has this name. */
    private void withdraw(Batch.Definition stub, String name, List<Dispatch.@Nullable Row> rows) {
        LinkUnit stubUnit = (LinkUnit) stub.unit();
        int id = stubUnit.ids()[stub.entry()];
        int row = rowOf(stub);
        // A program gets addresses from the system's loader, which does not say so.
        boolean held = library.table.get(id, SymbolTable.BOUND) > 0 || library.session.program() != null;
        // The name goes first, so that no lookup can hand the stub out after it was found to be unused.
        stubs.remove(id, stub);
        LinkLine.of(library).resolver.withdrawOne(stubUnit, stub.entry());
        if (held || calledByOldCode.get(row) || pointedTo.get(row) || isHandedOut(stubUnit, stub.entry())) {
            orphans.putIfAbsent(name, new ArrayList<>(1));
            Objects.requireNonNull(orphans.get(name)).add(row);
        } else {
            rows.set(row, null);
        }
    }

    private static boolean isHandedOut(LinkUnit stubUnit, int entry) {
        return StubUnit.of(stubUnit).wasLookedUp(entry);
    }

    /** The versions in which the functions lie that have outlived their names. */
    List<LinkUnit> holdersOfOrphans() {
        List<LinkUnit> holders = new ArrayList<>(0);
        for (List<Integer> rows : orphans.values()) {
            for (int orphan : rows) {
                Dispatch.Row row = dispatch.row(orphan);
                if (row != null && !holders.contains(row.version())) {
                    holders.add(row.version());
                }
            }
        }
        return holders;
    }
}

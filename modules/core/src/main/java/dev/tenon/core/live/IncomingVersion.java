package dev.tenon.core.live;

import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit.StaticData;
import dev.tenon.core.lifetime.InputLife;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Renumbering;
import dev.tenon.core.link.Succession;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.link.VersionImage;
import dev.tenon.core.support.Options;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.SymbolTable;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A version on its way in: what it takes over from the one before, and what it must not lack. Needs the link lock. */
final class IncomingVersion implements Succession {
    final LinkUnit unit;

    private final LinkUnit before;
    private final StaticData data;
    private final SymbolTable table;
    private @Nullable Renumbering renumbering;

    IncomingVersion(LinkUnit unit, LinkUnit before, StaticData data) {
        this.unit = unit;
        this.before = before;
        this.data = data;
        table = unit.library.table;
    }

    @Override
    public @Nullable VersionImage predecessor() {
        return before.isLinked() ? before.linkedImage().version() : null;
    }

    @Override
    public @Nullable Renumbering renumbering() {
        VersionImage predecessor = predecessor();
        if (renumbering == null && predecessor != null && !unit.isLinked()) {
            renumbering = predecessor.renumberingIn(unit.definitions());
        }
        return renumbering;
    }

    /** Compares it with its predecessor, and returns the entries whose names both have for different things. */
    BitSet findRenumbered() {
        renumbering = null; // It is declared again once it is compiled.
        Renumbering found = renumbering();
        BitSet entries = new BitSet(0);
        if (found == null || found.changed().isEmpty()) {
            return entries;
        }
        BitSet known = new BitSet();
        for (int entry = 0; entry < before.entries(); entry++) {
            if (before.defines(entry) && isRenumbered(before.nameOf(entry))) {
                known.set(before.ids()[entry]);
            }
        }
        for (int entry = 0; entry < unit.entries(); entry++) {
            if (unit.defines(entry) && known.get(unit.ids()[entry])) {
                entries.set(unit.comdatOf(entry) < 0 ? entry : unit.comdatOf(entry));
            }
        }
        // A COMDAT stands or falls as a whole.
        for (int entry = 0; entry < unit.entries(); entry++) {
            if (unit.defines(entry) && unit.comdatOf(entry) >= 0 && entries.get(unit.comdatOf(entry))) {
                entries.set(entry);
            }
        }
        return entries;
    }

    private boolean isRenumbered(String name) {
        return renumbering != null && renumbering.changed().contains(name);
    }

    @Override
    public Object lineage() {
        return unit.input;
    }

    @Override
    public boolean keepsData() {
        return data == StaticData.KEPT;
    }

    @Override
    public boolean switchesOwnCalls() {
        return unit.input.options.has(Options.InputFlag.SWITCH_OWN_CALLS);
    }

    @Override
    public boolean isUsedByOthers(int entry) {
        return isUsed(unit.ids()[entry]);
    }

    private boolean isUsed(int id) {
        return table.get(id, SymbolTable.BOUND) > 0 || InputLife.of(unit.input).isHeld(table.names.get(id));
    }

    @Override
    public String readable(String name) {
        return unit.library.session.host.demangle(name);
    }

    /** Reports the names that it lacks, and that something still needs. */
    void check(Map<Integer, Batch.Definition> stubs, StubRows rows, List<Problem> problems) {
        BitSet functions = new BitSet();
        BitSet variables = new BitSet();
        BitSet referenced = new BitSet();
        for (int entry = 0; entry < unit.ids().length; entry++) {
            if (unit.defines(entry) && unit.wins(entry)) {
                (unit.isFunction(entry) ? functions : variables).set(unit.ids()[entry]);
            } else if (unit.binding(entry) < SymbolList.COMDAT) {
                referenced.set(unit.ids()[entry]);
            }
        }
        for (Map.Entry<Integer, Batch.Definition> stub : stubs.entrySet()) {
            int id = stub.getKey();
            // Those that share an inline function go on with the old copy.
            if (!functions.get(id)
                    && !isRenumbered(table.names.get(id))
                    && !isVague(
                            (LinkUnit) stub.getValue().unit(), stub.getValue().entry())) {
                String need = rows.needFor(stub.getValue());
                if (need != null || referenced.get(id)) {
                    problems.add(gone(id, "function", need));
                }
            }
        }
        for (int entry = 0; entry < before.ids().length; entry++) {
            int id = before.ids()[entry];
            boolean own = before.defines(entry) && before.wins(entry) && !before.hasStub(entry);
            boolean staysForSharers = isVague(before, entry) && !functions.get(id);
            if (!own || variables.get(id) || staysForSharers) {
                continue;
            }
            boolean visible = before.holds(entry) || table.definer(id) == unit || stubs.containsKey(id);
            boolean used = before.isLinked() && visible && isUsed(id);
            if (used || (referenced.get(id) && before.holds(entry))) {
                String kind = before.isFunction(entry) ? "function" : "variable";
                problems.add(gone(id, kind, used ? "linked code refers to it" : null));
            }
        }
    }

    private static boolean isVague(LinkUnit definer, int entry) {
        return (definer.flags()[entry] & SymbolList.VAGUE) != 0;
    }

    private Problem gone(int id, String kind, @Nullable String need) {
        String name = table.names.get(id);
        String message = "no longer defines the " + kind + " '" + readable(name) + "', and "
                + (need == null ? "refers to it" : need);
        return unit.origin().problem(Problem.Kind.UNDEFINED_SYMBOL, name, message);
    }
}

package dev.tenon.core.symbols;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.SymbolList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The definitions that later ones hide, and that come back when those go. Needs the table's monitor. */
final class Shadows {
    private final Namespace library;
    private final SymbolTable table;
    /** By name, the oldest first. */
    private final Map<Integer, List<Batch.Definition>> covered = new HashMap<>(0);

    Shadows(Namespace library) {
        this.library = library;
        this.table = library.table;
    }

    /** Whether a definition hides the one that holds its name, and does not compete with it. */
    boolean hides(LinkUnit unit, int entry, LinkUnit holder, int held) {
        if (unit.supersedes(holder)) {
            return true;
        }
        return library.settings.shadowing()
                && unit.input != holder.input
                && !unit.isMember()
                && isLater(unit, holder)
                && unit.binding(entry) >= SymbolList.COMMON
                && ((unit.flags[entry] & holder.flags[held]) & SymbolList.VAGUE) == 0
                && holder.binding(held) != SymbolList.START_STOP;
    }

    /** Stubs and later versions stand where their input was added, whenever they were made. */
    private static boolean isLater(LinkUnit unit, LinkUnit other) {
        return unit.position != other.position ? unit.position > other.position : unit.serial > other.serial;
    }

    /** Whether an earlier unit's definition goes under a later one's. IR is declared again once it is compiled. */
    boolean isHiddenBy(LinkUnit earlier, int its, LinkUnit later, int theirs) {
        return library.settings.shadowing() && hides(later, theirs, earlier, its);
    }

    /** Takes a name from its holder, and leaves it free. */
    void cover(int id, LinkUnit newcomer) {
        LinkUnit holder = Objects.requireNonNull(table.definer(id));
        Indirection stubs = holder.indirection();
        if (stubs != null) {
            stubs.beforeHiding(holder, newcomer); // That may give the name to a stub.
        }
        putUnder(Objects.requireNonNull(table.definer(id)), table.definerEntry(id));
        table.setDefiner(id, null, 0);
        forgetAnswers(id);
    }

    /** Enters a definition as hidden, at the place that its age gives it. */
    void putUnder(LinkUnit unit, int entry) {
        List<Batch.Definition> stack = covered.getOrDefault(unit.ids[entry], new ArrayList<>());
        int at = stack.size();
        while (at > 0 && isLater((LinkUnit) stack.get(at - 1).unit(), unit)) {
            at--;
        }
        stack.add(at, new Batch.Definition(unit, entry));
        covered.put(unit.ids[entry], stack);
        unit.flags[entry] |= UnitEntries.COVERED;
    }

    /** Gives a name that has become free to the definition under it, and says whether there was one. */
    boolean uncover(int id) {
        List<Batch.Definition> stack = covered.isEmpty() ? null : covered.get(id);
        if (stack == null) {
            return false;
        }
        Batch.Definition top = stack.getLast();
        LinkUnit unit = (LinkUnit) top.unit();
        forget(unit, top.entry());
        table.setDefiner(id, unit, top.entry());
        forgetAnswers(id);
        return true;
    }

    void forget(LinkUnit unit, int entry) {
        List<Batch.Definition> stack = Objects.requireNonNull(covered.get(unit.ids[entry]));
        int at = stack.size() - 1;
        while (stack.get(at).unit() != unit || stack.get(at).entry() != entry) {
            at--;
        }
        stack.remove(at);
        if (stack.isEmpty()) {
            covered.remove(unit.ids[entry]);
        }
        unit.flags[entry] &= ~UnitEntries.COVERED;
    }

    /** Lookups and new links must ask for the name again. Linked code keeps its imports. */
    void forgetAnswers(int id) {
        forgetAnswers(id, library.linkOrder.dependents());
    }

    void forgetAnswers(int id, Set<Namespace> importers) {
        for (String name : library.demands.exportedNamesOf(table.names.get(id))) {
            library.found.remove(name);
            for (Namespace importer : importers) {
                int theirs = importer.table.names.find(name);
                if (theirs != Names.ABSENT) {
                    importer.table.setImport(theirs, null);
                }
            }
        }
    }
}

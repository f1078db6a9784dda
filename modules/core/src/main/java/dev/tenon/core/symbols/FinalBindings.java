package dev.tenon.core.symbols;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what would natively have changed an import that linked code is already bound to. */
public final class FinalBindings {
    private final Namespace library;
    private final SymbolTable table;

    FinalBindings(Namespace library) {
        this.library = library;
        this.table = library.table;
    }

    /** The conflict, if any, of a new definition of a name that no object of the library has defined. */
    @Nullable
    Problem changedBy(LinkUnit unit, int entry) {
        int id = unit.ids[entry];
        Import own = table.importOf(id);
        if (own != null && own.isUsed() && !(unit.isSharedLibrary() && leavesAlone(unit, entry, own))) {
            return new Explainer(library).alreadyBound(unit.origin(), id, own.source);
        }
        boolean exported = (unit.flags[entry] & SymbolList.HIDDEN) == 0 && !unit.isSharedLibrary();
        return exported && !library.linkOrder.dependents().isEmpty()
                ? changedForDependents(unit.origin(), id, false)
                : null;
    }

    /** Naming a library of the C runtime after code was bound to it changes nothing. */
    private static boolean leavesAlone(LinkUnit sharedLibrary, int entry, Import binding) {
        boolean ofRuntime = (sharedLibrary.flags[entry] & SymbolList.INTERPOSABLE) == 0;
        return binding.perUnit || (ofRuntime && binding.rank == Import.LAST && !binding.isMissing());
    }

    /** The conflicts of a new archive with these names in its index. A weak reference would have left it alone. */
    public List<Problem> changedByArchive(Origin archive, int[] ids) {
        if (!table.hasHadImports() && library.linkOrder.dependents().isEmpty()) {
            return List.of();
        }
        List<Problem> problems = new ArrayList<>();
        for (int id : ids) {
            Import own = table.importOf(id);
            Problem conflict = null;
            if (own != null && own.isStronglyUsed()) {
                conflict = new Explainer(library).alreadyBound(archive, id, own.source);
            } else if (!library.linkOrder.dependents().isEmpty() && table.definer(id) == null) {
                conflict = changedForDependents(archive, id, true);
            }
            if (conflict != null) {
                problems.add(conflict);
            }
        }
        return problems;
    }

    private @Nullable Problem changedForDependents(Origin newcomer, int id, boolean strongOnly) {
        for (Namespace dependent : library.linkOrder.dependents()) {
            int theirs = dependent.table.names.find(table.names, id);
            Import binding = theirs == Names.ABSENT ? null : dependent.table.importOf(theirs);
            if (binding != null
                    && (strongOnly ? binding.isStronglyUsed() : binding.isUsed())
                    && binding.rank > dependent.linkOrder.rankOf(library.face)) {
                return new Explainer(dependent).alreadyBound(newcomer, theirs, binding.source);
            }
        }
        return null;
    }

    /** The names that linked code took from the C runtime or left null, which one more lookup could have supplied. */
    public List<Exposed> exposed() {
        List<Exposed> exposed = new ArrayList<>();
        for (int id = 0; id < table.limit(); id++) {
            Import binding = table.importOf(id);
            if (binding != null && binding.rank == Import.LAST && !table.isHidden(id)) {
                exposed.add(new Exposed(table.names.get(id), binding));
            }
        }
        return exposed;
    }

    public record Exposed(String name, Import binding) {}

    /** Refuses a lookup that has one of these names. No lock may be held, since the lookup is anyone's code. */
    public void checkNewLookup(SymbolLookup lookup, @Nullable Namespace other, List<Exposed> exposed) {
        List<Problem> problems = new ArrayList<>();
        for (Exposed one : exposed) {
            if (wouldSupply(lookup, other, one)) {
                String name = other != null ? "library " + other.name() : "a symbol lookup";
                problems.add(new Explainer(library).alreadyBound(Origin.of(name), one.name(), one.binding().source));
            }
        }
        if (!problems.isEmpty()) {
            throw new LinkException(problems, null);
        }
    }

    private static boolean wouldSupply(SymbolLookup lookup, @Nullable Namespace other, Exposed one) {
        if (other != null) {
            synchronized (other.table) {
                int id = other.table.names.find(one.name());
                return other.exports(id) && (one.binding().isStronglyUsed() || other.table.definer(id) != null);
            }
        }
        Optional<MemorySegment> found = ForeignLookups.ask(lookup, one.name());
        return found.isPresent() && found.get().address() != one.binding().address();
    }
}

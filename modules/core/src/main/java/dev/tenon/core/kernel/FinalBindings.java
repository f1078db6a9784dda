package dev.tenon.core.kernel;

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
final class FinalBindings {
    private final SessionLibrary library;
    private final SymbolTable table;

    FinalBindings(SessionLibrary library) {
        this.library = library;
        this.table = library.table;
    }

    /** The conflict, if any, of a new definition of a name that no object of the library has defined. */
    @Nullable
    Problem changedBy(LinkUnit unit, int entry) {
        int id = unit.ids[entry];
        Import own = table.importOf(id);
        if (own != null && own.users > 0 && !(unit.isSharedLibrary() && leavesAlone(unit, entry, own))) {
            return library.explainer().alreadyBound(unit.origin(), id, own.source);
        }
        boolean exported = (unit.flags[entry] & SymbolList.HIDDEN) == 0 && !unit.isSharedLibrary();
        return exported && !library.linkedFrom.isEmpty() ? changedForDependents(unit.origin(), id, false) : null;
    }

    /** Naming a library of the C runtime after code was bound to it changes nothing. */
    private static boolean leavesAlone(LinkUnit sharedLibrary, int entry, Import binding) {
        boolean ofRuntime = (sharedLibrary.flags[entry] & SymbolList.INTERPOSABLE) == 0;
        return binding.perUnit || (ofRuntime && binding.rank == Import.LAST && !binding.isMissing());
    }

    /** The conflicts of a new archive with these names in its index. A weak reference would have left it alone. */
    List<Problem> changedByArchive(Origin archive, int[] ids) {
        List<Problem> problems = new ArrayList<>();
        for (int id : ids) {
            Import own = table.importOf(id);
            Problem conflict = null;
            if (own != null && own.isStronglyUsed()) {
                conflict = library.explainer().alreadyBound(archive, id, own.source);
            } else if (!library.linkedFrom.isEmpty() && table.definer(id) == null) {
                conflict = changedForDependents(archive, id, true);
            }
            if (conflict != null) {
                problems.add(conflict);
            }
        }
        return problems;
    }

    private @Nullable Problem changedForDependents(Origin newcomer, int id, boolean strongOnly) {
        for (SessionLibrary dependent : library.linkedFrom) {
            int theirs = dependent.table.names.find(table.names, id);
            Import binding = theirs == Names.ABSENT ? null : dependent.table.importOf(theirs);
            if (binding != null
                    && (strongOnly ? binding.isStronglyUsed() : binding.users > 0)
                    && binding.rank > dependent.linkOrder.indexOf(library)) {
                return dependent.explainer().alreadyBound(newcomer, theirs, binding.source);
            }
        }
        return null;
    }

    /** The names that linked code took from the C runtime or left null, which one more lookup could have supplied. */
    List<Exposed> exposed() {
        List<Exposed> exposed = new ArrayList<>();
        for (int id = 0; id < table.names.limit(); id++) {
            Import binding = table.importOf(id);
            if (binding != null && binding.rank == Import.LAST && !table.isHidden(id)) {
                exposed.add(new Exposed(table.names.get(id), binding));
            }
        }
        return exposed;
    }

    record Exposed(String name, Import binding) {}

    /** Refuses a lookup that has one of these names. No lock may be held, since the lookup is anyone's code. */
    void checkNewLookup(SymbolLookup lookup, List<Exposed> exposed) {
        List<Problem> problems = new ArrayList<>();
        for (Exposed one : exposed) {
            if (wouldSupply(lookup, one)) {
                String name = lookup instanceof SessionLibrary other ? "library " + other.name() : "a symbol lookup";
                problems.add(library.explainer().alreadyBound(Origin.of(name), one.name(), one.binding().source));
            }
        }
        if (!problems.isEmpty()) {
            throw new LinkException(problems, null);
        }
    }

    private static boolean wouldSupply(SymbolLookup lookup, Exposed one) {
        if (lookup instanceof SessionLibrary other) {
            synchronized (other.table) {
                int id = other.table.names.find(one.name());
                return other.exports(id) && (one.binding().isStronglyUsed() || other.table.definer(id) != null);
            }
        }
        Optional<MemorySegment> found = ForeignAnswers.ask(lookup, one.name());
        return found.isPresent() && found.get().address() != one.binding().address();
    }
}

package dev.tenon.core.live;

import static dev.tenon.core.link.SymbolList.COMDAT;
import static dev.tenon.core.link.SymbolList.VAGUE;

import dev.tenon.core.batch.Deferral;
import dev.tenon.core.lifetime.LibraryOrder;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Names;
import dev.tenon.core.symbols.Import;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Decides, for one link, what is left for its first call. A first call needs Java, which a forked child, a signal handler
 * and a small stack do not have. So once code that can bring those about is linked, so is all that was left.
 */
final class Laziness implements Deferral {
    private final boolean allowed;
    /** The libraries in which this link ends laziness. */
    private final Set<Namespace> ending = new LinkedHashSet<>(0);

    Laziness(boolean allowed) {
        this.allowed = allowed;
    }

    private boolean holdsIn(Namespace library) {
        return allowed && !LazyLibrary.of(library).ended && !ending.contains(library);
    }

    @Override
    public boolean defers(LinkUnit unit) {
        return unit.indirection() instanceof LazyBody
                && !unit.isLinked()
                && unit.defect() == null
                && holdsIn(unit.library);
    }

    @Override
    public LinkUnit standInFor(LinkUnit deferred, int entry) {
        ((LazyBody) Objects.requireNonNull(deferred.indirection())).extend(deferred);
        return Objects.requireNonNull(deferred.library.table.definer(deferred.ids()[entry]));
    }

    @Override
    public List<LinkUnit> overdueIn(Namespace library) {
        return holdsIn(library) ? List.of() : List.copyOf(LazyLibrary.of(library).awaitingCalls);
    }

    @Override
    public Collection<Namespace> librariesToTouch() {
        return ending;
    }

    @Override
    public boolean reconsider(Map<Namespace, List<LinkUnit>> batch) {
        int before = ending.size();
        for (Map.Entry<Namespace, List<LinkUnit>> share : batch.entrySet()) {
            Namespace library = share.getKey();
            if (!library.isRuntime && holdsIn(library) && hasHazard(library, share.getValue())) {
                endAround(library);
            }
        }
        return ending.size() > before;
    }

    /** Ends laziness in all that a library's code can call. Those that link against it can hand it pointers. */
    void endAround(Namespace library) {
        ending.addAll(LibraryOrder.reachedFrom(List.of(library)));
        ending.addAll(LibraryOrder.reachedFrom(library.linkOrder.dependents()));
    }

    @Override
    public void commit() {
        for (Namespace library : ending) {
            LazyLibrary.of(library).ended = true;
        }
    }

    /** Before a lazy input is declared: code that was linked when the session had none counts too. */
    static void review(Namespace library) {
        Set<Namespace> related = new LinkedHashSet<>(LibraryOrder.reachedFrom(List.of(library)));
        related.addAll(library.linkOrder.dependents());
        for (Namespace other : related) {
            LazyLibrary.of(library).ended |= other.isOpen() && importsHazard(other);
        }
    }

    /** The numbers of the hazardous functions that the library's inputs mention. */
    private static BitSet hazardsIn(Namespace library) {
        BitSet hazards = new BitSet();
        for (String name : library.session.platforms.linker().hazardsToLaziness()) {
            int id = library.table.names.find(name);
            if (id != Names.ABSENT) {
                hazards.set(id);
            }
        }
        return hazards;
    }

    private static boolean importsHazard(Namespace library) {
        BitSet hazards = hazardsIn(library);
        for (int id = hazards.nextSetBit(0); id >= 0; id = hazards.nextSetBit(id + 1)) {
            Import binding = library.table.importOf(id);
            if (binding != null && binding.isUsed()) {
                return true;
            }
        }
        for (LinkUnit shared : library.units.sharedLibraries) {
            for (int entry = 0; !library.isRuntime && shared.isLinked() && entry < shared.entries(); entry++) {
                if (imports(shared, entry, hazards)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** It needs no name to reach a lazy function: it may be given a pointer. */
    private static boolean imports(LinkUnit sharedLibrary, int entry, BitSet hazards) {
        return sharedLibrary.binding(entry) < COMDAT
                && hazards.get(sharedLibrary.ids()[entry]);
    }

    private static boolean hasHazard(Namespace library, List<LinkUnit> units) {
        BitSet hazards = hazardsIn(library);
        for (LinkUnit unit : units) {
            for (int entry = 0; (unit.isSharedLibrary() || !hazards.isEmpty()) && entry < unit.entries(); entry++) {
                if (unit.isSharedLibrary()
                        ? callsProgram(unit, entry) || imports(unit, entry, hazards)
                        : hazards.get(unit.ids()[entry]) && unit.refers(entry)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** A shared library's constructors run while it is being linked. It calls no inline function that it has not got. */
    private static boolean callsProgram(LinkUnit sharedLibrary, int entry) {
        Batch.Definition target = sharedLibrary.needsExport(entry) ? sharedLibrary.targetOf(entry) : null;
        return target != null && (target.unit().flagsOf(target.entry()) & VAGUE) == 0;
    }
}

package dev.tenon.core.kernel;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.SymbolList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides, for one request, what is left for its first call. A first call needs Java, which a forked child, a signal
 * handler and a small stack do not have. So once code that can bring those about is linked, so is all that was left.
 */
final class Laziness {
    private final LinkSession session;
    private final boolean allowed;
    /** The libraries in which this request ends laziness. */
    private final Set<SessionLibrary> ending = new LinkedHashSet<>(0);

    Laziness(LinkSession session, boolean allowed) {
        this.session = session;
        this.allowed = allowed;
    }

    boolean holdsIn(SessionLibrary library) {
        return allowed && !library.lazinessEnded && !ending.contains(library);
    }

    /** Whether a unit is left out of a batch that does not need one of its variables. */
    boolean defers(LinkUnit unit) {
        return unit.fronts instanceof LazyBody && !unit.isLinked() && unit.defect == null && holdsIn(unit.library);
    }

    /** Says whether these units end laziness somewhere, so that the batch must be sought again. */
    boolean isEndedBy(Map<SessionLibrary, List<LinkUnit>> batch) {
        int before = ending.size();
        for (Map.Entry<SessionLibrary, List<LinkUnit>> share : batch.entrySet()) {
            SessionLibrary library = share.getKey();
            if (session.hasLazy && !library.isRuntime && holdsIn(library) && hasHazard(library, share.getValue())) {
                // Those that link against it can hand it pointers to their functions.
                ending.addAll(LibraryOrder.reachedFrom(List.of(library)));
                ending.addAll(LibraryOrder.reachedFrom(library.linkedFrom));
            }
        }
        return ending.size() > before;
    }

    /** Code that was linked before the session had a lazy input counts too. */
    static void review(SessionLibrary library) {
        Set<SessionLibrary> related = new LinkedHashSet<>(LibraryOrder.reachedFrom(List.of(library)));
        related.addAll(library.linkedFrom);
        for (SessionLibrary other : related) {
            library.lazinessEnded |= !other.closed && importsHazard(other);
        }
    }

    /** The ids of the hazardous functions that the library's inputs mention. */
    private static BitSet hazardsIn(SessionLibrary library) {
        BitSet hazards = new BitSet();
        for (String name : library.session.services.linker().hazardsToLaziness()) {
            int id = library.table.names.find(name);
            if (id != Names.ABSENT) {
                hazards.set(id);
            }
        }
        return hazards;
    }

    private static boolean importsHazard(SessionLibrary library) {
        BitSet hazards = hazardsIn(library);
        for (int id = hazards.nextSetBit(0); id >= 0; id = hazards.nextSetBit(id + 1)) {
            Import binding = library.table.importOf(id);
            if (binding != null && binding.users > 0) {
                return true;
            }
        }
        return false;
    }

    private static boolean hasHazard(SessionLibrary library, List<LinkUnit> units) {
        BitSet hazards = hazardsIn(library);
        for (LinkUnit unit : units) {
            for (int entry = 0; (unit.isSharedLibrary() || !hazards.isEmpty()) && entry < unit.ids.length; entry++) {
                if (unit.isSharedLibrary()
                        ? callsProgram(unit, entry)
                        : hazards.get(unit.ids[entry]) && unit.refers(entry)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** A shared library's constructors run while it is being linked. It calls no inline function that it has not got. */
    private static boolean callsProgram(LinkUnit sharedLibrary, int entry) {
        Batch.Definition target = sharedLibrary.needsExport(entry) ? sharedLibrary.targetOf(entry) : null;
        return target != null && (target.unit().flagsOf(target.entry()) & SymbolList.VAGUE) == 0;
    }

    Set<SessionLibrary> ending() {
        return ending;
    }

    /** The batch has been linked. */
    void commit() {
        for (SessionLibrary library : ending) {
            library.lazinessEnded = true;
        }
    }
}

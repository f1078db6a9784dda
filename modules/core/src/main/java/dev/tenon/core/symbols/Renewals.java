package dev.tenon.core.symbols;

import static dev.tenon.core.link.SymbolList.COMDAT;
import static dev.tenon.core.link.SymbolList.VAGUE;

import java.util.BitSet;
import java.util.Objects;

/**
 * Lets a unit that is closed, edited and added again run its own inline functions.
 *
 * <p>The first copy of an inline definition normally serves the whole library, and outlives its unit while others use it.
 * Once a unit that had a copy has closed, the linked copy may be out of date. The next unit that brings one then takes the
 * name over. Code that is linked keeps what it has. Variables are never taken over, since their state is shared.
 */
final class Renewals {
    private Renewals() {}

    /** Notes the inline definitions of a unit that is closing. Its entries must still be in the table. */
    static void noteClosing(LinkUnit unit) {
        for (int entry = 0; entry < unit.ids.length; entry++) {
            if (unit.defines(entry) && unit.has(entry, VAGUE) && !unit.has(entry, UnitEntries.WITHDRAWN)) {
                unit.library.table.reloaded.set(unit.ids[entry]);
            }
        }
    }

    /** The entries of a new unit that take their names over, and their COMDATs. */
    static BitSet entriesOf(LinkUnit unit) {
        SymbolTable table = unit.library.table;
        BitSet renewed = new BitSet();
        BitSet keptComdats = new BitSet();
        for (int entry = 0; entry < unit.ids.length; entry++) {
            int comdat = unit.comdatOf(entry);
            boolean contested = unit.defines(entry) && table.definer(unit.ids[entry]) != null;
            if (contested && isNewer(unit, entry)) {
                renewed.set(entry);
                renewed.set(comdat < 0 ? entry : comdat);
            } else if (contested && comdat >= 0) {
                keptComdats.set(comdat);
            }
        }
        // A COMDAT stands or falls as a whole.
        renewed.andNot(keptComdats);
        for (int entry = renewed.nextSetBit(0); entry >= 0; entry = renewed.nextSetBit(entry + 1)) {
            if (unit.comdatOf(entry) >= 0 && keptComdats.get(unit.comdatOf(entry))) {
                renewed.clear(entry);
            }
        }
        return renewed;
    }

    /** A unit that is not linked yet goes on with its own copy of a COMDAT that is taken over. */
    static void retain(LinkUnit owner, int comdatId) {
        for (int entry = 0; !owner.isLinked() && entry < owner.ids.length; entry++) {
            if (owner.ids[entry] == comdatId && owner.binding(entry) == COMDAT && owner.holds(entry)) {
                owner.flags[entry] |= UnitEntries.RETAINED;
            }
        }
    }

    private static boolean isNewer(LinkUnit unit, int entry) {
        SymbolTable table = unit.library.table;
        int id = unit.ids[entry];
        LinkUnit holder = Objects.requireNonNull(table.definer(id));
        int held = table.definerEntry(id);
        if (!table.reloaded.get(id)
                || !unit.has(entry, VAGUE)
                || !holder.has(held, VAGUE)
                || holder.isSharedLibrary()
                || holder.input == unit.input) {
            return false;
        }
        return unit.isFunction(entry)
                || (holder.isLinked() && holder.linkedImage().isOutdatedBy(held, unit.definitions(), entry));
    }
}

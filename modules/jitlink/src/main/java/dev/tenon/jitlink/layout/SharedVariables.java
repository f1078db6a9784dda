package dev.tenon.jitlink.layout;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An object's inline variables, and the statics of its inline functions. Whichever unit first uses one constructs it
 * and registers its destructor, which must not run while another unit goes on using it.
 */
public final class SharedVariables {
    static final SharedVariables NONE = new SharedVariables();

    /** How compilers name a function that destroys an array, or for Windows any variable, and takes no argument. */
    private static final List<String> ARRAY_DESTRUCTORS =
            List.of("__tcf_", "__cxx_global_array_dtor", "__dtor_", "??__F");

    private final List<Borrowed> borrowed = new ArrayList<>(0);
    private final Map<Long, Long> arrayByDestructor = new HashMap<>(0);

    /** A variable that the unit has a copy of, but takes from another. */
    private record Borrowed(long address, long size, BatchUnit owner) {}

    private SharedVariables() {}

    public static SharedVariables of(PlacedObject placed) {
        SharedVariables variables = NONE;
        for (int symbol = 0; symbol < placed.symbols.count(); symbol++) {
            if (isSharedVariable(placed, symbol)) {
                variables = variables.equals(NONE) ? new SharedVariables() : variables;
                int entry = placed.entryOf(symbol);
                Batch.Definition winner = placed.unit.wins(entry) ? null : placed.unit.targetOf(entry);
                if (winner != null) {
                    variables.borrowed.add(
                            new Borrowed(placed.unit.addressOf(entry), placed.symbols.size(symbol), winner.unit()));
                }
            }
        }
        for (int symbol = 0; !variables.equals(NONE) && symbol < placed.symbols.count(); symbol++) {
            if (!placed.isGlobal(symbol) && isArrayDestructor(placed, symbol)) {
                variables.noteArrayDestructor(placed, symbol);
            }
        }
        return variables;
    }

    private static boolean isSharedVariable(PlacedObject placed, int symbol) {
        int wanted = SymbolList.VAGUE | SymbolList.DATA;
        int section = placed.symbols.section(symbol);
        return placed.isGlobal(symbol)
                && (placed.object.symbols().flags(placed.entryOf(symbol)) & wanted) == wanted
                && section > 0
                && placed.sections.role(section) != SectionRole.CONSTANTS;
    }

    private static boolean isArrayDestructor(PlacedObject placed, int symbol) {
        int section = placed.symbols.section(symbol);
        if (placed.symbols.kind(symbol) == SymbolList.FUNCTION && section > 0 && placed.isLive(section)) {
            String name = placed.symbols.name(symbol);
            for (String prefix : ARRAY_DESTRUCTORS) {
                if (name.startsWith(prefix)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The array is the first shared variable that the function refers to. */
    private void noteArrayDestructor(PlacedObject placed, int function) {
        int section = placed.symbols.section(function);
        long start = placed.symbols.value(function);
        for (Relocation relocation : placed.sections.relocations(section)) {
            long offset = relocation.offset() - start;
            int symbol = relocation.symbol();
            boolean inside = offset >= 0 && offset < placed.symbols.size(function);
            if (inside && placed.hasSymbol(symbol) && isSharedVariable(placed, symbol)) {
                arrayByDestructor.put(placed.address(section) + start, placed.unit.addressOf(placed.entryOf(symbol)));
                return;
            }
        }
    }

    /** The address of what an exit handler destroys. */
    public long objectOf(long function, long argument) {
        return argument != 0 ? argument : arrayByDestructor.getOrDefault(function, 0L);
    }

    /** The unit that this one takes the variable at this address from, if it does. */
    public @Nullable BatchUnit lenderOf(long address) {
        for (Borrowed variable : borrowed) {
            if (address >= variable.address() && address - variable.address() < variable.size()) {
                return variable.owner();
            }
        }
        return null;
    }

    /** This unit's own function that destroys the array at this address; or 0. */
    public long destructorOf(long array) {
        for (Map.Entry<Long, Long> known : arrayByDestructor.entrySet()) {
            if (known.getValue() == array) {
                return known.getKey();
            }
        }
        return 0;
    }
}

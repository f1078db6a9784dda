package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.indirect.Variables.Found;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a version would lose if its initializers did not run, as they do not when they would construct kept data. */
final class SkippedInitializers {
    /** How compilers name the functions that construct a C++ unit's variables. */
    private static final List<String> DYNAMIC_INITIALIZERS = List.of(
            "_GLOBAL__sub_I", "_GLOBAL__I", "_GLOBAL__sub_D", "_Z41__static_initialization", "__cxx_global_", "??__E");

    private SkippedInitializers() {}

    /** The constructors and destructors that the source names. */
    static Set<String> namedIn(ObjectIndex index) {
        PlacedObject placed = index.placed;
        Set<String> names = new HashSet<>(0);
        for (int section = 1; section < placed.segments.length; section++) {
            SectionRole role = placed.sections.role(section);
            boolean listsFunctions = placed.isLive(section) && role.runsAtStartOrExit() && role.joinsOutputSection();
            for (Relocation row : listsFunctions ? index.relocations(section) : List.<Relocation>of()) {
                int symbol = row.symbol();
                int function = placed.isGlobal(symbol)
                        ? symbol
                        : index.symbolAt(placed.symbols.section(symbol), placed.symbols.value(symbol) + row.addend());
                if (function != ObjectIndex.NONE && !isDynamicInitializer(placed.nameOf(function))) {
                    names.add(placed.nameOf(function));
                }
            }
        }
        return names;
    }

    /** Those of these new variables that need constructing. */
    static List<Found> constructed(ObjectIndex index, List<Found> added) {
        PlacedObject placed = index.placed;
        Map<Integer, Found> bySymbol = new HashMap<>();
        Map<Integer, Found> bySection = new HashMap<>();
        for (Found variable : added) {
            bySymbol.put(variable.symbol(), variable);
            bySection.put(variable.section(), variable);
        }
        List<Found> constructed = new ArrayList<>();
        for (int section = 1; !added.isEmpty() && section < placed.segments.length; section++) {
            boolean code = placed.isLive(section) && placed.sections.role(section) == SectionRole.CODE;
            for (Relocation relocation : code ? index.relocations(section) : List.<Relocation>of()) {
                int symbol = relocation.symbol();
                Found variable = placed.symbols.isSection(symbol)
                        ? bySection.get(placed.symbols.section(symbol))
                        : bySymbol.get(symbol);
                int function = variable == null ? ObjectIndex.NONE : index.symbolAt(section, relocation.offset());
                if (variable != null
                        && function != ObjectIndex.NONE
                        && isDynamicInitializer(placed.nameOf(function))
                        && bySymbol.remove(variable.symbol()) != null) {
                    constructed.add(variable);
                }
            }
        }
        return constructed;
    }

    private static boolean isDynamicInitializer(String name) {
        for (String prefix : DYNAMIC_INITIALIZERS) {
            if (name.contains(prefix)) {
                return true;
            }
        }
        return false;
    }
}

package dev.tenon.core.symbols;

import static dev.tenon.core.link.SymbolList.COMDAT;
import static dev.tenon.core.link.SymbolList.REFERENCE;
import static dev.tenon.core.link.SymbolList.WEAK_REFERENCE;

import dev.tenon.core.link.SymbolList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a unit's symbols into entries that number their names in a library's table, with {@code --wrap} applied. */
final class Interning {
    private final SymbolTable table;
    /** From a name that is referred to, to the name that the reference goes to instead. */
    private final Map<Integer, String> wrapped = new HashMap<>();

    Interning(Namespace library) {
        table = library.table;
        for (String name : library.settings.wrapped()) {
            wrapped.put(table.intern(name), "__wrap_" + name);
            wrapped.put(table.intern("__real_" + name), name);
        }
    }

    /** The references and aliases that the unit's directives ask for come after its symbols. Needs the table's monitor. */
    void makeEntries(LinkUnit unit, int @Nullable [] knownIds) {
        SymbolList symbols = unit.definitions().symbols();
        int count = symbols.count();
        int[] flags = symbols.copyFlags();
        int[] comdats = null;
        for (int entry = 0; symbols.hasComdats() && entry < count; entry++) {
            if (symbols.comdat(entry) >= 0) {
                comdats = comdats == null ? new int[count] : comdats;
                comdats[entry] = symbols.comdat(entry) + 1;
            }
        }
        unit.ids = table.intern(symbols.names(), knownIds);
        unit.flags = flags;
        unit.sizes = symbols.sizes();
        unit.comdats = comdats;
        if (!unit.directives.references().isEmpty()
                || !unit.directives.aliases().isEmpty()) {
            addReferences(unit, unit.directives.references(), unit.directives.aliases());
        }
        if (!wrapped.isEmpty() && !unit.isSharedLibrary()) {
            wrapReferences(unit);
        }
    }

    private void addReferences(LinkUnit unit, List<String> names, Map<String, String> aliases) {
        int entry = unit.ids.length;
        int count = entry + names.size() + 2 * aliases.size();
        int[] ids = Arrays.copyOf(unit.ids, count);
        int[] flags = Arrays.copyOf(unit.flags, count);
        for (String name : names) {
            flags[entry] = REFERENCE;
            ids[entry++] = table.intern(name);
        }
        for (Map.Entry<String, String> alias : aliases.entrySet()) {
            flags[entry] = WEAK_REFERENCE;
            ids[entry++] = table.intern(alias.getKey());
            flags[entry] = WEAK_REFERENCE | SymbolList.ALIAS;
            ids[entry++] = table.intern(alias.getValue());
        }
        unit.sizes = Arrays.copyOf(unit.sizes, count);
        unit.comdats = unit.comdats == null ? null : Arrays.copyOf(unit.comdats, count);
        unit.flags = flags;
        unit.ids = ids;
    }

    private void wrapReferences(LinkUnit unit) {
        for (int entry = 0; entry < unit.ids.length; entry++) {
            String replacement = unit.binding(entry) < COMDAT ? wrapped.get(unit.ids[entry]) : null;
            if (replacement != null) {
                int id = table.intern(replacement);
                table.release(unit.ids[entry]);
                unit.ids[entry] = id;
            }
        }
    }
}

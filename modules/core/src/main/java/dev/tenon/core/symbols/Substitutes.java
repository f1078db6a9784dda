package dev.tenon.core.symbols;

import dev.tenon.core.link.SymbolList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What one library's names are bound to when nothing defines them. See {@link SymbolList#SUBSTITUTE}. */
public final class Substitutes {
    private final Map<Integer, List<Substitute>> byName = new HashMap<>(0);

    /** Another name, how it stands in, and how many entries say so. */
    public static final class Substitute {
        public final int id;
        public final int kind;
        /** Whether it is sought in archives even for a weak reference. */
        public boolean strong;

        private int mentions;

        private Substitute(int id, int kind) {
            this.id = id;
            this.kind = kind;
        }
    }

    /** In the order in which they are tried. */
    public List<Substitute> of(int id) {
        return byName.getOrDefault(id, List.of());
    }

    /** Counts, or stops counting, an entry that is a substitute for the one before it. */
    void count(LinkUnit unit, int entry, int change) {
        int name = unit.ids[entry - 1];
        int kind = unit.flags[entry] & SymbolList.SUBSTITUTE;
        List<Substitute> known = byName.get(name);
        if (known == null) {
            if (change < 0) {
                return;
            }
            known = new ArrayList<>(1);
            byName.put(name, known);
        }
        int index = 0;
        while (index < known.size() && (known.get(index).id != unit.ids[entry] || known.get(index).kind != kind)) {
            index++;
        }
        if (index == known.size()) {
            // What an input asks for comes before what its format implies.
            index = kind == SymbolList.ALIAS && index > 0 && known.getLast().kind != kind ? index - 1 : index;
            known.add(index, new Substitute(unit.ids[entry], kind));
        }
        known.get(index).strong |= unit.binding(entry) == SymbolList.REFERENCE;
        known.get(index).mentions += change;
        if (known.get(index).mentions == 0) {
            known.remove(index);
        }
        if (known.isEmpty()) {
            byName.remove(name);
        }
    }
}

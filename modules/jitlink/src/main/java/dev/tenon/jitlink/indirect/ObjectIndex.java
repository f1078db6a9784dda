package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.Symbols;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** An object's symbols by their place, and its relocations, decoded once. */
final class ObjectIndex {
    static final int NONE = -1;

    final PlacedObject placed;

    private final Map<Integer, TreeMap<Long, Integer>> named = new HashMap<>();
    private final Map<Integer, List<Relocation>> relocations = new HashMap<>();

    ObjectIndex(PlacedObject placed) {
        this.placed = placed;
        Symbols symbols = placed.symbols;
        for (int symbol = 0; symbol < symbols.count(); symbol++) {
            int section = symbols.section(symbol);
            if (section > 0 && !symbols.isSection(symbol) && !isLabel(placed.nameOf(symbol))) {
                named.putIfAbsent(section, new TreeMap<>());
                Objects.requireNonNull(named.get(section)).putIfAbsent(symbols.value(symbol), symbol);
            }
        }
    }

    /**
     * Mach-O's assemblers put one at the start of each section. On AArch64, {@code $d} and {@code $x} mark where data
     * and code begin, and clang reaches several variables from one merged name.
     */
    static boolean isLabel(String name) {
        return name.isEmpty()
                || name.startsWith("ltmp")
                || name.startsWith("\1ltmp")
                || (name + ".").startsWith("$d.")
                || (name + ".").startsWith("$x.")
                || name.contains("_MergedGlobals");
    }

    /** Those that lie in the section and have a symbol. Relocating reports the others. */
    List<Relocation> relocations(int section) {
        List<Relocation> known = relocations.get(section);
        if (known == null) {
            known = new ArrayList<>();
            for (Relocation relocation : placed.sections.relocations(section)) {
                boolean inside = relocation.offset() >= 0 && relocation.offset() < placed.sections.size(section);
                if (inside && placed.hasSymbol(relocation.symbol())) {
                    known.add(relocation);
                }
            }
            relocations.put(section, known);
        }
        return known;
    }

    /** Not every format has sizes. A symbol without one reaches to the next. */
    long sizeOf(int symbol) {
        Symbols symbols = placed.symbols;
        if (symbols.size(symbol) != 0) {
            return symbols.size(symbol);
        }
        TreeMap<Long, Integer> all = named.get(symbols.section(symbol));
        Long next = all == null ? null : all.higherKey(symbols.value(symbol));
        return (next == null ? placed.sections.size(symbols.section(symbol)) : next) - symbols.value(symbol);
    }

    /** The symbol within which a place lies, or {@link #NONE}. */
    int symbolAt(int section, long offset) {
        TreeMap<Long, Integer> all = named.get(section);
        Map.Entry<Long, Integer> before = all == null ? null : all.floorEntry(offset);
        return before != null && offset - before.getKey() < sizeOf(before.getValue()) ? before.getValue() : NONE;
    }
}

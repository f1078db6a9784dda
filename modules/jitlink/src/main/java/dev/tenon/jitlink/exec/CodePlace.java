package dev.tenon.jitlink.exec;

import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Symbols;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Where an address of linked code is. Code that no function covers is counted from the start of its section. */
record CodePlace(PlacedObject object, String function, long offset) {
    static @Nullable CodePlace of(long address, Collection<PlacedObject> objects) {
        for (PlacedObject placed : objects) {
            boolean isNear = placed.image().contains(address);
            for (int section = 1; isNear && section < placed.segments.length; section++) {
                long offset = placed.isLive(section) ? address - placed.address(section) : -1;
                if (offset >= 0 && offset < placed.sections.size(section)) {
                    return in(placed, section, offset);
                }
            }
        }
        return null;
    }

    private static CodePlace in(PlacedObject placed, int section, long offset) {
        Symbols symbols = placed.symbols;
        int best = -1;
        for (int symbol = 0; symbol < symbols.count(); symbol++) {
            if (symbols.section(symbol) == section
                    && covers(placed, symbol, offset)
                    && (best < 0
                            || symbols.value(symbol) > symbols.value(best)
                            || (symbols.value(symbol) == symbols.value(best) && !placed.isGlobal(best)))) {
                best = symbol;
            }
        }
        return best < 0
                ? new CodePlace(placed, placed.sections.name(section), offset)
                : new CodePlace(placed, placed.nameOf(best), offset - symbols.value(best));
    }

    /** A global label in assembly often has neither type nor size. */
    private static boolean covers(PlacedObject placed, int symbol, long offset) {
        Symbols symbols = placed.symbols;
        long within = offset - symbols.value(symbol);
        return (symbols.kind(symbol) == SymbolList.FUNCTION || placed.isGlobal(symbol))
                && !symbols.isSection(symbol)
                && within >= 0
                && (symbols.size(symbol) == 0 || within < symbols.size(symbol));
    }
}

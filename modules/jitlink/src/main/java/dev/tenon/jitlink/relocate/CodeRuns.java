package dev.tenon.jitlink.relocate;

import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.Symbols;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The ranges of an object's code that can be decoded from their first byte: its functions of known size, and in
 * hand-written assembly, which seldom gives sizes, what lies between one label and the next.
 */
final class CodeRuns {
    private final PlacedObject placed;
    private final NavigableMap<Long, Long> functionSizes = new TreeMap<>();
    /** Whether each marks data. */
    private final NavigableMap<Long, Boolean> labels = new TreeMap<>();

    CodeRuns(PlacedObject placed, FrameIndex frames) {
        this.placed = placed;
        Symbols symbols = placed.symbols;
        for (int symbol = 0; symbol < symbols.count(); symbol++) {
            int section = symbols.section(symbol);
            if (section > 0 && placed.segments[section] == Layout.CODE && !symbols.isSection(symbol)) {
                long address = placed.address(section) + symbols.value(symbol);
                if (symbols.kind(symbol) == SymbolList.FUNCTION && symbols.size(symbol) > 0) {
                    functionSizes.put(address, symbols.size(symbol));
                }
                labels.put(address, symbols.kind(symbol) == SymbolList.DATA || labels.getOrDefault(address, false));
            }
        }
        frames.addFunctionsTo(functionSizes);
    }

    /** The run that has all of a 32-bit field, and lies within the field's section; null if there is none. */
    @Nullable
    AddressRange around(Site site) {
        long field = site.address();
        long sectionStart = placed.address(site.section());
        long sectionEnd = sectionStart + placed.sections.size(site.section());
        Map.Entry<Long, Long> function = functionSizes.floorEntry(field);
        if (function != null && function.getKey() >= sectionStart && field - function.getKey() < function.getValue()) {
            boolean fits = field + Integer.BYTES - function.getKey() <= function.getValue()
                    && function.getValue() <= sectionEnd - function.getKey();
            return fits ? new AddressRange(function.getKey(), function.getKey() + function.getValue()) : null;
        }
        Map.Entry<Long, Boolean> label = labels.floorEntry(field);
        Long next = labels.higherKey(field);
        long end = next == null ? sectionEnd : Math.min(next, sectionEnd);
        return label == null || label.getValue() || label.getKey() < sectionStart || field + Integer.BYTES > end
                ? null
                : new AddressRange(label.getKey(), end);
    }
}

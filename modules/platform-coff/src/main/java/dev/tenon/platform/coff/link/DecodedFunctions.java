package dev.tenon.platform.coff.link;

import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.x86_64.GsUses;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.coff.read.CoffSections;
import dev.tenon.platform.coff.read.CoffSymbols;
import java.util.Arrays;
import java.util.BitSet;

/** Says which bytes of an object's code are a use of gs. It decodes only the functions that it is asked about. */
final class DecodedFunctions {
    private final CoffObject object;
    /** Each function's section in the high half, and its offset in the low one, in order. */
    private long[] starts = {};

    private long decoded = -1;
    private BitSet uses = new BitSet();

    DecodedFunctions(CoffObject object) {
        this.object = object;
    }

    boolean hasUseAt(int section, int offset) {
        starts = starts.length == 0 ? findStarts() : starts;
        CoffSections sections = object.sections();
        long base = (long) section << Integer.SIZE;
        int found = Arrays.binarySearch(starts, base + offset);
        int index = found < 0 ? -found - 2 : found;
        int start = (int) starts[index];
        if (decoded != starts[index]) {
            decoded = starts[index];
            long end = Math.min(
                    index + 1 < starts.length ? starts[index + 1] - base : Long.MAX_VALUE, sections.size(section));
            uses = GsUses.in(sections.file(section)
                    .slice(sections.offset(section) + start, (int) end - start)
                    .order(sections.file(section).order()));
        }
        return uses.get(offset - start);
    }

    /** A section's first byte counts as one. */
    private long[] findStarts() {
        CoffSymbols symbols = object.table();
        long[] all = new long[object.sections().count() + symbols.count()];
        int count = 0;
        for (; count < object.sections().count(); count++) {
            all[count] = (long) count << Integer.SIZE;
        }
        for (int symbol = 0; symbol < symbols.count(); symbol++) {
            if (symbols.section(symbol) > 0 && symbols.kind(symbol) == SymbolList.FUNCTION) {
                all[count++] = (long) symbols.section(symbol) << Integer.SIZE | symbols.value(symbol);
            }
        }
        Arrays.sort(all, 0, count);
        int distinct = 1;
        for (int i = 1; i < count; i++) {
            if (all[i] != all[distinct - 1]) {
                all[distinct++] = all[i];
            }
        }
        return Arrays.copyOf(all, distinct);
    }
}

package dev.tenon.jitlink.indirect;

import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import dev.tenon.jitlink.object.Symbols;
import java.util.ArrayList;
import java.util.List;

/** Lists an object's variables and global constants. */
final class Variables {
    /** Its pieces are constants, from which each thread's variables are copied. */
    private static final String COFF_THREAD_LOCALS = ".tls";

    private Variables() {}

    /** One of them. Its section is {@link Symbols#COMMON} if it has none. */
    record Found(String name, int symbol, int section, long offset, long size, SectionRole role, boolean isConstant) {}

    static List<Found> of(ObjectIndex index) {
        List<Found> found = new ArrayList<>();
        for (int symbol = 0; symbol < index.placed.symbols.count(); symbol++) {
            if (isListed(index.placed, symbol)) {
                found.add(describe(index, symbol));
            }
        }
        return found;
    }

    private static boolean isListed(PlacedObject placed, int symbol) {
        int section = placed.symbols.section(symbol);
        int entry = placed.entryOf(symbol);
        if (placed.symbols.isSection(symbol) || (entry >= 0 && !placed.unit.wins(entry))) {
            return false;
        } else if (section <= 0 || !placed.isLive(section)) {
            return entry >= 0 && (section == Symbols.COMMON || section == Symbols.LARGE_COMMON);
        } else if (isWritable(placed.sections, section)) {
            return !ObjectIndex.isLabel(placed.nameOf(symbol));
        }
        return entry >= 0 && (placed.unit.flagsOf(entry) & SymbolList.FUNCTION) == 0;
    }

    static boolean isWritable(Sections sections, int section) {
        return switch (sections.role(section)) {
            case DATA, ZEROS, LARGE_ZEROS, TLS_DATA, TLS_ZEROS -> true;
            case ENUMERATED ->
                sections.placement(section).memory() == SectionRole.DATA
                        || sections.placement(section).output().equals(COFF_THREAD_LOCALS);
            default -> false;
        };
    }

    private static Found describe(ObjectIndex index, int symbol) {
        PlacedObject placed = index.placed;
        int section = placed.symbols.section(symbol);
        String name = placed.isGlobal(symbol)
                ? placed.nameOf(symbol)
                : NumberedName.withoutSuffixNumber(placed.nameOf(symbol));
        if (section < 0) {
            boolean threadLocal = placed.symbols.kind(symbol) == SymbolList.THREAD_LOCAL;
            long size = placed.unit.sizeOf(placed.entryOf(symbol));
            SectionRole role = threadLocal ? SectionRole.TLS_ZEROS : SectionRole.ZEROS;
            return new Found(name, symbol, Symbols.COMMON, 0, size, role, false);
        }
        long offset = placed.symbols.value(symbol);
        long size = index.sizeOf(symbol);
        if (offset < 0 || size < 0 || size > placed.sections.size(section) - offset) {
            throw placed.sections.malformed(section, "'" + name + "' lies outside its section");
        }
        SectionRole role = placed.sections.role(section);
        return new Found(name, symbol, section, offset, size, role, !isWritable(placed.sections, section));
    }
}

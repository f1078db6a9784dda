package dev.tenon.jitlink.indirect;

import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Symbols;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Lists an object's variables and global constants, under names by which another version's can be recognized. */
final class Variables {
    /** Its pieces are constants, from which each thread's variables are copied. */
    private static final String COFF_THREAD_LOCALS = ".tls";

    private Variables() {}

    /**
     * One of them. Its section is {@link Symbols#COMMON} if it has none.
     *
     * @param users for a static that may have namesakes, the functions that refer to it
     */
    record Found(
            String name,
            int symbol,
            int section,
            long offset,
            long size,
            SectionRole role,
            boolean isConstant,
            Set<String> users) {}

    /** By name, which statics of different functions may share. */
    static Map<String, List<Found>> of(ObjectIndex index) {
        PlacedObject placed = index.placed;
        Map<String, List<Found>> byName = new LinkedHashMap<>();
        Map<Integer, Found> numbered = new HashMap<>();
        for (int symbol = 0; symbol < placed.symbols.count(); symbol++) {
            if (isListed(placed, symbol)) {
                Found found = describe(index, symbol);
                String key = placed.isGlobal(symbol) ? found.name() : "static " + found.name();
                byName.putIfAbsent(key, new ArrayList<>(1));
                Objects.requireNonNull(byName.get(key)).add(found);
                if (!found.name().equals(placed.nameOf(symbol))) {
                    numbered.put(symbol, found);
                }
            }
        }
        for (int section = 1; !numbered.isEmpty() && section < placed.segments.length; section++) {
            if (placed.isLive(section) && placed.sections.role(section) == SectionRole.CODE) {
                noteUsers(index, section, numbered);
            }
        }
        return byName;
    }

    private static void noteUsers(ObjectIndex index, int code, Map<Integer, Found> numbered) {
        PlacedObject placed = index.placed;
        for (Relocation relocation : index.relocations(code)) {
            int target = relocation.symbol();
            if (placed.symbols.isSection(target)) {
                // A distance counts from the end of its instruction, which is at least this far from the field.
                long bias = placed.object.relocationTypes().mayBranch(relocation.type()) ? Integer.BYTES : 0;
                target = index.symbolAt(placed.symbols.section(target), Math.max(0, relocation.addend() + bias));
            }
            Found variable = numbered.get(target);
            int function = variable == null ? ObjectIndex.NONE : index.symbolAt(code, relocation.offset());
            if (variable != null && function != ObjectIndex.NONE) {
                String name = placed.nameOf(function);
                int clone = name.indexOf('.', 1); // As in f.cold and f.part.0.
                variable.users().add(clone < 0 ? name : name.substring(0, clone));
            }
        }
    }

    private static boolean isListed(PlacedObject placed, int symbol) {
        int section = placed.symbols.section(symbol);
        int entry = placed.entryOf(symbol);
        if (placed.symbols.isSection(symbol) || (entry >= 0 && !placed.unit.wins(entry))) {
            return false;
        } else if (section <= 0 || !placed.isLive(section)) {
            return entry >= 0 && (section == Symbols.COMMON || section == Symbols.LARGE_COMMON);
        } else if (isWritable(placed, section)) {
            return !ObjectIndex.isLabel(placed.nameOf(symbol));
        }
        return entry >= 0 && (placed.unit.flagsOf(entry) & SymbolList.FUNCTION) == 0;
    }

    private static boolean isWritable(PlacedObject placed, int section) {
        return switch (placed.sections.role(section)) {
            case DATA, ZEROS, LARGE_ZEROS, TLS_DATA, TLS_ZEROS -> true;
            case ENUMERATED ->
                placed.sections.placement(section).memory() == SectionRole.DATA
                        || placed.sections.placement(section).output().equals(COFF_THREAD_LOCALS);
            default -> false;
        };
    }

    /** gcc numbers the statics of functions, and the numbers move when one is added. */
    static String withoutNumber(String name) {
        int end = name.length();
        while (end > 0 && Character.isDigit(name.charAt(end - 1))) {
            end--;
        }
        return end > 1 && end < name.length() && name.charAt(end - 1) == '.' ? name.substring(0, end - 1) : name;
    }

    private static Found describe(ObjectIndex index, int symbol) {
        PlacedObject placed = index.placed;
        int section = placed.symbols.section(symbol);
        String name = placed.isGlobal(symbol) ? placed.nameOf(symbol) : withoutNumber(placed.nameOf(symbol));
        if (section < 0) {
            boolean threadLocal = placed.symbols.kind(symbol) == SymbolList.THREAD_LOCAL;
            long size = placed.unit.sizeOf(placed.entryOf(symbol));
            SectionRole role = threadLocal ? SectionRole.TLS_ZEROS : SectionRole.ZEROS;
            return new Found(name, symbol, Symbols.COMMON, 0, size, role, false, Set.of());
        }
        long offset = placed.symbols.value(symbol);
        long size = index.sizeOf(symbol);
        if (offset < 0 || size < 0 || size > placed.sections.size(section) - offset) {
            throw placed.sections.malformed(section, "'" + name + "' lies outside its section");
        }
        SectionRole role = placed.sections.role(section);
        return new Found(name, symbol, section, offset, size, role, !isWritable(placed, section), new HashSet<>(0));
    }
}

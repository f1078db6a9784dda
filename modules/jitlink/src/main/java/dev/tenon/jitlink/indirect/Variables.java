package dev.tenon.jitlink.indirect;

import dev.tenon.core.link.NameList;
import dev.tenon.jitlink.link.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import dev.tenon.jitlink.object.Symbols;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;

/** Lists an object's variables and global constants, under names by which another version's can be recognized. */
final class Variables {
    private Variables() {}

    /** One of them. Its section is {@link Symbols#COMMON} if it has none. */
    record Found(String key, String name, int symbol, int section, long offset, long size, SectionRole role) {
        boolean isConstant() {
            return role == SectionRole.CONSTANTS;
        }
    }

    static List<Found> of(PlacedObject placed) {
        Symbols symbols = placed.symbols;
        Map<Integer, TreeSet<Long>> starts = new HashMap<>();
        Map<String, List<Integer>> byName = new LinkedHashMap<>();
        for (int symbol = 0; symbol < symbols.count(); symbol++) {
            if (isListed(placed, symbol)) {
                String name = placed.nameOf(symbol);
                String key = placed.isGlobal(symbol) ? name : "static " + withoutNumber(name);
                byName.putIfAbsent(key, new ArrayList<>());
                Objects.requireNonNull(byName.get(key)).add(symbol);
                starts.putIfAbsent(symbols.section(symbol), new TreeSet<>());
                Objects.requireNonNull(starts.get(symbols.section(symbol))).add(symbols.value(symbol));
            }
        }
        List<Found> found = new ArrayList<>();
        for (Map.Entry<String, List<Integer>> named : byName.entrySet()) {
            List<Integer> all = named.getValue();
            for (int i = 0; i < all.size(); i++) {
                // Namesakes are told apart by their order, which means nothing once their number changes.
                String key = named.getKey() + (all.size() == 1 ? "" : " " + i + "/" + all.size());
                found.add(describe(placed, key, all.get(i), starts));
            }
        }
        return found;
    }

    /** The name that a key shares with its namesakes. */
    static String family(String key) {
        int space = key.lastIndexOf(' ');
        return key.indexOf('/', space) > 0 && key.startsWith("static ") && space > "static".length()
                ? key.substring(0, space)
                : key;
    }

    private static boolean isListed(PlacedObject placed, int symbol) {
        int section = placed.symbols.section(symbol);
        int entry = placed.entryOf(symbol);
        if (placed.symbols.isSection(symbol) || (entry >= 0 && !placed.unit.wins(entry))) {
            return false;
        } else if (section <= 0 || !placed.isLive(section)) {
            return section == Symbols.COMMON || section == Symbols.LARGE_COMMON;
        }
        return switch (placed.sections.role(section)) {
            case DATA, ZEROS, LARGE_ZEROS, TLS_DATA, TLS_ZEROS -> !isLabel(placed.nameOf(symbol));
            case CONSTANTS -> entry >= 0;
            default -> false;
        };
    }

    private static boolean isLabel(String name) {
        return name.isEmpty() || name.startsWith("ltmp") || name.startsWith("\1ltmp");
    }

    /** gcc numbers the statics of functions, and the numbers move when one is added. */
    private static String withoutNumber(String name) {
        int end = name.length();
        while (end > 0 && Character.isDigit(name.charAt(end - 1))) {
            end--;
        }
        return end > 1 && end < name.length() && name.charAt(end - 1) == '.' ? name.substring(0, end - 1) : name;
    }

    private static Found describe(PlacedObject placed, String key, int symbol, Map<Integer, TreeSet<Long>> starts) {
        int section = placed.symbols.section(symbol);
        String name = placed.isGlobal(symbol) ? placed.nameOf(symbol) : withoutNumber(placed.nameOf(symbol));
        if (section < 0) {
            return new Found(
                    key,
                    name,
                    symbol,
                    Symbols.COMMON,
                    0,
                    placed.unit.sizeOf(placed.entryOf(symbol)),
                    SectionRole.ZEROS);
        }
        long offset = placed.symbols.value(symbol);
        long size = placed.symbols.size(symbol);
        if (size == 0) { // Not every format has sizes.
            Long next = Objects.requireNonNull(starts.get(section)).higher(offset);
            size = (next == null ? placed.sections.size(section) : next) - offset;
        }
        if (offset < 0 || size < 0 || size > placed.sections.size(section) - offset) {
            throw placed.sections.malformed(section, "'" + name + "' lies outside its section");
        }
        return new Found(key, name, symbol, section, offset, size, placed.sections.role(section));
    }

    /** Equal for two constants that have the same bytes, and point to the same names and strings. */
    static Object contentsOf(PlacedObject placed, Found constant, List<Relocation> relocations) {
        Sections sections = placed.sections;
        byte[] bytes = new byte[(int) constant.size()];
        sections.file(constant.section()).get(sections.offset(constant.section()) + (int) constant.offset(), bytes);
        List<Object> parts = new ArrayList<>(List.of(ByteBuffer.wrap(bytes)));
        for (Relocation relocation : relocations) {
            long at = relocation.offset() - constant.offset();
            int width = placed.object.relocationTypes().width(relocation.type());
            if (at >= 0 && width > 0 && at <= bytes.length - width && placed.hasSymbol(relocation.symbol())) {
                Arrays.fill(bytes, (int) at, (int) at + width, (byte) 0);
                parts.add(at + " " + targetOf(placed, relocation));
            }
        }
        return parts;
    }

    private static String targetOf(PlacedObject placed, Relocation relocation) {
        int symbol = relocation.symbol();
        int section = placed.symbols.section(symbol);
        long offset = placed.symbols.value(symbol) + relocation.addend();
        if (placed.isGlobal(symbol) || section <= 0) {
            return placed.nameOf(symbol) + "+" + relocation.addend();
        }
        Sections sections = placed.sections;
        if (sections.role(section) == SectionRole.CONSTANTS && offset >= 0 && offset < sections.size(section)) {
            int start = sections.offset(section) + (int) offset;
            int end = NameList.indexOf(
                    sections.file(section), start, sections.offset(section) + (int) sections.size(section), 0);
            return '"' + NameList.decode(sections.file(section), start, Math.max(0, end - start));
        }
        return sections.name(section) + "+" + offset;
    }
}

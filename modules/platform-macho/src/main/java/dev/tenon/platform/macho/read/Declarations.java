package dev.tenon.platform.macho.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.NamePrefix;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Symbols;
import java.util.ArrayList;
import java.util.List;

/**
 * What an object tells the kernel: its external symbols in order, each after its COMDAT if it has one, then the bounds
 * of its sections, then the references that the linker adds.
 */
final class Declarations {
    private static final int MAX_NATURAL_ALIGNMENT = 15;
    private static final NamePrefix TYPE_NAME = NamePrefix.of("__ZTS");

    final SymbolList list;
    /**
     * By symbol, by entry and by piece: its entry, its symbol, and the entry that must win for it to be linked. Each is
     * plus 1, and 0 for none.
     */
    final int[] entries;

    final int[] symbols;
    final int[] groups;
    final int firstImplied;
    final List<Integer> localTypeNames = new ArrayList<>(0);
    boolean hasCommons;
    long commonBytes;

    private final SectionHeaders headers;
    private final SymbolRows rows;
    private final Subsections pieces;

    Declarations(Places places) {
        headers = places.headers();
        rows = places.symbols();
        pieces = places.pieces();

        list = new SymbolList(rows.strings, rows.count);
        entries = new int[rows.count];
        groups = new int[pieces.count];
        for (int symbol = 0; symbol < rows.count; symbol++) {
            int section = rows.sections[symbol];
            // A thread-local's first value goes with the descriptor beside it, whichever copy of that is kept.
            if (rows.isExternal(symbol) && (section <= 0 || !headers.roles[section].isThreadLocal())) {
                declare(symbol, section);
            } else if (section > 0 && rows.startsWith(symbol, TYPE_NAME)) {
                localTypeNames.add(symbol);
            }
        }
        symbols = new int[list.count()];
        for (int symbol = 0; symbol < rows.count; symbol++) {
            if (entries[symbol] > 0) {
                symbols[entries[symbol] - 1] = symbol + 1;
            }
        }
        for (int section = 1; section < headers.count; section++) {
            if (headers.roles[section] == SectionRole.ENUMERATED) {
                CNames.declareBounds(list, headers.names[section]);
            }
        }
        firstImplied = list.count();
    }

    int imply(String name, int binding) {
        return list.add(name, binding | SymbolList.IMPLIED, 0);
    }

    static int kindOf(SectionHeaders headers, int section) {
        if (section <= 0) {
            return section == Symbols.COMMON ? SymbolList.DATA : 0;
        }
        return headers.isCode[section] ? SymbolList.FUNCTION : SymbolList.DATA;
    }

    private void declare(int symbol, int section) {
        int piece = pieces.ofSymbol[symbol];
        boolean leads = pieces.leaders[piece] == symbol + 1;
        boolean grouped = leads && rows.isVague(symbol);
        if (grouped) {
            groups[piece] = add(symbol, rows.nameAt(symbol), SymbolList.COMDAT, 0) + 1;
        }
        int entry = add(symbol, rows.nameAt(symbol), flagsOf(symbol, section), rows.sizes[symbol]);
        entries[symbol] = entry + 1;
        if (grouped) {
            list.setComdat(entry, groups[piece] - 1);
        } else if (leads) {
            groups[piece] = entry + 1;
        } else if ((rows.type(symbol) & MachO.N_TYPE) == MachO.N_INDR) {
            add(symbol, rows.values[symbol], SymbolList.REFERENCE | SymbolList.ALIAS, 0);
        }
    }

    private int add(int symbol, long nameAt, int flags, long size) {
        int length = rows.nameLength(nameAt);
        if (length < 0) {
            throw headers.commands.origin.malformed("the name of symbol " + symbol + " is outside the table of names");
        }
        headers.budget.spend(length);
        int at = (int) nameAt;
        return rows.strings.get(at) == '_'
                ? list.add(at + 1, length - 1, flags, size)
                : list.add(CNames.of(NameList.decode(rows.strings, at, length)), flags, size);
    }

    private int flagsOf(int symbol, int section) {
        int description = rows.description(symbol);
        if (section == Symbols.UNDEFINED) {
            return (description & MachO.N_WEAK_REF) != 0 ? SymbolList.WEAK_REFERENCE : SymbolList.REFERENCE;
        } else if (section == Symbols.INVALID || !SectionRole.isValidSize(rows.sizes[symbol])) {
            throw error(Problem.Kind.MALFORMED_INPUT, symbol, "has an impossible section, type or size");
        }
        int flags = (rows.type(symbol) & MachO.N_PEXT) != 0 ? SymbolList.HIDDEN : 0;
        if (section == Symbols.COMMON) {
            return flags | common(rows.sizes[symbol], (description >>> 8) & 0xf);
        } else if ((description & MachO.N_SYMBOL_RESOLVER) != 0) {
            throw error(Problem.Kind.UNSUPPORTED, symbol, "is a resolver, which only a dynamic library can have");
        }
        boolean descriptor = section > 0 && headers.type(section) == MachO.S_THREAD_LOCAL_VARIABLES;
        flags |= descriptor ? SymbolList.THREAD_LOCAL : kindOf(headers, section);
        flags |= rows.isVague(symbol) ? SymbolList.VAGUE : 0;
        return flags | ((description & MachO.N_WEAK_DEF) != 0 ? SymbolList.WEAK : SymbolList.STRONG);
    }

    /** With no alignment of its own, a common symbol has that of its size. */
    private int common(long size, int alignment) {
        hasCommons = true;
        commonBytes = Math.min(commonBytes + size, Long.MAX_VALUE / 4);
        int natural = Math.min(Long.SIZE - Long.numberOfLeadingZeros(size - 1), MAX_NATURAL_ALIGNMENT);
        return SymbolList.COMMON
                | SymbolList.DATA
                | (alignment != 0 ? alignment : natural) << SymbolList.ALIGNMENT_SHIFT;
    }

    private LinkException error(Problem.Kind kind, int symbol, String what) {
        String name = CNames.of(rows.name(symbol));
        return new LinkException(
                List.of(headers.commands.origin.problem(kind, name, "symbol '" + name + "' " + what)), null);
    }
}

package dev.tenon.lto;

import dev.tenon.lto.BitcodeSymbol.Comdat;
import dev.tenon.lto.BitcodeSymbol.SelectionKind;
import dev.tenon.lto.BitcodeSymbol.Visibility;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The table that LLVM writes for linkers, laid out in {@code llvm/Object/IRSymtab.h}. */
final class SymbolTableBlob {
    private static final int OLDEST_VERSION = 3;
    /** It came with LLVM 23, and differs in that the size of a common symbol has 64 bits. */
    private static final int NEWEST_VERSION = 4;

    private static final int HEADER_SIZE = 76;
    private static final int HEADER_MODULES = 12;
    private static final int HEADER_COMDATS = 20;
    private static final int HEADER_SYMBOLS = 28;
    private static final int HEADER_UNCOMMONS = 36;
    private static final int COMDAT_SIZE = 12;
    private static final int SYMBOL_SIZE = 24;
    /** A row of rare attributes has this much after the size of a common symbol. */
    private static final int UNCOMMON_REST = 20;

    private static final long NO_COMDAT = 0xffffffffL;

    private static final int FB_VISIBILITY = 3;
    private static final int FB_HAS_UNCOMMON = 1 << 2;
    private static final int FB_UNDEFINED = 1 << 3;
    private static final int FB_WEAK = 1 << 4;
    private static final int FB_COMMON = 1 << 5;
    private static final int FB_INDIRECT = 1 << 6;
    private static final int FB_USED = 1 << 7;
    private static final int FB_TLS = 1 << 8;
    private static final int FB_MAY_OMIT = 1 << 9;
    private static final int FB_GLOBAL = 1 << 10;
    private static final int FB_FORMAT_SPECIFIC = 1 << 11;
    private static final int FB_UNNAMED_ADDR = 1 << 12;
    private static final int FB_EXECUTABLE = 1 << 13;

    private static final List<Visibility> VISIBILITIES = List.of(Visibility.values());
    private static final List<SelectionKind> SELECTION_KINDS = List.of(SelectionKind.values());

    private final StringTable strings;
    private final Bytes symbols;
    private final Bytes uncommons;
    private final Comdat[] comdats;
    private final Map<Long, String> sections = new HashMap<>();
    private final int sizeWidth;
    private long nextUncommon;

    SymbolTableBlob(Bytes blob, StringTable strings) {
        this.strings = strings;
        this.symbols = range(blob, HEADER_SYMBOLS, SYMBOL_SIZE, "the list of symbols");
        this.sizeWidth = blob.u32(0) == OLDEST_VERSION ? Integer.BYTES : Long.BYTES;
        this.uncommons = range(blob, HEADER_UNCOMMONS, sizeWidth + UNCOMMON_REST, "the list of rare attributes");
        Bytes table = range(blob, HEADER_COMDATS, COMDAT_SIZE, "the list of comdats");
        this.comdats = new Comdat[table.size() / COMDAT_SIZE];
        for (int i = 0, row = 0; i < comdats.length; i++, row += COMDAT_SIZE) {
            long kind = table.u32(row + 8);
            if (kind >= SELECTION_KINDS.size()) {
                throw table.error(row, "a comdat has the unknown selection kind " + kind);
            }
            comdats[i] = new Comdat(string(table.u64(row)), SELECTION_KINDS.get((int) kind));
        }
    }

    /** Whether the layout is known and all modules are covered, which they are not in files that were joined. */
    static boolean describes(Bytes blob, int moduleCount) {
        return blob.size() >= HEADER_SIZE
                && blob.u32(0) >= OLDEST_VERSION
                && blob.u32(0) <= NEWEST_VERSION
                && blob.u32(HEADER_MODULES + 4) == moduleCount;
    }

    private static Bytes range(Bytes blob, int field, int rowSize, String name) {
        return blob.slice(blob.u32(field), blob.u32(field + 4) * rowSize, name);
    }

    List<BitcodeSymbol> symbols() {
        List<BitcodeSymbol> list = new ArrayList<>(symbols.size() / SYMBOL_SIZE);
        for (int row = 0; row < symbols.size(); row += SYMBOL_SIZE) {
            list.add(symbol(row));
        }
        return list;
    }

    private BitcodeSymbol symbol(int row) {
        long nameReference = symbols.u64(row);
        long irNameReference = symbols.u64(row + 8);
        long comdat = symbols.u32(row + 16);
        int flags = (int) symbols.u32(row + 20);
        if (comdat != NO_COMDAT && comdat >= comdats.length) {
            throw symbols.error(row, "a symbol is in comdat " + comdat + ", and there are " + comdats.length);
        }
        if ((flags & FB_VISIBILITY) >= VISIBILITIES.size()) {
            throw symbols.error(row, "a symbol has the unknown visibility " + (flags & FB_VISIBILITY));
        }
        boolean common = (flags & FB_COMMON) != 0;
        long commonSize = 0;
        long commonAlignment = 0;
        String section = "";
        if ((flags & FB_HAS_UNCOMMON) != 0) {
            long rest = nextUncommon + sizeWidth;
            commonSize = common ? commonSize() : 0;
            commonAlignment = common ? uncommons.u32(rest) : 0;
            section = section(uncommons.u64(rest + 12));
            nextUncommon = rest + UNCOMMON_REST;
        }
        String name = string(nameReference);
        return new ReadSymbol(
                name,
                irNameReference == nameReference ? name : string(irNameReference),
                VISIBILITIES.get(flags & FB_VISIBILITY),
                (flags & FB_UNDEFINED) != 0,
                (flags & FB_WEAK) != 0,
                (flags & FB_GLOBAL) != 0,
                (flags & FB_EXECUTABLE) != 0,
                (flags & FB_TLS) != 0,
                (flags & FB_INDIRECT) != 0,
                (flags & FB_USED) != 0,
                (flags & FB_MAY_OMIT) != 0,
                (flags & FB_UNNAMED_ADDR) != 0,
                (flags & FB_FORMAT_SPECIFIC) != 0,
                common,
                commonSize,
                commonAlignment,
                comdat == NO_COMDAT ? Optional.empty() : Optional.of(comdats[(int) comdat]),
                section);
    }

    private long commonSize() {
        long size = sizeWidth == Long.BYTES ? uncommons.u64(nextUncommon) : uncommons.u32(nextUncommon);
        if (size < 0) {
            throw uncommons.error(nextUncommon, "a common symbol has " + Long.toUnsignedString(size) + " bytes");
        }
        return size;
    }

    private String section(long reference) {
        String section = sections.get(reference);
        if (section == null) {
            section = string(reference);
            sections.put(reference, section);
        }
        return section;
    }

    /** A string's offset is in the low half of the reference, and its size in the high half. */
    private String string(long reference) {
        return strings.get(reference & 0xffffffffL, reference >>> 32);
    }
}

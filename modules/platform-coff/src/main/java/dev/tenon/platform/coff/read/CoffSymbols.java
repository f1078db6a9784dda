package dev.tenon.platform.coff.read;

import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.Symbols;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An object's table of symbols. Auxiliary records have numbers too, and count as symbols that nothing may use. */
public final class CoffSymbols implements Symbols {
    /** Above this, a 16-bit section number is one of the negative ones. */
    private static final int LAST_SMALL_SECTION = 0xfeff;

    private final CoffHeader header;
    private final ByteBuffer file;
    private final CoffSections sections;
    private final int[] sectionOf;
    private final int[] values;
    private final int[] entriesPlusOne;
    /** The global symbols, in order. */
    private int[] globals = new int[16];

    private int globalCount;
    private int[] symbolsPlusOne = {};
    private long @Nullable [] codePlaces;
    private long @Nullable [] dataPlaces;

    CoffSymbols(CoffHeader header, CoffSections sections, Comdats comdats) {
        this.header = header;
        this.file = header.file;
        this.sections = sections;
        sectionOf = new int[header.symbolCount];
        values = new int[sectionOf.length];
        entriesPlusOne = new int[sectionOf.length];
        for (int symbol = 0; symbol < sectionOf.length; symbol++) {
            int last = lastWord(symbol);
            int auxiliaries = last >>> 24;
            if (auxiliaries >= sectionOf.length - symbol) {
                throw header.origin.malformed("the last symbol's auxiliary records are past the end of the table");
            }
            read(symbol, last, comdats);
            for (; auxiliaries > 0; auxiliaries--) {
                sectionOf[++symbol] = INVALID;
            }
        }
    }

    private void read(int symbol, int last, Comdats comdats) {
        int storageClass = last >>> 16 & 0xff;
        int row = row(symbol);
        long fields = file.getLong(row + 8); // Value, SectionNumber
        int small = (int) (fields >>> 32) & 0xffff;
        int section = header.big ? (int) (fields >>> 32) : small > LAST_SMALL_SECTION ? (short) small : small;
        section = section < ABSOLUTE || section >= sections.count() ? INVALID : section;
        values[symbol] = (int) fields;
        boolean external = storageClass == Coff.SYM_CLASS_EXTERNAL || storageClass == Coff.SYM_CLASS_WEAK_EXTERNAL;
        if (external && !isPrivate(symbol, section)) {
            globals = globalCount < globals.length ? globals : Arrays.copyOf(globals, 2 * globalCount);
            globals[globalCount++] = symbol;
            if (section > 0) {
                comdats.noteGlobal(section, symbol);
                sections.noteHasGlobal(section);
            }
        } else if (section == UNDEFINED) {
            section = INVALID;
        } else if (!external && section > 0 && sections.isComdat(section) && isSection(symbol, last)) {
            comdats.noteDefinition(section, row + header.symbolSize);
        }
        sectionOf[symbol] = section;
    }

    /** Only a prefix is looked at, so the name's length is not needed. */
    private boolean isPrivate(int symbol, int section) {
        if (section == UNDEFINED || section == INVALID) {
            return false;
        }
        int at = nameAt(symbol);
        PrivateNames.Kind kind = PrivateNames.kindOf(file, at, file.limit() - at);
        if (kind == PrivateNames.Kind.CONSTANT && section > 0 && sections.isComdat(section)) {
            sections.noteConstant(section);
        }
        // @feat.00 and the like describe the object.
        return kind != PrivateNames.Kind.PUBLIC || (section == ABSOLUTE && file.get(at) == '@');
    }

    boolean isGlobal(int symbol) {
        return Arrays.binarySearch(globals, 0, globalCount, symbol) >= 0;
    }

    private int row(int symbol) {
        return header.symbolTable + symbol * header.symbolSize;
    }

    /** Type, StorageClass and NumberOfAuxSymbols. */
    private int lastWord(int symbol) {
        return file.getInt(row(symbol + 1) - Integer.BYTES);
    }

    /** The position of a symbol's first auxiliary record, which it must have. */
    int auxiliaryAt(int symbol) {
        return row(symbol + 1);
    }

    int auxiliaryCount(int symbol) {
        return Byte.toUnsignedInt(file.get(row(symbol + 1) - 1)); // NumberOfAuxSymbols
    }

    int storageClass(int symbol) {
        return Byte.toUnsignedInt(file.get(row(symbol + 1) - 2));
    }

    private boolean hasFunctionType(int symbol) {
        return (file.getShort(row(symbol + 1) - 4) & 0xf0) == Coff.SYM_TYPE_FUNCTION;
    }

    /** The position of a symbol's name in the file. */
    int nameAt(int symbol) {
        int at = findName(symbol);
        if (at < 0) {
            throw header.origin.malformed("the name of symbol " + symbol + " is outside the table of names");
        }
        return at;
    }

    private int findName(int symbol) {
        int row = row(symbol);
        return file.getInt(row) != 0 || file.getInt(row + 4) == 0
                ? row
                : header.longNameAt(Integer.toUnsignedLong(file.getInt(row + 4)));
    }

    int globalCount() {
        return globalCount;
    }

    int global(int index) {
        return globals[index];
    }

    void move(int symbol, int section, long value) {
        sectionOf[symbol] = section;
        values[symbol] = (int) value;
    }

    void link(int symbol, int entry) {
        entriesPlusOne[symbol] = entry + 1;
        if (entry >= symbolsPlusOne.length) {
            symbolsPlusOne = Arrays.copyOf(symbolsPlusOne, Math.max(2 * entry, entry + globalCount));
        }
        symbolsPlusOne[entry] = symbol + 1;
    }

    boolean hasLocal(String name) {
        for (int symbol = 0; symbol < count(); symbol++) {
            if (sectionOf[symbol] > 0 && entryOf(symbol) < 0 && name(symbol).equals(name)) {
                return true;
            }
        }
        return false;
    }

    /** Each function's, or each variable's, section and offset in one sorted number. A label does not end a function. */
    private long[] placesOf(boolean code) {
        long[] places = new long[16];
        int found = 0;
        for (int symbol = 0; symbol < count(); symbol++) {
            int section = sectionOf[symbol];
            if (section > 0
                    && values[symbol] != 0
                    && sections.isCode(section) == code
                    && (!code || kind(symbol) == SymbolList.FUNCTION)) {
                places = found < places.length ? places : Arrays.copyOf(places, 4 * found);
                places[found++] = (long) section << Integer.SIZE | value(symbol);
            }
        }
        places = Arrays.copyOf(places, found);
        Arrays.sort(places);
        return places;
    }

    @Override
    public int count() {
        return sectionOf.length;
    }

    @Override
    public String name(int symbol) {
        int at = sectionOf[symbol] == INVALID ? -1 : findName(symbol);
        return at < 0 ? "symbol " + symbol : header.nameAt(at);
    }

    @Override
    public int section(int symbol) {
        return sectionOf[symbol];
    }

    @Override
    public long value(int symbol) {
        return Integer.toUnsignedLong(values[symbol]);
    }

    /** COFF records no sizes, so this is the distance to the next symbol, padding included. */
    @Override
    public long size(int symbol) {
        int section = sectionOf[symbol];
        if (section <= 0) {
            return section == COMMON ? value(symbol) : 0;
        }
        long[] places;
        if (sections.isCode(section)) {
            places = codePlaces = codePlaces == null ? placesOf(true) : codePlaces;
        } else {
            places = dataPlaces = dataPlaces == null ? placesOf(false) : dataPlaces;
        }
        long start = (long) section << Integer.SIZE;
        int next = Arrays.binarySearch(places, start + value(symbol) + 1);
        next = next < 0 ? -next - 1 : next;
        long end = next < places.length ? places[next] - start : Long.MAX_VALUE;
        return Math.max(0, Math.min(end, sections.size(section)) - value(symbol));
    }

    @Override
    public int kind(int symbol) {
        int section = sectionOf[symbol];
        if (section <= 0) {
            return section == COMMON
                    ? SymbolList.DATA
                    : section == UNDEFINED && hasFunctionType(symbol) ? SymbolList.FUNCTION : 0;
        }
        if (!sections.isCode(section)) {
            return SymbolList.DATA;
        }
        boolean local =
                storageClass(symbol) != Coff.SYM_CLASS_EXTERNAL && storageClass(symbol) != Coff.SYM_CLASS_WEAK_EXTERNAL;
        return local && !hasFunctionType(symbol) ? 0 : SymbolList.FUNCTION;
    }

    @Override
    public boolean isSection(int symbol) {
        return isSection(symbol, lastWord(symbol));
    }

    private boolean isSection(int symbol, int last) {
        return (last >>> 16 & 0xff) == Coff.SYM_CLASS_STATIC
                && last >>> 24 > 0
                && values[symbol] == 0
                && (last & 0xf0) != Coff.SYM_TYPE_FUNCTION;
    }

    @Override
    public int entryOf(int symbol) {
        return entriesPlusOne[symbol] - 1;
    }

    @Override
    public int symbolOf(int entry) {
        return entry < symbolsPlusOne.length ? symbolsPlusOne[entry] - 1 : -1;
    }
}

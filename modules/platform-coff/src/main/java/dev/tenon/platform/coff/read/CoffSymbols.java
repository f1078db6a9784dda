package dev.tenon.platform.coff.read;

import dev.tenon.core.link.NameList;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.Symbols;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An object's table of symbols. Auxiliary records have numbers too, and count as symbols that nothing may use. */
public final class CoffSymbols implements Symbols {
    /** Above this, a 16-bit section number is one of the negative ones. */
    private static final int LAST_SMALL_SECTION = 0xfeff;

    /** In place of an entry: the symbol is global, and has yet to be declared. */
    private static final int UNDECLARED = -1;

    private final CoffHeader header;
    private final ByteBuffer file;
    private final CoffSections sections;
    private final int[] sectionOf;
    private final int[] values;
    /** 0 for a local symbol. */
    private final int[] entriesPlusOne;

    /** The global symbols, in order; the first {@link #globalCount} count. */
    private final int[] globals;

    private int globalCount;
    /** The symbols that are not at the start of their sections, which in an object of strings are few. */
    private int[] inner = {};

    private int innerCount;
    private int[] symbolsPlusOne = {};
    private long @Nullable [] codePlaces;
    private long @Nullable [] dataPlaces;

    CoffSymbols(CoffHeader header, CoffSections sections) {
        this.header = header;
        this.file = header.file;
        this.sections = sections;
        sectionOf = new int[header.symbolCount];
        values = new int[sectionOf.length];
        entriesPlusOne = new int[sectionOf.length];
        Arrays.fill(sectionOf, INVALID);
        int[] found = new int[Math.min(sectionOf.length, 64)];
        for (int symbol = 0; symbol < sectionOf.length; ) {
            long tail = tailOf(symbol);
            if (readRow(symbol, tail)) {
                found = globalCount < found.length ? found : Arrays.copyOf(found, sectionOf.length);
                found[globalCount++] = symbol;
            }
            symbol += 1 + auxiliariesIn(tail);
        }
        globals = found;
    }

    /** Says whether the symbol is global: external, and not private. */
    private boolean readRow(int symbol, long tail) {
        if (symbol + auxiliariesIn(tail) >= sectionOf.length) {
            throw header.origin.malformed("the last symbol's auxiliary records are past the end of the table");
        }
        int section = sectionIn(tail);
        place(symbol, section, valueInRow(symbol));
        if (isExternal(tail) && !isPrivate(symbol)) {
            entriesPlusOne[symbol] = UNDECLARED;
            noteGlobal(symbol, section);
            return true;
        } else if (section == UNDEFINED) {
            sectionOf[symbol] = INVALID;
        } else if (section > 0 && isSection(symbol, tail) && sections.isComdat(section)) {
            sections.comdats.noteDefinition(section, symbol);
        }
        return false;
    }

    private boolean isPrivate(int symbol) {
        int section = sectionOf[symbol];
        long head = section == UNDEFINED || section == INVALID ? 0 : NameList.wordAt(file, nameAt(symbol));
        if (section > 0 && PrivateNames.isConstant(head) && sections.isComdat(section)) {
            sections.noteConstant(section);
        }
        // @feat.00 and the like describe the object.
        return PrivateNames.isPrivate(head) || (section == ABSOLUTE && (byte) head == '@');
    }

    private void noteGlobal(int symbol, int section) {
        if (section > 0) {
            sections.comdats.noteGlobal(section, symbol);
            sections.noteHasGlobal(section);
        }
    }

    boolean isGlobal(int symbol) {
        return entriesPlusOne[symbol] != 0;
    }

    private int row(int symbol) {
        return header.symbolTable + symbol * header.symbolSize;
    }

    private int valueInRow(int symbol) {
        return file.getInt(row(symbol) + Coff.SHORT_NAME_SIZE);
    }

    /** The last eight bytes of a row, which end with SectionNumber, Type, StorageClass and NumberOfAuxSymbols. */
    private long tailOf(int symbol) {
        return file.getLong(row(symbol + 1) - Long.BYTES);
    }

    private int sectionIn(long tail) {
        int small = (int) tail >>> Short.SIZE;
        int section = header.big ? (int) tail : small > LAST_SMALL_SECTION ? (short) small : small;
        return section < ABSOLUTE || section > header.sectionCount ? INVALID : section;
    }

    private static boolean hasFunctionType(long tail) {
        return (tail >>> 32 & 0xf0) == Coff.SYM_TYPE_FUNCTION;
    }

    private static int storageClass(long tail) {
        return (int) (tail >>> 48) & 0xff;
    }

    private static boolean isExternal(long tail) {
        return storageClass(tail) == Coff.SYM_CLASS_EXTERNAL || storageClass(tail) == Coff.SYM_CLASS_WEAK_EXTERNAL;
    }

    private static int auxiliariesIn(long tail) {
        return (int) (tail >>> 56);
    }

    /** The position of a symbol's first auxiliary record, which it must have. */
    int auxiliaryAt(int symbol) {
        return row(symbol + 1);
    }

    int auxiliaryCount(int symbol) {
        return auxiliariesIn(tailOf(symbol));
    }

    boolean isWeak(int symbol) {
        return storageClass(tailOf(symbol)) == Coff.SYM_CLASS_WEAK_EXTERNAL;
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
        long name = file.getLong(row);
        return (int) name != 0 || name == 0 ? row : header.longNameAt(name >>> Integer.SIZE);
    }

    /** The global symbol of this rank. */
    int global(int rank) {
        return globals[rank];
    }

    int globalCount() {
        return globalCount;
    }

    void place(int symbol, int section, long value) {
        sectionOf[symbol] = section;
        values[symbol] = (int) value;
        if (value != 0) {
            inner = innerCount < inner.length ? inner : Arrays.copyOf(inner, 4 * innerCount + 16);
            inner[innerCount++] = symbol;
        }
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
        long[] places = new long[innerCount];
        int found = 0;
        for (int i = 0; i < innerCount; i++) {
            int symbol = inner[i];
            int section = sectionOf[symbol];
            if (section > 0 && sections.isCode(section) == code && (!code || kind(symbol) == SymbolList.FUNCTION)) {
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
    public long nameHead(int symbol) {
        int from = sectionOf[symbol] == INVALID ? -1 : findName(symbol);
        return from < 0 ? 0 : NameList.wordAt(file, from);
    }

    @Override
    public int copyName(int symbol, int most, ByteBuffer to, int at) {
        int from = sectionOf[symbol] == INVALID ? -1 : findName(symbol);
        return from < 0 ? 0 : NameList.copy(file, from, Math.min(most, header.nameLimit(from) - from), to, at);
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
                    : section == UNDEFINED && hasFunctionType(tailOf(symbol)) ? SymbolList.FUNCTION : 0;
        }
        if (!sections.isCode(section)) {
            return SymbolList.DATA;
        }
        long tail = tailOf(symbol);
        return isExternal(tail) || hasFunctionType(tail) ? SymbolList.FUNCTION : 0;
    }

    @Override
    public boolean isSection(int symbol) {
        return isSection(symbol, tailOf(symbol));
    }

    private boolean isSection(int symbol, long tail) {
        return storageClass(tail) == Coff.SYM_CLASS_STATIC
                && auxiliariesIn(tail) > 0
                && values[symbol] == 0
                && !hasFunctionType(tail);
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

package dev.tenon.platform.macho.read;

import dev.tenon.core.link.NameList;
import dev.tenon.jitlink.object.Symbols;
import java.nio.ByteBuffer;

/** The file's symbols, then one for each piece of a section, then the names that the object needs without saying so. */
public final class MachOSymbols implements Symbols {
    private final SectionHeaders headers;
    private final SymbolRows rows;
    private final Subsections pieces;
    private final Declarations declarations;
    private final int firstImplied;

    MachOSymbols(Places places, Declarations declarations) {
        this.headers = places.headers();
        this.rows = places.symbols();
        this.pieces = places.pieces();
        this.declarations = declarations;
        firstImplied = pieces.symbolOf(pieces.count);
    }

    int symbolOfImplied(int entry) {
        return firstImplied + entry - declarations.firstImplied;
    }

    @Override
    public int count() {
        return symbolOfImplied(declarations.list.count());
    }

    @Override
    public String name(int symbol) {
        if (symbol >= rows.count) {
            return isSection(symbol) ? "" : declarations.list.names().get(entryOf(symbol));
        }
        String name = rows.name(symbol);
        return name.startsWith("_") ? name.substring(1) : name;
    }

    /** Where a name begins in the file's strings, after its underscore; or -1. */
    private int plainNameAt(int symbol) {
        int at = symbol < rows.count ? rows.nameAt(symbol) : -1;
        if (at < 0 || at >= rows.strings.limit()) {
            return -1;
        }
        return rows.strings.get(at) == '_' ? at + 1 : at;
    }

    @Override
    public long nameHead(int symbol) {
        int from = plainNameAt(symbol);
        return from < 0 ? 0 : NameList.wordAt(rows.strings, from);
    }

    @Override
    public int copyName(int symbol, int most, ByteBuffer to, int at) {
        int from = plainNameAt(symbol);
        return from < 0 ? 0 : NameList.copy(rows.strings, from, most, to, at);
    }

    @Override
    public int section(int symbol) {
        if (symbol >= rows.count) {
            return isSection(symbol) ? symbol - rows.count + 1 : UNDEFINED;
        }
        int section = rows.sections[symbol];
        if (section <= 0) {
            return section;
        }
        return pieces.ofSymbol[symbol] != 0 ? pieces.ofSymbol[symbol] : pieces.first(section);
    }

    @Override
    public long value(int symbol) {
        return symbol < rows.count ? rows.values[symbol] - pieces.starts[pieces.ofSymbol[symbol]] : 0;
    }

    @Override
    public long size(int symbol) {
        return symbol < rows.count ? rows.sizes[symbol] : 0;
    }

    /** A thread-local's symbol is its descriptor, which is data like any other. */
    @Override
    public int kind(int symbol) {
        return symbol < rows.count ? Declarations.kindOf(headers, rows.sections[symbol]) : 0;
    }

    @Override
    public boolean isSection(int symbol) {
        return symbol >= rows.count && symbol < firstImplied;
    }

    @Override
    public int entryOf(int symbol) {
        if (symbol < rows.count) {
            return declarations.entries[symbol] - 1;
        }
        return symbol < firstImplied ? -1 : declarations.firstImplied + symbol - firstImplied;
    }

    @Override
    public int symbolOf(int entry) {
        return entry < declarations.symbols.length ? declarations.symbols[entry] - 1 : -1;
    }

    boolean hasLocal(String name) {
        for (int symbol = 0; symbol < rows.count; symbol++) {
            if (rows.sections[symbol] > 0 && entryOf(symbol) < 0 && name(symbol).equals(name)) {
                return true;
            }
        }
        return false;
    }
}

package dev.tenon.platform.macho.read;

import dev.tenon.jitlink.object.Relocation;
import org.jspecify.annotations.Nullable;

/** Turns addresses of the file into relocations against pieces, which are an object's own whoever wins their names. */
record Places(SectionHeaders headers, SymbolRows symbols, Subsections pieces) {
    /** No section holds it. */
    static final long NOWHERE = -1;

    /** Returns null if no section holds the address. */
    @Nullable
    Relocation relocation(long offset, int type, long address) {
        int section = headers.containing(address);
        if (section == 0) {
            return null;
        }
        int piece = pieces.at(section, address);
        return new Relocation(offset, type, pieces.symbolOf(piece), address - pieces.address(piece));
    }

    /** The address in the file of a symbol, or of a piece's symbol; or {@link #NOWHERE}. */
    long addressOf(int symbol) {
        if (symbol >= symbols.count) {
            int piece = symbol - symbols.count + 1;
            return piece < pieces.count ? pieces.address(piece) : NOWHERE;
        }
        int section = symbols.sections[symbol];
        return section > 0 ? headers.addresses[section] + symbols.values[symbol] : NOWHERE;
    }
}

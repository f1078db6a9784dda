package dev.tenon.jitlink.object;

import dev.tenon.core.link.NameList;
import dev.tenon.core.link.SymbolList;
import java.nio.ByteBuffer;

/** An object's symbols, local and global, numbered as its relocations name them. */
public interface Symbols {
    // In place of a section's number. Real ones are positive, and below the count of sections.
    int UNDEFINED = 0;
    int ABSOLUTE = -1;
    int COMMON = -2;
    int LARGE_COMMON = -3;
    /** The row is no symbol that a relocation may use. */
    int INVALID = -4;

    int count();

    String name(int symbol);

    /**
     * Lists, in order, the symbols that may name a function, and returns their number: those that say so, and every
     * global definition, since assembly need not say. The array has room for every symbol.
     */
    default int findFunctions(int[] found) {
        int count = 0;
        for (int symbol = 0; symbol < count(); symbol++) {
            if (section(symbol) > 0 && (entryOf(symbol) >= 0 || kind(symbol) == SymbolList.FUNCTION)) {
                found[count++] = symbol;
            }
        }
        return count;
    }

    /** The first bytes of its name, for a {@link NamePrefix}. Any past the name's end are arbitrary. */
    long nameHead(int symbol);

    /** Copies its name as {@link NameList#copy} does. A symbol whose name is not in the input has none to copy. */
    int copyName(int symbol, int most, ByteBuffer to, int at);

    /** The number of the symbol's section, or one of the constants above. */
    int section(int symbol);

    /** Its offset in its section, or its value if it is absolute. */
    long value(int symbol);

    /** 0 if it is not known. Only in a function of known size can an instruction be made to reach further. */
    long size(int symbol);

    /** What it names, as a flag of {@link SymbolList}; or 0. A thread-local has an offset in place of an address. */
    int kind(int symbol);

    /** Whether it stands for its whole section, so that the addend tells what is meant. */
    boolean isSection(int symbol);

    /** Whether it is a function that returns the address that the name is to have. */
    default boolean isIndirect(int symbol) {
        return false;
    }

    /** The entry of a global symbol in the object's {@link SymbolList}; -1 for a local one. */
    int entryOf(int symbol);

    /** The symbol behind an entry, or -1. Every definition has one, but for the bounds of sections. */
    int symbolOf(int entry);
}

package dev.tenon.platform.macho.read;

import dev.tenon.jitlink.object.SectionRole;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The pieces in which an object's sections are placed, numbered from 1. An object may allow a cut at each symbol. That
 * costs time, so cuts are made only where a piece may be left out: around what another object may define too, and
 * everywhere if unused code is stripped.
 */
final class Subsections {
    /** One more than the last piece's number. */
    int count = 1;

    // By piece.
    int[] sections;
    long[] starts;
    /** The one symbol in a piece that goes if another object's copy is kept, plus 1; or 0. */
    int[] leaders;

    final BitSet retained = new BitSet(0);
    /** By symbol: its piece, if it lies in a section. */
    final int[] ofSymbol;

    private final SectionHeaders headers;
    private final SymbolRows symbols;
    private final int[] firstPieces;

    Subsections(SectionHeaders headers, SymbolRows symbols, boolean atEverySymbol) {
        this.headers = headers;
        this.symbols = symbols;
        sections = new int[headers.count];
        starts = new long[headers.count];
        leaders = new int[headers.count];
        ofSymbol = new int[symbols.count];
        firstPieces = new int[headers.count + 1];
        int[] inOrder = symbols.inOrder;
        for (int section = 1, from = 0; section < headers.count; section++) {
            int to = from;
            while (to < inOrder.length && symbols.sections[inOrder[to]] == section) {
                to++;
            }
            firstPieces[section] = count;
            cut(section, from, to, atEverySymbol);
            from = to;
        }
        firstPieces[headers.count] = count;
    }

    private void cut(int section, int from, int to, boolean atEverySymbol) {
        int[] inOrder = symbols.inOrder;
        boolean mayCut = mayCut(section) && !(headers.roles[section].runsAtStartOrExit() && splitsAPointer(from, to));
        begin(section, 0);
        for (int i = from; i < to; i++) {
            int symbol = inOrder[i];
            long place = symbols.place(symbol);
            boolean firstHere = i == from || symbols.place(inOrder[i - 1]) < place;
            if (mayCut && firstHere && symbols.startsAtom(symbol)) {
                boolean alone =
                        i + 1 == to || (symbols.startsAtom(inOrder[i + 1]) && symbols.place(inOrder[i + 1]) > place);
                boolean leads = alone && symbols.isWeak(symbol);
                if (place > 0 && (atEverySymbol || leads || leaders[count - 1] != 0)) {
                    begin(section, place);
                }
                leaders[count - 1] = leads ? symbol + 1 : 0;
            }
            ofSymbol[symbol] = count - 1;
            if ((symbols.description(symbol) & (MachO.N_NO_DEAD_STRIP | MachO.REFERENCED_DYNAMICALLY)) != 0) {
                retained.set(count - 1);
            }
        }
    }

    private boolean mayCut(int section) {
        SectionRole role = headers.roles[section];
        return headers.commands.hasSubsections()
                && role != SectionRole.EH_FRAME
                && !role.isThreadLocal()
                && SectionRoles.constantWidth(headers.type(section)) == 0;
    }

    private boolean splitsAPointer(int from, int to) {
        for (int i = from; i < to; i++) {
            if (symbols.place(symbols.inOrder[i]) % Long.BYTES != 0) {
                return true;
            }
        }
        return false;
    }

    private void begin(int section, long start) {
        if (count == sections.length) {
            sections = Arrays.copyOf(sections, 2 * count);
            starts = Arrays.copyOf(starts, 2 * count);
            leaders = Arrays.copyOf(leaders, 2 * count);
        }
        sections[count] = section;
        starts[count++] = start;
    }

    int first(int section) {
        return firstPieces[section];
    }

    int last(int section) {
        return firstPieces[section + 1] - 1;
    }

    long size(int piece) {
        int section = sections[piece];
        return (piece == last(section) ? headers.sizes[section] : starts[piece + 1]) - starts[piece];
    }

    /** The address that a piece has in the file. */
    long address(int piece) {
        return headers.addresses[sections[piece]] + starts[piece];
    }

    /** The piece of a section that holds this address, or the nearest. */
    int at(int section, long address) {
        int first = first(section);
        int last = last(section);
        if (first == last) {
            return first;
        }
        int found = Arrays.binarySearch(starts, first + 1, last + 1, address - headers.addresses[section]);
        return found >= 0 ? found : -found - 2;
    }

    /** Each piece has a symbol, after those of the file. */
    int symbolOf(int piece) {
        return symbols.count + piece - 1;
    }
}

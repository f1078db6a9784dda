package dev.tenon.platform.macho.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.NameList;
import dev.tenon.jitlink.object.NamePrefix;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Symbols;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The file's symbols. Mach-O records no sizes, so each definition is taken to reach to the next. */
final class SymbolRows {
    static final int SIZE = 16;

    private static final NamePrefix MANGLED = NamePrefix.of("__Z");
    private static final int INDEX_BITS = 24;
    private static final long MAX_POSITION = 1L << (Long.SIZE - 1 - INDEX_BITS);

    final int count;
    final ByteBuffer strings;
    /** Those that lie in a loaded section, by section and then by address. */
    final int[] inOrder;

    // By symbol.
    /** A section's number, or one of the constants of {@link Symbols}. */
    final int[] sections;
    /** The offset in that section, or the absolute value. */
    final long[] values;

    final long[] sizes;

    private final SectionHeaders headers;
    /** The first word of each: n_strx, n_type, n_sect and n_desc. */
    private final long[] heads;

    SymbolRows(SectionHeaders headers) {
        this.headers = headers;
        LoadCommands commands = headers.commands;
        count = commands.symbolCount;
        strings = commands.strings;
        heads = new long[count];
        sections = new int[count];
        values = new long[count];
        sizes = new long[count];
        for (int symbol = 0; symbol < count; symbol++) {
            heads[symbol] = commands.file.getLong(commands.symbolTable + symbol * SIZE);
            values[symbol] = commands.file.getLong(commands.symbolTable + symbol * SIZE + 8); // n_value
            sections[symbol] = locate(symbol);
        }
        inOrder = sort();
        measure();
    }

    private int locate(int symbol) {
        int section = (int) (heads[symbol] >>> 40) & 0xff;
        int type = type(symbol) & (MachO.N_STAB | MachO.N_TYPE);
        if (type == MachO.N_SECT && section > 0 && section < headers.count) {
            values[symbol] -= headers.addresses[section];
            return section;
        } else if (type == MachO.N_ABS) {
            return Symbols.ABSOLUTE;
        } else if (!isExternal(symbol) || (type != MachO.N_UNDF && type != MachO.N_INDR)) {
            return Symbols.INVALID;
        } else if (type == MachO.N_UNDF && values[symbol] != 0) {
            sizes[symbol] = values[symbol];
            return Symbols.COMMON;
        }
        return Symbols.UNDEFINED;
    }

    /** One sort of numbers does it: a position that grows from section to section, and then the symbol. */
    private int[] sort() {
        long[] firstPositions = new long[headers.count + 1];
        for (int section = 1; section < headers.count; section++) {
            long size = headers.roles[section] == SectionRole.NONE ? 0 : headers.sizes[section];
            firstPositions[section + 1] = firstPositions[section] + size + 1;
        }
        if (firstPositions[headers.count] > MAX_POSITION || count >>> INDEX_BITS != 0) {
            throw headers.commands.origin.error(
                    Problem.Kind.UNSUPPORTED, "has over 512 GiB of sections, or over 16 million symbols");
        }
        long[] keys = new long[count];
        int placed = 0;
        for (int symbol = 0; symbol < count; symbol++) {
            int section = sections[symbol];
            if (section > 0 && headers.roles[section] != SectionRole.NONE) {
                keys[placed++] = (firstPositions[section] + place(symbol)) << INDEX_BITS | symbol;
            }
        }
        Arrays.sort(keys, 0, placed);
        int[] sorted = new int[placed];
        for (int i = 0; i < placed; i++) {
            sorted[i] = (int) keys[i] & ((1 << INDEX_BITS) - 1);
        }
        return sorted;
    }

    private void measure() {
        int section = 0;
        long next = 0;
        long afterNext = 0;
        for (int i = inOrder.length - 1; i >= 0; i--) {
            int symbol = inOrder[i];
            if (sections[symbol] != section) {
                section = sections[symbol];
                next = headers.sizes[section];
                afterNext = next;
            }
            long place = place(symbol);
            sizes[symbol] = place != values[symbol] ? 0 : (place == next ? afterNext : next) - place;
            if (place < next && startsAtom(symbol)) {
                afterNext = next;
                next = place;
            }
        }
    }

    /** Its offset, or the nearest within its section. An alias with an addend may lie outside. */
    long place(int symbol) {
        return Math.max(0, Math.min(values[symbol], headers.sizes[sections[symbol]]));
    }

    /** Whether the bytes from here on may be moved away from those before. */
    boolean startsAtom(int symbol) {
        return (description(symbol) & MachO.N_ALT_ENTRY) == 0
                && values[symbol] >= 0
                && values[symbol] < headers.sizes[sections[symbol]];
    }

    int type(int symbol) {
        return (int) (heads[symbol] >>> 32) & 0xff;
    }

    int description(int symbol) {
        return (int) (heads[symbol] >>> 48);
    }

    boolean isExternal(int symbol) {
        return (type(symbol) & (MachO.N_STAB | MachO.N_EXT)) == MachO.N_EXT;
    }

    boolean isWeak(int symbol) {
        return (description(symbol) & MachO.N_WEAK_DEF) != 0 && isExternal(symbol);
    }

    /** Whether it is a weak definition of which all copies mean the same: one of C++, or one that may be hidden. */
    boolean isVague(int symbol) {
        return isWeak(symbol) && (startsWith(symbol, MANGLED) || (description(symbol) & MachO.N_WEAK_REF) != 0);
    }

    boolean startsWith(int symbol, NamePrefix prefix) {
        return nameAt(symbol) >= 0 && prefix.matches(NameList.wordAt(strings, nameAt(symbol)));
    }

    /** Not checked. */
    int nameAt(int symbol) {
        return (int) heads[symbol];
    }

    /** The length of the name at this offset, or -1 if there is none. */
    int nameLength(long at) {
        int end = at < 0 || at >= strings.limit() ? -1 : NameList.indexOf(strings, (int) at, strings.limit(), 0);
        return end < 0 ? -1 : end - (int) at;
    }

    String name(int symbol) {
        int length = nameLength(nameAt(symbol));
        return length < 0 ? "symbol " + symbol : NameList.decode(strings, nameAt(symbol), length);
    }
}

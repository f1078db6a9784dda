package dev.tenon.platform.elf.read;

import dev.tenon.core.link.Input;
import dev.tenon.core.link.Limits;
import dev.tenon.core.link.Origin;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * An object's share of an executable's string table: the name of its input, and then those of some of its symbols, each
 * with a zero after it. An executable defines no versions, so {@code name@@version} is there as the plain name.
 */
public final class PackedNames {
    private final Origin input;
    private final int[] symbols;
    private final byte[] bytes;

    /** By place in {@link #symbols}. The last is the end of all. */
    private final int[] starts;

    /** By place, or 0 until it is asked for. */
    private final int[] hashes;

    PackedNames(Origin input, ElfObject object, int[] symbols) {
        this.input = input;
        this.symbols = symbols;
        ElfSymbols table = object.table();
        byte[] title = input.toString().getBytes(StandardCharsets.UTF_8);
        starts = new int[symbols.length + 1];
        hashes = new int[symbols.length];
        starts[0] = title.length + 1;
        for (int i = 0; i < symbols.length; i++) {
            long end = starts[i] + lengthOf(object, symbols[i]) + 1L;
            if (end > Input.MAX_SIZE) {
                throw Limits.exceeded(input, "its names have too many bytes", Input.MAX_SIZE);
            }
            starts[i + 1] = (int) end;
        }
        bytes = Arrays.copyOf(title, starts[symbols.length]);
        for (int i = 0; i < symbols.length; i++) {
            table.strings().get(table.nameAt(symbols[i]), bytes, starts[i], starts[i + 1] - starts[i] - 1);
        }
    }

    private static int lengthOf(ElfObject object, int symbol) {
        ElfSymbols table = object.table();
        int entry = table.entryOf(symbol);
        return entry < 0
                ? table.nameLength(table.nameAt(symbol))
                : object.symbols().names().length(entry);
    }

    @SuppressWarnings("ReferenceEquality") // A kept object keeps its origin.
    boolean areOf(Origin other, int[] listed) {
        return input == other && Arrays.equals(symbols, listed);
    }

    /** Not a copy, and not to be changed. */
    public byte[] bytes() {
        return bytes;
    }

    public int startOf(int place) {
        return starts[place];
    }

    /** See {@link SharedSymbols#hash}. */
    public int hashOf(int place) {
        int hash = hashes[place];
        if (hash == 0) {
            hash = SharedSymbols.hash(bytes, starts[place], starts[place + 1] - 1);
            hashes[place] = hash;
        }
        return hash;
    }

    /** Whether it is {@code name@version}, which no plain reference gets. */
    public boolean hasVersion(int place) {
        for (int at = starts[place] + 1; at < starts[place + 1]; at++) {
            if (bytes[at] == '@') {
                return true;
            }
        }
        return false;
    }
}

package dev.tenon.platform.elf.read;

import dev.tenon.core.link.Input;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.Symbols;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The definitions of a shared library, as an executable that imports them needs to know them. */
public final class SharedSymbols {
    public static final int ABSENT = 0;

    private static final String HASH_TABLE = "its hash table";

    private final DynamicTables tables;
    private final ElfSymbols symbols;
    private final @Nullable ByteBuffer hashes;

    public SharedSymbols(SharedObject library) {
        this(library.tables);
    }

    /** Spares listing the library's names. */
    public SharedSymbols(Input library) {
        this(new DynamicTables(library.buffer(), library.origin()));
    }

    private SharedSymbols(DynamicTables tables) {
        this.tables = tables;
        symbols = tables.symbols;
        hashes = tables.gnuHashTable();
    }

    /** The hash of {@code DT_GNU_HASH}. */
    public static int hash(byte[] text, int from, int to) {
        int hash = 5381;
        int at = from;
        for (; at <= to - 4; at += 4) { // Four steps at once, which do not wait for each other.
            hash = 33 * 33 * 33 * 33 * hash
                    + (33 * 33 * 33 * (text[at] & 0xff)
                            + 33 * 33 * (text[at + 1] & 0xff)
                            + 33 * (text[at + 2] & 0xff)
                            + (text[at + 3] & 0xff));
        }
        for (; at < to; at++) {
            hash = 33 * hash + (text[at] & 0xff);
        }
        return hash;
    }

    /** The symbol that a reference to {@code name} or {@code name@version} gets, or {@link #ABSENT}. */
    public int find(String reference) {
        int whole = find(reference, null);
        int mark = reference.indexOf('@');
        return whole != ABSENT || mark <= 0
                ? whole
                : find(reference.substring(0, mark), reference.substring(reference.lastIndexOf('@') + 1));
    }

    private int find(String name, @Nullable String version) {
        if (hashes == null) {
            for (int symbol = 1; symbol < symbols.count(); symbol++) {
                if (defines(symbol, name, version)) {
                    return symbol;
                }
            }
            return ABSENT;
        }
        byte[] text = name.getBytes(StandardCharsets.UTF_8);
        int hash = hash(text, 0, text.length);
        long buckets = word(hashes, 0);
        long first = word(hashes, 1);
        long bucketsAt = 4 + 2 * word(hashes, 2);
        long symbol = buckets == 0 ? 0 : word(hashes, bucketsAt + Integer.toUnsignedLong(hash) % buckets);
        for (int chained = 0;
                symbol >= Math.max(first, 1) && symbol < symbols.count() && (chained & 1) == 0;
                symbol++) {
            chained = (int) word(hashes, bucketsAt + buckets + symbol - first);
            if ((chained | 1) == (hash | 1) && defines((int) symbol, name, version)) {
                return (int) symbol;
            }
        }
        return ABSENT;
    }

    private long word(ByteBuffer table, long index) {
        return tables.word(table, index * Integer.BYTES, HASH_TABLE);
    }

    private boolean defines(int symbol, String name, @Nullable String version) {
        return isExported(symbol)
                && (version == null ? tables.hiddenVersion(symbol) == null : version.equals(versionOf(symbol)))
                && symbols.name(symbol).equals(name);
    }

    private boolean isExported(int symbol) {
        return symbols.section(symbol) != Symbols.UNDEFINED
                && symbols.binding(symbol) != Elf.STB_LOCAL
                && !symbols.isHidden(symbol);
    }

    public String nameOf(int symbol) {
        return symbols.name(symbol);
    }

    /** Null if it has none. */
    public @Nullable String versionOf(int symbol) {
        String hidden = tables.hiddenVersion(symbol);
        return hidden == null ? tables.defaultVersion(symbol) : tables.isUnversionedAlias(symbol) ? null : hidden;
    }

    public long valueOf(int symbol) {
        return symbols.value(symbol);
    }

    public long sizeOf(int symbol) {
        return symbols.size(symbol);
    }

    /** Whether its value is a number, and no address in the library. */
    public boolean isAbsolute(int symbol) {
        return symbols.section(symbol) == Symbols.ABSOLUTE;
    }

    public boolean isThreadLocal(int symbol) {
        return symbols.kind(symbol) == SymbolList.THREAD_LOCAL;
    }

    /** Assembly need not say what a symbol is. */
    public boolean isFunction(int symbol) {
        int kind = symbols.kind(symbol);
        return kind == SymbolList.FUNCTION || (kind == 0 && tables.isCode(symbols.value(symbol)));
    }

    public boolean isWritable(int symbol) {
        return tables.isWritable(symbols.value(symbol));
    }

    /** Whether the library goes on using its own definition, whatever the executable has. */
    public boolean isProtected(int symbol) {
        return symbols.isProtected(symbol);
    }

    /** All the names of a variable, its own among them. */
    public List<Integer> aliasesOf(int variable) {
        List<Integer> aliases = new ArrayList<>(2);
        for (int symbol = 1; symbol < symbols.count(); symbol++) {
            if (symbols.value(symbol) == symbols.value(variable)
                    && isExported(symbol)
                    && symbols.kind(symbol) == symbols.kind(variable)
                    && !isAbsolute(symbol)) {
                aliases.add(symbol);
            }
        }
        return aliases;
    }
}

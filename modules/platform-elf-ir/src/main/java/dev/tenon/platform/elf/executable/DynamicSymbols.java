package dev.tenon.platform.elf.executable;

import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.SharedSymbols;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code .dynsym}, its hash table and its versions. Imports are hashed like the rest: the loader passes over them. */
final class DynamicSymbols {
    private static final int VER_NDX_GLOBAL = 1;
    private static final int BLOOM_SHIFT = 26;
    private static final int VERSION_ROW = 16;

    /** The linker's symbols. The imports come first, in the order of {@link #imports}. */
    final ObjectSymbols own = new ObjectSymbols(256, new byte[1024], 0);

    private final Map<Imports.Symbol, Integer> imports = new HashMap<>();
    private final List<Integer> versionOfImport = new ArrayList<>();
    private final Map<String, Needed> libraries = new LinkedHashMap<>();
    private int nextVersion = VER_NDX_GLOBAL + 1;

    /** By row of {@link #own}. */
    private int[] ownIndexes = {};

    ByteBuffer symbols = Tables.of(0);
    ByteBuffer hashTable = symbols;
    ByteBuffer versions = symbols;

    /** Names are offsets among the linker's. */
    private record Needed(int name, Map<String, Version> versions) {}

    private record Version(int name, int index) {}

    /** Libraries are loaded in the order in which they are first mentioned. */
    void need(String library) {
        if (!libraries.containsKey(library)) {
            libraries.put(library, new Needed(own.addName(library), new LinkedHashMap<>()));
        }
    }

    /** The address is the one that the executable gives it, or 0. */
    void addImport(Imports.Symbol symbol, long address, Section section) {
        SharedSymbols theirs = symbol.library.symbols;
        need(symbol.library.name);
        versionOfImport.add(indexOfVersion(symbol.library.name, theirs.versionOf(symbol.index)));
        imports.put(symbol, own.globals.count);
        boolean isFunction = theirs.isFunction(symbol.index);
        boolean isCopy = address != 0 && !isFunction;
        int type = isFunction ? Elf.STT_FUNC : theirs.isThreadLocal(symbol.index) ? Elf.STT_TLS : Elf.STT_OBJECT;
        own.addGlobal(
                theirs.nameOf(symbol.index),
                Elf.STB_GLOBAL,
                type,
                isCopy ? section.index() : 0,
                address,
                isCopy ? theirs.sizeOf(symbol.index) : 0);
    }

    private int indexOfVersion(String library, @Nullable String name) {
        if (name == null) {
            return VER_NDX_GLOBAL;
        }
        Map<String, Version> known =
                Objects.requireNonNull(libraries.get(library)).versions();
        Version version = known.get(name);
        if (version == null) {
            version = new Version(own.addName(name), nextVersion++);
            known.put(name, version);
        }
        return version.index();
    }

    /** Comes after all imports. */
    void addExport(String name, int type, Section section, long address) {
        own.addGlobal(name, Elf.STB_GLOBAL, type, section == Section.NULL ? Elf.SHN_ABS : section.index(), address, 0);
    }

    /** Sorts the symbols by their buckets, as the hash table wants them. */
    void build(SymbolTables tables) {
        int count = tables.count - tables.firstGlobal;
        int buckets = count / 4 + 1;
        long[] bloom = new long[Integer.highestOneBit(count / 4 + 1)];
        int[] next = new int[buckets + 1];
        for (ObjectSymbols owner : tables.owners) {
            for (int row = 0; row < owner.globals.count; row++) {
                int hash = owner.hashes[row];
                next[Integer.remainderUnsigned(hash, buckets) + 1]++;
                bloom[(hash >>> 6) & (bloom.length - 1)] |= 1L << hash | 1L << (hash >>> BLOOM_SHIFT);
            }
        }
        int[] table = new int[buckets + count];
        next[0] = 1;
        for (int bucket = 0; bucket < buckets; bucket++) {
            table[bucket] = next[bucket + 1] == 0 ? 0 : next[bucket];
            next[bucket + 1] += next[bucket];
        }
        place(tables, count, next, table);
        hashTable = Tables.of(16 + (long) bloom.length * Long.BYTES + (long) table.length * Integer.BYTES);
        hashTable.putInt(buckets).putInt(1).putInt(bloom.length).putInt(BLOOM_SHIFT);
        hashTable.asLongBuffer().put(bloom);
        hashTable.asIntBuffer().put(bloom.length * 2, table);
    }

    /** Is given the first index of each bucket and the end of the last, and adds the chains to the buckets' table. */
    private void place(SymbolTables tables, int count, int[] starts, int[] table) {
        int buckets = starts.length - 1;
        int[] next = starts.clone();
        long[] rows = new long[(count + 1) * SymbolRows.WORDS];
        ownIndexes = new int[own.globals.count];
        for (ObjectSymbols owner : tables.owners) {
            int[] indexes = owner.equals(own) ? ownIndexes : null;
            for (int row = 0; row < owner.globals.count; row++) {
                int hash = owner.hashes[row];
                int bucket = Integer.remainderUnsigned(hash, buckets);
                int index = next[bucket]++;
                table[buckets + index - 1] = (hash & ~1) | (index + 1 == starts[bucket + 1] ? 1 : 0);
                owner.globals.copy(row, rows, index);
                if (indexes != null) {
                    indexes[row] = index;
                }
            }
        }
        symbols = Tables.of((long) rows.length * Long.BYTES);
        symbols.asLongBuffer().put(rows);
        short[] numbers = new short[count + 1];
        Arrays.fill(numbers, 1, numbers.length, (short) VER_NDX_GLOBAL);
        for (int row = 0; row < versionOfImport.size(); row++) {
            numbers[ownIndexes[row]] = versionOfImport.get(row).shortValue();
        }
        versions = Tables.of((long) numbers.length * Short.BYTES);
        versions.asShortBuffer().put(numbers);
    }

    int indexOf(Imports.Symbol symbol) {
        return ownIndexes[Objects.requireNonNull(imports.get(symbol))];
    }

    /** For {@code DT_NEEDED}. */
    List<Integer> libraryNames() {
        List<Integer> names = new ArrayList<>();
        for (Needed library : libraries.values()) {
            names.add(own.namesAt + library.name());
        }
        return names;
    }

    int librariesWithVersions() {
        int count = 0;
        for (Needed library : libraries.values()) {
            count += library.versions().isEmpty() ? 0 : 1;
        }
        return count;
    }

    /** An {@code Elf64_Verneed} for each library, and after it an {@code Elf64_Vernaux} for each version. */
    ByteBuffer neededVersions() {
        int left = librariesWithVersions();
        ByteBuffer table = Tables.of((long) (left + nextVersion - VER_NDX_GLOBAL - 1) * VERSION_ROW);
        for (Needed library : libraries.values()) {
            int count = library.versions().size();
            if (count > 0) {
                table.putShort((short) 1).putShort((short) count).putInt(own.namesAt + library.name());
                table.putInt(VERSION_ROW).putInt(--left == 0 ? 0 : (count + 1) * VERSION_ROW);
            }
            for (Map.Entry<String, Version> version : library.versions().entrySet()) {
                table.putInt(olderHash(version.getKey())).putShort((short) 0).putShort((short)
                        version.getValue().index());
                table.putInt(own.namesAt + version.getValue().name()).putInt(--count == 0 ? 0 : VERSION_ROW);
            }
        }
        return table;
    }

    /** The hash of the gABI. */
    private static int olderHash(String name) {
        int hash = 0;
        for (byte letter : name.getBytes(StandardCharsets.UTF_8)) {
            hash = (hash << 4) + (letter & 0xff);
            hash = (hash ^ ((hash >>> 24) & 0xf0)) & 0x0fff_ffff;
        }
        return hash;
    }
}

package dev.tenon.platform.elf.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.Budget;
import dev.tenon.core.link.Limits;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A shared library's tables, found as the dynamic loader finds them: it need not have section headers. */
final class DynamicTables {
    static final int PROGRAM_HEADER_SIZE = 56;
    static final int PT_LOAD = 1;
    private static final int PT_DYNAMIC = 2;
    private static final int PT_TLS = 7;
    private static final int PT_GNU_STACK = 0x6474e551;
    private static final int PT_GNU_RELRO = 0x6474e552;
    private static final int PF_X = 1;
    private static final int PF_W = 2;

    static final long DT_NEEDED = 1;
    private static final long DT_PLTRELSZ = 2;
    private static final long DT_HASH = 4;
    static final long DT_STRTAB = 5;
    static final long DT_SYMTAB = 6;
    private static final long DT_RELA = 7;
    private static final long DT_RELASZ = 8;
    static final long DT_STRSZ = 10;
    private static final long DT_INIT = 12;
    private static final long DT_FINI = 13;
    private static final long DT_SONAME = 14;
    private static final long DT_RPATH = 15;
    private static final long DT_JMPREL = 23;
    private static final long DT_BIND_NOW = 24;
    private static final long DT_INIT_ARRAY = 25;
    private static final long DT_FINI_ARRAY = 26;
    private static final long DT_RUNPATH = 29;
    private static final long DT_FLAGS = 30;
    static final long DT_GNU_HASH = 0x6ffffef5;
    static final long DT_VERSYM = 0x6ffffff0;
    private static final long DT_FLAGS_1 = 0x6ffffffb;
    private static final long DT_VERDEF = 0x6ffffffc;
    static final long DT_VERNEED = 0x6ffffffe;
    private static final long DF_BIND_NOW = 8;
    private static final long DF_1_NOW = 1;
    private static final long DF_1_NODELETE = 8;
    private static final long DF_1_PIE = 0x08000000;
    private static final int VER_NDX_GLOBAL = 1;
    private static final int VERSYM_HIDDEN = 0x8000;
    private static final int TAG_SIZE = 16;
    private static final String HASH_TABLE = "its hash table";
    private static final String VERSIONS = "its table of versions";

    private final ByteBuffer file;
    private final Origin origin;
    final ByteBuffer segments;
    private final Map<Long, Long> tags = new HashMap<>();
    private final Map<Integer, String> versionNames = new HashMap<>();
    private final List<String> needed = new ArrayList<>();
    private final ByteBuffer strings;
    private final @Nullable ByteBuffer versions;

    final ElfSymbols symbols;

    DynamicTables(ByteBuffer file, Origin origin) {
        this.file = file;
        this.origin = origin;
        long headersSize = (long) file.getChar(56) * PROGRAM_HEADER_SIZE; // e_phnum
        segments = slice(file.getLong(32), headersSize, "its table of segments"); // e_phoff
        ByteBuffer dynamic = file.slice(0, 0);
        for (int at = 0; at < segments.limit(); at += PROGRAM_HEADER_SIZE) {
            if (segments.getInt(at) == PT_DYNAMIC) {
                dynamic = contentsOf(at);
            } else if (segments.getInt(at) == PT_LOAD) {
                contentsOf(at); // The loader would map what is missing, and die of SIGBUS.
            }
        }
        List<Long> neededAt = readTags(dynamic);
        strings = table(DT_STRTAB, required(DT_STRSZ, "the size of its names"), "its table of names");
        if (strings.limit() == 0 || strings.get(strings.limit() - 1) != 0) {
            throw corrupt("its last name has no end");
        }
        long count = countSymbols();
        symbols = new ElfSymbols(
                table(DT_SYMTAB, count * ElfSymbols.ROW, "its table of symbols"), strings, Integer.MAX_VALUE);
        versions = tags.containsKey(DT_VERSYM) ? table(DT_VERSYM, count * Short.BYTES, VERSIONS) : null;
        Budget budget = new Budget(origin, file.limit());
        if (tags.containsKey(DT_VERDEF)) {
            readVersionNames(from(DT_VERDEF, VERSIONS), budget);
        }
        Limits.checkDependentLibraries(origin, neededAt.size());
        for (long offset : neededAt) {
            needed.add(string(offset));
            budget.spend(needed.getLast().length());
        }
    }

    private ByteBuffer contentsOf(int segment) {
        return slice(segments.getLong(segment + 8), segments.getLong(segment + 32), "a segment"); // p_offset, p_filesz
    }

    /** Returns where the names of the libraries that it needs are. */
    private List<Long> readTags(ByteBuffer dynamic) {
        List<Long> neededAt = new ArrayList<>();
        for (int at = 0; at <= dynamic.limit() - TAG_SIZE && dynamic.getLong(at) != 0; at += TAG_SIZE) {
            tags.put(dynamic.getLong(at), dynamic.getLong(at + Long.BYTES));
            if (dynamic.getLong(at) == DT_NEEDED) {
                neededAt.add(dynamic.getLong(at + Long.BYTES));
            }
        }
        return neededAt;
    }

    private long required(long tag, String what) {
        Long value = tags.get(tag);
        if (value == null) {
            throw corrupt(what + " is missing");
        }
        return value;
    }

    private ByteBuffer slice(long offset, long size, String what) {
        if (offset < 0 || size < 0 || size > file.limit() - offset) {
            throw corrupt(what + " lies outside the file");
        }
        return file.slice((int) offset, (int) size).order(ByteOrder.LITTLE_ENDIAN);
    }

    private ByteBuffer table(long tag, long size, String what) {
        return slice(offsetOf(required(tag, what)), size, what);
    }

    /** A table whose size only its contents tell. */
    private ByteBuffer from(long tag, String what) {
        return table(tag, file.limit() - offsetOf(required(tag, what)), what);
    }

    /** An unsigned word of such a table. */
    long word(ByteBuffer table, long at, String what) {
        if (at > table.limit() - Integer.BYTES) {
            throw corrupt(what + " runs past the end of the file");
        }
        return Integer.toUnsignedLong(table.getInt((int) at));
    }

    /** The header of the first segment of this type that holds an address, or -1. */
    private int segmentAt(int type, long address) {
        for (int at = 0; at < segments.limit(); at += PROGRAM_HEADER_SIZE) {
            long offset = address - segments.getLong(at + 16); // p_vaddr
            if (segments.getInt(at) == type && offset >= 0 && offset < segments.getLong(at + 40)) { // p_memsz
                return at;
            }
        }
        return -1;
    }

    private long offsetOf(long address) {
        int segment = segmentAt(PT_LOAD, address);
        return segment < 0 ? -1 : address - segments.getLong(segment + 16) + segments.getLong(segment + 8);
    }

    /** Only a hash table tells. The GNU one's last chain ends at the last symbol. */
    private long countSymbols() {
        if (tags.containsKey(DT_HASH)) {
            return word(from(DT_HASH, HASH_TABLE), Integer.BYTES, HASH_TABLE);
        }
        ByteBuffer table = from(DT_GNU_HASH, HASH_TABLE);
        long buckets = word(table, 0, HASH_TABLE);
        long firstHashed = word(table, 4, HASH_TABLE);
        long bucketsAt = 16 + word(table, 8, HASH_TABLE) * Long.BYTES;
        long last = 0;
        for (long i = 0; i < buckets; i++) {
            last = Math.max(last, word(table, bucketsAt + i * Integer.BYTES, HASH_TABLE));
        }
        if (last < firstHashed) {
            return Math.max(countNamedBy(relocations(false)), countNamedBy(relocations(true)));
        }
        while ((word(table, bucketsAt + (buckets + last - firstHashed) * Integer.BYTES, HASH_TABLE) & 1) == 0) {
            last++;
        }
        return last + 1;
    }

    /** With nothing to hash, the symbols that matter are those that relocations name. */
    private static long countNamedBy(ByteBuffer relocations) {
        long count = 1;
        for (int row = 0; row <= relocations.limit() - Elf.RELA_SIZE; row += Elf.RELA_SIZE) {
            count = Math.max(count, Integer.toUnsignedLong(relocations.getInt(row + 12)) + 1);
        }
        return count;
    }

    private void readVersionNames(ByteBuffer definitions, Budget budget) {
        for (long at = 0, step = 1; step > 0; at += step) {
            step = word(definitions, at + 16, VERSIONS); // vd_next
            String name =
                    string(word(definitions, at + word(definitions, at + 12, VERSIONS), VERSIONS)); // vd_aux, vda_name
            budget.spend(name.length());
            versionNames.put((int) definitions.getChar((int) at + 4), name); // vd_ndx
        }
    }

    String string(long offset) {
        if (offset < 0 || offset >= strings.limit()) {
            throw corrupt("a name is outside the table of names");
        }
        int at = (int) offset;
        return NameList.decode(strings, at, NameList.indexOf(strings, at, strings.limit(), 0) - at);
    }

    String soname() {
        return stringOf(DT_SONAME);
    }

    String runPath() {
        return stringOf(runPathTag());
    }

    long runPathTag() {
        return passesOnRunPath() ? DT_RPATH : DT_RUNPATH;
    }

    /** Unlike {@code DT_RUNPATH}, the older tag also serves the dependencies' own searches. */
    boolean passesOnRunPath() {
        return !tags.containsKey(DT_RUNPATH);
    }

    private String stringOf(long tag) {
        Long offset = tags.get(tag);
        return offset == null ? "" : string(offset);
    }

    /** Whether a symbol has a version, which for a reference means that some library had it at link time. */
    boolean hasVersion(int symbol) {
        return versions != null && versions.getChar(symbol * Short.BYTES) > 1;
    }

    List<String> needed() {
        return List.copyOf(needed);
    }

    List<String> initializers() {
        Map<Long, String> names = new TreeMap<>(
                Map.of(DT_INIT, ".init", DT_FINI, ".fini", DT_INIT_ARRAY, ".init_array", DT_FINI_ARRAY, ".fini_array"));
        names.keySet().retainAll(tags.keySet());
        return List.copyOf(names.values());
    }

    boolean isExecutable() {
        return (tags.getOrDefault(DT_FLAGS_1, 0L) & DF_1_PIE) != 0;
    }

    boolean isPermanent() {
        return (tags.getOrDefault(DT_FLAGS_1, 0L) & DF_1_NODELETE) != 0;
    }

    boolean bindsNow() {
        return tags.containsKey(DT_BIND_NOW)
                || (tags.getOrDefault(DT_FLAGS, 0L) & DF_BIND_NOW) != 0
                || (tags.getOrDefault(DT_FLAGS_1, 0L) & DF_1_NOW) != 0;
    }

    /** The relocations that the loader applies at once, or those that it may leave to a first call. */
    ByteBuffer relocations(boolean ofCalls) {
        long tag = ofCalls ? DT_JMPREL : DT_RELA;
        return tags.containsKey(tag)
                ? table(
                        tag,
                        required(ofCalls ? DT_PLTRELSZ : DT_RELASZ, "the size of its relocations"),
                        "a table of relocations")
                : file.slice(0, 0);
    }

    /** What a library that does not say gets depends on the machine. */
    boolean asksForExecutableStack(boolean byDefault) {
        int segment = segmentOf(PT_GNU_STACK);
        return segment < 0 ? byDefault : (segments.getInt(segment + 4) & PF_X) != 0;
    }

    private int segmentOf(int type) {
        for (int at = 0; at < segments.limit(); at += PROGRAM_HEADER_SIZE) {
            if (segments.getInt(at) == type) {
                return at;
            }
        }
        return -1;
    }

    AddressRange extent() {
        long start = Long.MAX_VALUE;
        long end = 0;
        for (int at = 0; at < segments.limit(); at += PROGRAM_HEADER_SIZE) {
            if (segments.getInt(at) == PT_LOAD) {
                start = Math.min(start, segments.getLong(at + 16));
                end = Math.max(end, segments.getLong(at + 16) + segments.getLong(at + 40));
            }
        }
        return new AddressRange(start, end);
    }

    long threadLocalsSize() {
        int segment = segmentOf(PT_TLS);
        return segment < 0 ? 0 : segments.getLong(segment + 40);
    }

    long loadAlignment() {
        return segments.getLong(segmentOf(PT_LOAD) + 48); // p_align
    }

    boolean has(long tag) {
        return tags.containsKey(tag);
    }

    long tag(long tag) {
        return required(tag, "a table");
    }

    int offsetOfTable(long tag) {
        return file.limit() - from(tag, "a table").limit();
    }

    /** Where in the file the values of a tag are. */
    List<Integer> offsetsOfTag(long tag) {
        List<Integer> offsets = new ArrayList<>(1);
        int segment = segmentOf(PT_DYNAMIC);
        ByteBuffer dynamic = contentsOf(segment);
        for (int at = 0; at <= dynamic.limit() - TAG_SIZE && dynamic.getLong(at) != 0; at += TAG_SIZE) {
            if (dynamic.getLong(at) == tag) {
                offsets.add((int) segments.getLong(segment + 8) + at + Long.BYTES);
            }
        }
        return offsets;
    }

    /** The size of the GNU hash table, or 0 if its last chain does not end at the last symbol. */
    int gnuHashSize() {
        ByteBuffer table = from(DT_GNU_HASH, HASH_TABLE);
        long hashed = symbols.count() - word(table, 4, HASH_TABLE);
        long size =
                16 + word(table, 8, HASH_TABLE) * Long.BYTES + (word(table, 0, HASH_TABLE) + hashed) * Integer.BYTES;
        return hashed > 0 && size <= table.limit() && (table.get((int) size - Integer.BYTES) & 1) != 0 ? (int) size : 0;
    }

    /** Null if the library has only the older table. */
    @Nullable
    ByteBuffer gnuHashTable() {
        return tags.containsKey(DT_GNU_HASH) ? from(DT_GNU_HASH, HASH_TABLE) : null;
    }

    boolean isCode(long address) {
        int segment = segmentAt(PT_LOAD, address);
        return segment >= 0 && (segments.getInt(segment + 4) & PF_X) != 0;
    }

    boolean isWritable(long address) {
        int segment = segmentAt(PT_LOAD, address);
        return segment >= 0 && (segments.getInt(segment + 4) & PF_W) != 0 && segmentAt(PT_GNU_RELRO, address) < 0;
    }

    /** The version of a definition that only a reference with that version gets; null for a default one. */
    @Nullable
    String hiddenVersion(int symbol) {
        int version = versions == null ? 0 : versions.getChar(symbol * Short.BYTES);
        return version < VERSYM_HIDDEN ? null : versionNames.getOrDefault(version - VERSYM_HIDDEN, "");
    }

    /** Whether a definition is kept only for programs that were linked before the library had versions. */
    boolean isUnversionedAlias(int symbol) {
        return versions != null && versions.getChar(symbol * Short.BYTES) == (VERSYM_HIDDEN | VER_NDX_GLOBAL);
    }

    /** The version of a definition that a reference with no version gets; null if it has none, or is hidden. */
    @Nullable
    String defaultVersion(int symbol) {
        int version = versions == null ? 0 : versions.getChar(symbol * Short.BYTES);
        return version > VER_NDX_GLOBAL ? versionNames.get(version) : null;
    }

    LinkException corrupt(String how) {
        return origin.malformed("is a shared library that is truncated or corrupt: " + how);
    }
}

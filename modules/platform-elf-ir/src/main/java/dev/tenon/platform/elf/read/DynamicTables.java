package dev.tenon.platform.elf.read;

import dev.tenon.core.LinkException;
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
    private static final int PROGRAM_HEADER_SIZE = 56;
    private static final int PT_LOAD = 1;
    private static final int PT_DYNAMIC = 2;
    private static final int PT_GNU_RELRO = 0x6474e552;
    private static final int PF_W = 2;

    private static final long DT_NEEDED = 1;
    private static final long DT_PLTRELSZ = 2;
    private static final long DT_HASH = 4;
    private static final long DT_STRTAB = 5;
    private static final long DT_SYMTAB = 6;
    private static final long DT_RELA = 7;
    private static final long DT_RELASZ = 8;
    private static final long DT_STRSZ = 10;
    private static final long DT_INIT = 12;
    private static final long DT_FINI = 13;
    private static final long DT_SONAME = 14;
    private static final long DT_RPATH = 15;
    private static final long DT_JMPREL = 23;
    private static final long DT_INIT_ARRAY = 25;
    private static final long DT_FINI_ARRAY = 26;
    private static final long DT_RUNPATH = 29;
    private static final long DT_GNU_HASH = 0x6ffffef5;
    private static final long DT_VERSYM = 0x6ffffff0;
    private static final long DT_FLAGS_1 = 0x6ffffffb;
    private static final long DT_VERDEF = 0x6ffffffc;
    private static final long DF_1_PIE = 0x08000000;
    private static final int VERSYM_HIDDEN = 0x8000;

    private final ByteBuffer file;
    private final Origin origin;
    private final ByteBuffer segments;
    private final Map<Long, Long> tags = new HashMap<>();
    private final Map<Integer, String> versionNames = new HashMap<>();
    private final List<Long> neededAt = new ArrayList<>();
    private final ByteBuffer strings;
    private final @Nullable ByteBuffer versions;

    final ElfSymbols symbols;

    /** A read outside a table throws {@link IndexOutOfBoundsException}, for the caller to report. */
    DynamicTables(ByteBuffer file, Origin origin) {
        this.file = file;
        this.origin = origin;
        segments = slice(file.getLong(32), (long) file.getChar(56) * PROGRAM_HEADER_SIZE); // e_phoff, e_phnum
        for (int at = 0; at < segments.limit(); at += PROGRAM_HEADER_SIZE) {
            if (segments.getInt(at) == PT_DYNAMIC) {
                readTags(contentsOf(at));
            } else if (segments.getInt(at) == PT_LOAD) {
                contentsOf(at); // The loader would map what is missing, and die of SIGBUS.
            }
        }
        strings = slice(offsetOf(required(DT_STRTAB)), required(DT_STRSZ));
        if (strings.get(strings.limit() - 1) != 0) {
            throw corrupt();
        }
        long count = countSymbols();
        symbols = new ElfSymbols(
                slice(offsetOf(required(DT_SYMTAB)), count * ElfSymbols.ROW), strings, null, Integer.MAX_VALUE);
        versions = tags.containsKey(DT_VERSYM) ? slice(offsetOf(required(DT_VERSYM)), count * Short.BYTES) : null;
        if (tags.containsKey(DT_VERDEF)) {
            readVersionNames(from(required(DT_VERDEF)));
        }
    }

    private ByteBuffer contentsOf(int segment) {
        return slice(segments.getLong(segment + 8), segments.getLong(segment + 32)); // p_offset, p_filesz
    }

    private void readTags(ByteBuffer dynamic) {
        for (int at = 0; at < dynamic.limit() && dynamic.getLong(at) != 0; at += 2 * Long.BYTES) {
            tags.put(dynamic.getLong(at), dynamic.getLong(at + Long.BYTES));
            if (dynamic.getLong(at) == DT_NEEDED) {
                neededAt.add(dynamic.getLong(at + Long.BYTES));
            }
        }
    }

    private long required(long tag) {
        Long value = tags.get(tag);
        if (value == null) {
            throw corrupt();
        }
        return value;
    }

    private ByteBuffer slice(long offset, long size) {
        if (offset < 0 || size < 0 || size > file.limit() - offset) {
            throw corrupt();
        }
        return file.slice((int) offset, (int) size).order(ByteOrder.LITTLE_ENDIAN);
    }

    private ByteBuffer from(long address) {
        return slice(offsetOf(address), file.limit() - offsetOf(address));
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
            return Integer.toUnsignedLong(from(required(DT_HASH)).getInt(Integer.BYTES));
        }
        ByteBuffer table = from(required(DT_GNU_HASH));
        int buckets = table.getInt(0);
        int firstHashed = table.getInt(4);
        int bucketsAt = 16 + table.getInt(8) * Long.BYTES;
        int last = 0;
        for (int i = 0; i < buckets; i++) {
            last = Math.max(last, table.getInt(bucketsAt + i * Integer.BYTES));
        }
        if (last < firstHashed) {
            return Math.max(countNamedBy(DT_RELA, DT_RELASZ), countNamedBy(DT_JMPREL, DT_PLTRELSZ));
        }
        while ((table.getInt(bucketsAt + (buckets + last - firstHashed) * Integer.BYTES) & 1) == 0) {
            last++;
        }
        return last + 1L;
    }

    /** With nothing to hash, the symbols that matter are those that relocations name. */
    private long countNamedBy(long tableTag, long sizeTag) {
        long count = 1;
        if (tags.containsKey(tableTag)) {
            ByteBuffer table = slice(offsetOf(required(tableTag)), required(sizeTag));
            for (int row = 0; row < table.limit(); row += Elf.RELA_SIZE) {
                count = Math.max(count, Integer.toUnsignedLong(table.getInt(row + 12)) + 1);
            }
        }
        return count;
    }

    private void readVersionNames(ByteBuffer definitions) {
        for (int at = 0, step = 1; step > 0; at += step) {
            int name = definitions.getInt(at + definitions.getInt(at + 12)); // vd_aux, vda_name
            versionNames.put((int) definitions.getChar(at + 4), string(name)); // vd_ndx
            step = definitions.getInt(at + 16); // vd_next
        }
    }

    private String string(long offset) {
        int at = (int) Math.min(offset, Integer.MAX_VALUE);
        int end = NameList.indexOf(strings, at, strings.limit(), 0);
        if (end < 0) {
            throw corrupt();
        }
        return NameList.decode(strings, at, end - at);
    }

    String soname() {
        return tags.containsKey(DT_SONAME) ? string(required(DT_SONAME)) : "";
    }

    String runPath() {
        long tag = tags.containsKey(DT_RUNPATH) ? DT_RUNPATH : DT_RPATH;
        return tags.containsKey(tag) ? string(required(tag)) : "";
    }

    /** Whether a symbol has a version, which for a reference means that some library had it at link time. */
    boolean hasVersion(int symbol) {
        return versions != null && versions.getChar(symbol * Short.BYTES) > 1;
    }

    List<String> needed() {
        List<String> needed = new ArrayList<>();
        for (long offset : neededAt) {
            needed.add(string(offset));
        }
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

    LinkException corrupt() {
        return origin.malformed("is a shared library that is truncated, or whose dynamic tables are corrupt");
    }
}

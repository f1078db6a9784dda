package dev.tenon.platform.elf.read;

import dev.tenon.core.link.Budget;
import dev.tenon.core.link.Origin;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An object's section headers. Each is read many times, and an array's element costs a fraction of a buffer's. */
public final class ElfSections implements Sections {
    private static final int ROW = 64;
    private static final int WORDS = ROW / Long.BYTES;

    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0).order(ByteOrder.LITTLE_ENDIAN);

    private final ByteBuffer file;
    private final LongBuffer fileWords;
    private final Origin origin;
    private final long[] words;
    private final int count;
    private final byte[] names;

    /** For reading the object, and nothing later. */
    final Budget budget;

    // By section. They are filled in as the object is read.
    final SectionRole[] roles;
    /** The section that holds its relocations, or 0. */
    final int[] relocationSections;

    /** Whether any section has {@code SHF_LINK_ORDER}. */
    boolean hasLinkOrder;

    /** The entry of its COMDAT group plus one. */
    private int @Nullable [] groups;

    private @Nullable ByteBuffer @Nullable [] decodedRelocations;

    ElfSections(ByteBuffer file, Origin origin) {
        this.file = file;
        fileWords = file.asLongBuffer();
        this.origin = origin;
        budget = new Budget(origin, file.limit());
        long offset = file.getLong(40); // e_shoff
        long sizes = file.getLong(56);
        char rowSize = (char) (sizes >>> 16); // e_shentsize
        char rowCount = (char) (sizes >>> 32); // e_shnum
        char nameRow = (char) (sizes >>> 48); // e_shstrndx
        if (offset < ElfFormat.HEADER_SIZE || offset > file.limit() - ROW || rowSize != ROW) {
            throw origin.malformed(
                    "is truncated or corrupt: its section headers are not within its " + file.limit() + " bytes");
        }
        int table = (int) offset;
        // With very many sections, the two numbers that do not fit the file's header are in the first section's.
        long rows = rowCount != 0 ? rowCount : file.getLong(table + 32);
        int nameTable = nameRow != Elf.SHN_XINDEX ? nameRow : file.getInt(table + 40);
        if (rows < 1 || rows > (file.limit() - table) / ROW) {
            throw origin.malformed("is truncated or corrupt: its " + rows + " section headers do not fit in it");
        }
        count = (int) rows;
        words = wordsAt(table, count * WORDS);
        if (nameTable <= 0 || nameTable >= count || !isInFile(nameTable) || !endsWithZero(nameTable)) {
            throw origin.malformed("its table of section names is corrupt");
        }
        names = new byte[(int) size(nameTable)];
        file.get(offset(nameTable), names);
        roles = new SectionRole[count];
        relocationSections = new int[count];
    }

    /** Copies words that are known to lie in the file. A buffer for each table would cost a fresh JVM more than that. */
    long[] wordsAt(int offset, int length) {
        if (offset % Long.BYTES != 0) {
            return Words.of(file.slice(offset, length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN), length);
        }
        long[] copy = new long[length];
        fileWords.get(offset / Long.BYTES, copy, 0, length);
        return copy;
    }

    ByteBuffer file() {
        return file;
    }

    @Override
    public Origin origin() {
        return origin;
    }

    @Override
    public int count() {
        return count;
    }

    public int type(int section) {
        return (int) (words[section * WORDS] >>> 32); // sh_type
    }

    public long flags(int section) {
        return words[section * WORDS + 1]; // sh_flags
    }

    /** Valid once {@link #checkIsInFile} has passed. */
    @Override
    public int offset(int section) {
        return (int) words[section * WORDS + 3]; // sh_offset
    }

    @Override
    public long size(int section) {
        return words[section * WORDS + 4]; // sh_size
    }

    int link(int section) {
        return (int) words[section * WORDS + 5]; // sh_link
    }

    int info(int section) {
        return (int) (words[section * WORDS + 5] >>> 32); // sh_info
    }

    @Override
    public long alignment(int section) {
        long alignment = words[section * WORDS + 6]; // sh_addralign
        return alignment == 0 ? 1 : alignment;
    }

    public long entrySize(int section) {
        return words[section * WORDS + 7]; // sh_entsize
    }

    public ByteBuffer contents(int section) {
        checkIsInFile(section);
        return file.slice(offset(section), (int) size(section)).order(ByteOrder.LITTLE_ENDIAN);
    }

    private boolean isInFile(int section) {
        long offset = words[section * WORDS + 3];
        return offset >= 0 && size(section) >= 0 && size(section) <= file.limit() - offset;
    }

    void checkIsInFile(int section) {
        if (!isInFile(section)) {
            throw malformed(section, "the section lies outside the file, which is truncated or corrupt");
        }
    }

    boolean endsWithZero(int section) {
        return size(section) > 0 && file.get(offset(section) + (int) size(section) - 1) == 0;
    }

    /** A name that lies outside the table counts as the empty one at its end. */
    private int nameAt(int section) {
        int offset = (int) words[section * WORDS]; // sh_name
        return offset < 0 || offset >= names.length ? names.length - 1 : offset;
    }

    @Override
    public String name(int section) {
        int at = nameAt(section);
        int end = at;
        while (names[end] != 0) {
            end++;
        }
        return new String(names, at, end - at, StandardCharsets.UTF_8);
    }

    /** A letter of the name, up to and including the zero that ends it. */
    int nameLetter(int section, int index) {
        return names[nameAt(section) + index];
    }

    public boolean nameStartsWith(int section, String prefix) {
        int at = nameAt(section);
        for (int i = 0; i < prefix.length(); i++) {
            if (names[at + i] != prefix.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    boolean nameIs(int section, String name) {
        return nameStartsWith(section, name) && nameLetter(section, name.length()) == 0;
    }

    /** Whether the name is this one, or this one with a dot and more after it. */
    boolean nameIsUnder(int section, String name) {
        return nameStartsWith(section, name)
                && (nameLetter(section, name.length()) == 0 || nameLetter(section, name.length()) == '.');
    }

    @Override
    public ByteBuffer file(int section) {
        return file;
    }

    @Override
    public SectionRole role(int section) {
        return roles[section];
    }

    @Override
    public boolean hasContents(int section) {
        return type(section) != Elf.SHT_NOBITS && (roles[section] != SectionRole.NONE || isInFile(section));
    }

    void join(int section, int groupEntry) {
        groups = groups == null ? new int[count] : groups;
        groups[section] = groupEntry + 1;
    }

    @Override
    public boolean hasTies() {
        return groups != null || hasLinkOrder;
    }

    @Override
    public int comdatOf(int section) {
        return groups == null ? -1 : groups[section] - 1;
    }

    @Override
    public int described(int section) {
        int link = !hasLinkOrder || (flags(section) & Elf.SHF_LINK_ORDER) == 0 ? 0 : link(section);
        return link > 0 && link < count ? link : 0;
    }

    @Override
    public boolean isRetained(int section) {
        return (flags(section) & Elf.SHF_GNU_RETAIN) != 0;
    }

    @Override
    public boolean isUnwindData(int section) {
        return roles[section] == SectionRole.EH_FRAME
                || (roles[section] != SectionRole.CODE && nameIsUnder(section, ".gcc_except_table"));
    }

    @Override
    public long constantWidth(int section) {
        return (flags(section) & (Elf.SHF_MERGE | Elf.SHF_WRITE)) == Elf.SHF_MERGE ? entrySize(section) : 0;
    }

    @Override
    public boolean holdsStrings(int section) {
        return (flags(section) & Elf.SHF_STRINGS) != 0;
    }

    @Override
    public Placement placement(int section) {
        return SectionRoles.placement(this, section);
    }

    @Override
    public boolean hasRelocations(int section) {
        return relocationSections[section] != 0;
    }

    void setDecodedRelocations(int section, ByteBuffer table) {
        decodedRelocations = decodedRelocations == null ? new ByteBuffer[count] : decodedRelocations;
        decodedRelocations[section] = table;
    }

    int relocationCount(int section) {
        ByteBuffer decoded = decodedRelocations == null ? null : decodedRelocations[section];
        return (decoded != null ? decoded.limit() : (int) size(relocationSections[section])) / Elf.RELA_SIZE;
    }

    /** The same for a section that is not loaded, whose relocations nothing has looked at yet. */
    public ByteBuffer relocationsOfUnloaded(int section) {
        int table = relocationSections[section];
        return table == 0 || type(table) == Elf.SHT_REL
                ? NO_BYTES
                : type(table) == Elf.SHT_CREL ? CompactRelocations.decode(this, table) : contents(table);
    }

    /** A loaded section's relocations, as a table of {@code Elf64_Rela}. */
    public ByteBuffer relocationTable(int section) {
        ByteBuffer decoded = decodedRelocations == null ? null : decodedRelocations[section];
        if (decoded != null) {
            return decoded;
        }
        return relocationSections[section] == 0 ? NO_BYTES : contents(relocationSections[section]);
    }

    /** How many words a loaded section's table of {@code Elf64_Rela} has. */
    public int relocationWords(int section) {
        return relocationSections[section] == 0 ? 0 : relocationCount(section) * (Elf.RELA_SIZE / Long.BYTES);
    }

    /** Copies some of them. An object may have thousands of short tables, so this makes no buffer for each. */
    public void copyRelocations(int section, int from, long[] into, int count) {
        int offset = offset(relocationSections[section]);
        if (offset % Long.BYTES == 0 && (decodedRelocations == null || decodedRelocations[section] == null)) {
            fileWords.get(offset / Long.BYTES + from, into, 0, count);
        } else {
            relocationTable(section).asLongBuffer().get(from, into, 0, count);
        }
    }

    @Override
    public List<Relocation> relocations(int section) {
        ByteBuffer table = relocationTable(section);
        List<Relocation> relocations = new ArrayList<>(table.limit() / Elf.RELA_SIZE);
        for (int row = 0; row < table.limit(); row += Elf.RELA_SIZE) {
            relocations.add(new Relocation(
                    table.getLong(row), table.getInt(row + 8), table.getInt(row + 12), table.getLong(row + 16)));
        }
        return relocations;
    }
}

package dev.tenon.platform.elf.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** An object's section headers. Each is read many times, and an array's element costs a fraction of a buffer's. */
public final class Sections {
    private static final int ROW = 64;
    private static final int WORDS = ROW / Long.BYTES;

    private final ByteBuffer file;
    private final Origin origin;
    private final long[] words;
    private final int count;
    private final byte[] names;

    Sections(ByteBuffer file, Origin origin) {
        this.file = file;
        this.origin = origin;
        long offset = file.getLong(40); // e_shoff
        if (offset < ElfFormat.HEADER_SIZE || offset > file.limit() - ROW || file.getShort(58) != ROW) { // e_shentsize
            throw origin.malformed(
                    "is truncated or corrupt: its section headers are not within its " + file.limit() + " bytes");
        }
        int table = (int) offset;
        // With very many sections, the two numbers that do not fit the file's header are in the first section's.
        long rows = file.getChar(60) != 0 ? file.getChar(60) : file.getLong(table + 32); // e_shnum
        int nameTable = file.getChar(62) != Elf.SHN_XINDEX ? file.getChar(62) : file.getInt(table + 40); // e_shstrndx
        if (rows < 1 || rows > (file.limit() - table) / ROW) {
            throw origin.malformed("is truncated or corrupt: its " + rows + " section headers do not fit in it");
        }
        count = (int) rows;
        words = Words.of(file, table, count * WORDS);
        if (nameTable <= 0 || nameTable >= count || !isInFile(nameTable) || !endsWithZero(nameTable)) {
            throw origin.malformed("its table of section names is corrupt");
        }
        names = new byte[(int) size(nameTable)];
        file.get(offset(nameTable), names);
    }

    public ByteBuffer file() {
        return file;
    }

    public Origin origin() {
        return origin;
    }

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
    public int offset(int section) {
        return (int) words[section * WORDS + 3]; // sh_offset
    }

    public long size(int section) {
        return words[section * WORDS + 4]; // sh_size
    }

    public int link(int section) {
        return (int) words[section * WORDS + 5]; // sh_link
    }

    int info(int section) {
        return (int) (words[section * WORDS + 5] >>> 32); // sh_info
    }

    public long alignment(int section) {
        long alignment = words[section * WORDS + 6]; // sh_addralign
        return alignment == 0 ? 1 : alignment;
    }

    public long entrySize(int section) {
        return words[section * WORDS + 7]; // sh_entsize
    }

    ByteBuffer contents(int section) {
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
    public boolean nameIsUnder(int section, String name) {
        return nameStartsWith(section, name)
                && (nameLetter(section, name.length()) == 0 || nameLetter(section, name.length()) == '.');
    }

    public Problem.Place place(int section, long offset) {
        String name = name(section);
        return origin.at(name.isEmpty() ? "section " + section : name, offset);
    }

    LinkException malformed(int section, String message) {
        return error(Problem.Kind.MALFORMED_INPUT, section, message);
    }

    LinkException error(Problem.Kind kind, int section, String message, String... notes) {
        return new LinkException(List.of(new Problem(kind, place(section, 0), "", message, List.of(notes))), null);
    }
}

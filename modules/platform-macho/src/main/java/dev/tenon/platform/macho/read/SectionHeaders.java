package dev.tenon.platform.macho.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Budget;
import dev.tenon.core.link.NameList;
import dev.tenon.jitlink.object.SectionRole;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The sections as the file has them, numbered from 1. All have addresses in one space that starts at 0. */
final class SectionHeaders {
    static final int SIZE = 80;

    private static final int NAME_SIZE = 16;
    private static final int MAX_SECTIONS = 255;

    final LoadCommands commands;
    final ByteBuffer file;
    /** For reading the object, and nothing later. */
    final Budget budget;

    /** One more than the last section's number. */
    final int count;

    // By section.
    final String[] names;
    final SectionRole[] roles;
    final long[] addresses;
    final long[] sizes;
    final int[] flags;
    final boolean[] isCode;

    SectionHeaders(LoadCommands commands) {
        this.commands = commands;
        file = commands.file;
        budget = new Budget(commands.origin, file.limit());
        if (commands.sectionCount > MAX_SECTIONS) {
            throw commands.origin.malformed("has more than 255 sections");
        }
        count = commands.sectionCount + 1;
        names = new String[count];
        roles = new SectionRole[count];
        addresses = new long[count];
        sizes = new long[count];
        flags = new int[count];
        isCode = new boolean[count];
        names[0] = "";
        roles[0] = SectionRole.NONE;
        for (int section = 1; section < count; section++) {
            names[section] = readName(row(section));
            addresses[section] = file.getLong(row(section) + 32); // addr
            sizes[section] = file.getLong(row(section) + 40); // size
            flags[section] = SectionRoles.withImpliedType(names[section], file.getInt(row(section) + 64)); // flags
            isCode[section] = SectionRoles.holdsCode(names[section], flags[section]);
            roles[section] = SectionRoles.of(this, section);
            if (roles[section] != SectionRole.NONE) {
                check(section);
            }
        }
    }

    private int row(int section) {
        return commands.sectionTable + (section - 1) * SIZE;
    }

    /** As assemblers spell it: the segment, a comma, and the section. */
    private String readName(int row) {
        byte[] text = new byte[2 * NAME_SIZE + 1];
        int comma = lengthOfName(row + NAME_SIZE);
        int length = lengthOfName(row);
        file.get(row + NAME_SIZE, text, 0, comma).get(row, text, comma + 1, length);
        text[comma] = ',';
        return new String(text, 0, comma + 1 + length, StandardCharsets.UTF_8);
    }

    private int lengthOfName(int at) {
        int end = NameList.indexOf(file, at, at + NAME_SIZE, 0);
        return end < 0 ? NAME_SIZE : end - at;
    }

    private void check(int section) {
        int power = file.getInt(row(section) + 52); // align
        if (power < 0 || power >= Integer.SIZE || !SectionRole.isValidAlignment(1L << power)) {
            throw malformed(section, "its alignment is " + SectionRole.INVALID_ALIGNMENT);
        } else if (!SectionRole.isValidSize(sizes[section]) || !SectionRole.isValidSize(addresses[section])) {
            throw malformed(section, "its size or its address is " + SectionRole.INVALID_SIZE);
        } else if (hasContents(section) && !commands.isInFile(offset(section), sizes[section])) {
            throw malformed(section, "its contents lie outside the file, which is truncated or corrupt");
        } else if (!hasContents(section) && relocations(section).hasRemaining()) {
            throw malformed(section, "it has relocations, and no contents");
        } else if (sizes[section] % SectionRoles.entrySize(type(section)) != 0) {
            throw malformed(section, "its size is not that of a whole number of entries");
        }
        long rows =
                Math.min(Integer.toUnsignedLong(file.getInt(row(section) + 60)) * Long.BYTES, file.limit()); // nreloc
        budget.spend(rows + (hasContents(section) ? sizes[section] : 0));
    }

    int type(int section) {
        return flags[section] & MachO.SECTION_TYPE;
    }

    int offset(int section) {
        return file.getInt(row(section) + 48); // offset
    }

    /** Assemblers give the descriptors of thread-locals no alignment, and linkers that of a pointer. */
    long alignment(int section) {
        long declared = 1L << file.getInt(row(section) + 52);
        return type(section) == MachO.S_THREAD_LOCAL_VARIABLES ? Math.max(declared, Long.BYTES) : declared;
    }

    boolean hasContents(int section) {
        int type = type(section);
        return type != MachO.S_ZEROFILL && type != MachO.S_GB_ZEROFILL && type != MachO.S_THREAD_LOCAL_ZEROFILL;
    }

    LongBuffer relocations(int section) {
        int offset = file.getInt(row(section) + 56); // reloff
        long size = Integer.toUnsignedLong(file.getInt(row(section) + 60)) * Long.BYTES; // nreloc
        if (size > 0 && !commands.isInFile(offset, size)) {
            throw malformed(section, "its relocations lie outside the file, which is truncated or corrupt");
        }
        return size == 0
                ? Relocations.NO_ROWS
                : file.slice(offset, (int) size).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    }

    /** The first section of this name that is not empty, or 0. */
    int named(String name) {
        for (int section = 1; section < count; section++) {
            if (sizes[section] != 0 && names[section].equals(name)) {
                return section;
            }
        }
        return 0;
    }

    /** The loaded section that holds this address, or 0. */
    int containing(long address) {
        for (int section = 1; section < count; section++) {
            if (Long.compareUnsigned(address - addresses[section], sizes[section]) < 0
                    && roles[section] != SectionRole.NONE) {
                return section;
            }
        }
        return 0;
    }

    LinkException malformed(int section, String message) {
        return error(Problem.Kind.MALFORMED_INPUT, section, 0, message);
    }

    LinkException error(Problem.Kind kind, int section, long offset, String message) {
        return new LinkException(
                List.of(new Problem(kind, commands.origin.at(names[section], offset), "", message, List.of())), null);
    }
}

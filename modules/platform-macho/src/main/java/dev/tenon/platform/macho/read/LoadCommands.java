package dev.tenon.platform.macho.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Where an object's tables are. Their extents have been checked. */
final class LoadCommands {
    static final int HEADER_SIZE = 32;
    static final int CPU_TYPE = 4;

    private static final int SEGMENT_SIZE = 72;
    private static final int SYMTAB_SIZE = 24;
    private static final int LINKER_OPTION_SIZE = 12;

    final ByteBuffer file;
    final Origin origin;
    final MachOMachine types;
    final List<String> linkerOptions = new ArrayList<>(0);
    int sectionTable;
    int sectionCount;
    int symbolTable;
    int symbolCount;
    ByteBuffer strings;

    LoadCommands(ByteBuffer file, Origin origin) {
        this.file = file;
        this.origin = origin;
        types = Objects.requireNonNull(MachOMachine.of(file.getInt(CPU_TYPE)));
        strings = file.slice(0, 0);
        int size = file.getInt(20); // sizeofcmds
        checkIsInFile(HEADER_SIZE, Integer.toUnsignedLong(size), "its load commands");
        int at = HEADER_SIZE;
        for (int left = file.getInt(16); left != 0; left--) { // ncmds
            int room = HEADER_SIZE + size - at;
            int length = room < Long.BYTES ? -1 : file.getInt(at + 4); // cmdsize
            if (length < Long.BYTES || length > room) {
                throw malformed(at, "has an impossible size");
            }
            switch (file.getInt(at)) {
                case MachO.LC_SEGMENT_64 -> readSegment(at, length);
                case MachO.LC_SYMTAB -> readSymbolTable(at, length);
                case MachO.LC_LINKER_OPTION -> readLinkerOption(at, length);
                default -> {}
            }
            at += length;
        }
    }

    boolean hasSubsections() {
        return (file.getInt(24) & MachO.MH_SUBSECTIONS_VIA_SYMBOLS) != 0; // flags
    }

    private void readSegment(int at, int length) {
        int count = length < SEGMENT_SIZE ? -1 : file.getInt(at + 64); // nsects
        if (count < 0 || count > (length - SEGMENT_SIZE) / SectionHeaders.SIZE) {
            throw malformed(at, "has no room for its sections");
        } else if (sectionTable != 0) {
            throw malformed(at, "is a second segment, where an object has one");
        }
        sectionTable = at + SEGMENT_SIZE;
        sectionCount = count;
    }

    private void readSymbolTable(int at, int length) {
        if (length < SYMTAB_SIZE) {
            throw malformed(at, "is too short for a symbol table");
        }
        symbolTable = file.getInt(at + 8); // symoff
        symbolCount = file.getInt(at + 12); // nsyms
        checkIsInFile(symbolTable, Integer.toUnsignedLong(symbolCount) * SymbolRows.SIZE, "its symbols");
        int start = file.getInt(at + 16); // stroff
        int size = file.getInt(at + 20); // strsize
        checkIsInFile(start, Integer.toUnsignedLong(size), "the names of its symbols");
        strings = file.slice(start, size).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void readLinkerOption(int at, int length) {
        if (length < LINKER_OPTION_SIZE) {
            throw malformed(at, "is too short for a linker option");
        }
        int word = at + LINKER_OPTION_SIZE;
        for (int left = file.getInt(at + 8); left != 0; left--) { // count
            int end = NameList.indexOf(file, word, at + length, 0);
            if (end < 0) {
                throw malformed(at, "has a linker option with no end");
            }
            linkerOptions.add(NameList.decode(file, word, end - word));
            word = end + 1;
        }
    }

    boolean isInFile(int offset, long size) {
        return offset >= 0 && size >= 0 && size <= file.limit() - offset;
    }

    private void checkIsInFile(int offset, long size, String what) {
        if (!isInFile(offset, size)) {
            throw origin.malformed(what + " lie outside the file, which is truncated or corrupt");
        }
    }

    private LinkException malformed(int at, String what) {
        return origin.malformed("the load command at offset " + at + " " + what);
    }
}

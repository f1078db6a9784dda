package dev.tenon.plugins.gdb;

import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.GraphSymbol;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.OptionalLong;

/**
 * A copy of a linked ELF object that says where its sections went. gdb relocates the debugging information from that.
 * The tables that are read here were checked when the object was linked.
 */
final class DebugObject {
    private static final int E_SHOFF = 40;
    private static final int E_SHNUM = 60;

    private static final int SECTION_HEADER_SIZE = 64;
    private static final int SH_TYPE = 4;
    private static final int SH_FLAGS = 8;
    private static final int SH_ADDR = 16;
    private static final int SH_OFFSET = 24;
    private static final int SH_SIZE = 32;
    private static final int SH_LINK = 40;
    private static final int SHT_SYMTAB = 2;
    private static final long SHF_ALLOC = 2;

    private static final int SYMBOL_SIZE = 24;
    private static final int ST_SHNDX = 6;
    private static final int ST_VALUE = 8;
    private static final short SHN_ABS = (short) 0xfff1;
    private static final short SHN_COMMON = (short) 0xfff2;

    private final GraphObject object;
    private final ByteBuffer file;

    private DebugObject(GraphObject object) {
        this.object = object;
        file = ByteBuffer.wrap(object.file()).order(ByteOrder.LITTLE_ENDIAN);
    }

    static byte[] of(GraphObject object) {
        DebugObject copy = new DebugObject(object);
        long count = copy.sectionCount();
        for (GraphSection section : object.sections()) {
            if (section.index() < count) { // One that a pass added has no header.
                copy.place(section);
            }
        }
        for (int index = 1; index < count; index++) {
            if (copy.file.getInt(copy.header(index) + SH_TYPE) == SHT_SYMTAB) {
                copy.placeCommons(copy.header(index));
            }
        }
        return copy.file.array();
    }

    private long sectionCount() {
        int count = Short.toUnsignedInt(file.getShort(E_SHNUM));
        return count != 0 || file.getLong(E_SHOFF) == 0 ? count : file.getLong(header(0) + SH_SIZE);
    }

    private int header(int index) {
        return (int) file.getLong(E_SHOFF) + index * SECTION_HEADER_SIZE;
    }

    private void place(GraphSection section) {
        int header = header(section.index());
        OptionalLong address = section.address();
        if (address.isEmpty()) {
            // gdb passes over functions at address 0, unless a section claims to be there.
            file.putLong(header + SH_FLAGS, file.getLong(header + SH_FLAGS) & ~SHF_ALLOC);
            return;
        }
        file.putLong(header + SH_ADDR, address.getAsLong());
        // gdb reads this one from the file too, but does not relocate it.
        if (section.name().equals(".eh_frame")) {
            byte[] linked = section.contents();
            int length = (int) Math.min(linked.length, file.getLong(header + SH_SIZE));
            file.put((int) file.getLong(header + SH_OFFSET), linked, 0, length);
        }
    }

    /** A common symbol has no section to take its address from. */
    private void placeCommons(int table) {
        int names = (int) file.getLong(header(file.getInt(table + SH_LINK)) + SH_OFFSET);
        int start = (int) file.getLong(table + SH_OFFSET);
        long end = start + file.getLong(table + SH_SIZE);
        for (int row = start; row + SYMBOL_SIZE <= end; row += SYMBOL_SIZE) {
            if (file.getShort(row + ST_SHNDX) == SHN_COMMON) {
                OptionalLong address = object.symbol(stringAt(names + file.getInt(row)))
                        .map(GraphSymbol::address)
                        .orElse(OptionalLong.empty());
                file.putShort(row + ST_SHNDX, SHN_ABS).putLong(row + ST_VALUE, address.orElse(0));
            }
        }
    }

    private String stringAt(int start) {
        int end = start;
        while (file.get(end) != 0) {
            end++;
        }
        return new String(file.array(), start, end - start, StandardCharsets.UTF_8);
    }
}

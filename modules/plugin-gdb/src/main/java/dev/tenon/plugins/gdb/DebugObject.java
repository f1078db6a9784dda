package dev.tenon.plugins.gdb;

import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.GraphSymbol;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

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
    private static final int SHT_RELA = 4;
    private static final long SHF_ALLOC = 2;

    private static final int SYMBOL_SIZE = 24;
    private static final int ST_INFO = 4;
    private static final int ST_SHNDX = 6;
    private static final int ST_VALUE = 8;
    private static final int STT_OBJECT = 1;
    private static final int STT_TLS = 6;
    private static final short SHN_UNDEF = 0;
    private static final short SHN_ABS = (short) 0xfff1;
    private static final short SHN_COMMON = (short) 0xfff2;

    private static final int RELOCATION_SIZE = 24;
    private static final int R_TYPE = 8;
    private static final int R_X86_64_DTPOFF64 = 17;
    private static final int R_X86_64_DTPOFF32 = 21;

    /**
     * gdb finds thread-local blocks only through the dynamic loader's files, and for any other object reads the first
     * file's block. With this offset it says that it cannot access the memory, and shows no wrong value.
     */
    private static final long UNREADABLE_OFFSET = 0xdead_0000_0000_0000L;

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
            int type = copy.file.getInt(copy.header(index) + SH_TYPE);
            if (type == SHT_SYMTAB) {
                copy.placeSymbols(copy.header(index));
            } else if (type == SHT_RELA) {
                copy.widenThreadLocalOffsets(copy.header(index));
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
            file.put(start(header), linked, 0, length);
        }
    }

    private void placeSymbols(int table) {
        Map<String, GraphSymbol> globals = new HashMap<>();
        for (GraphSymbol symbol : object.symbols()) {
            if (symbol.isGlobal()) {
                globals.put(symbol.name(), symbol);
            }
        }
        int names = start(header(file.getInt(table + SH_LINK)));
        for (int row = start(table); row + SYMBOL_SIZE <= end(table); row += SYMBOL_SIZE) {
            int type = file.get(row + ST_INFO) & 0xf;
            boolean isLocal = (file.get(row + ST_INFO) & 0xf0) == 0;
            short section = file.getShort(row + ST_SHNDX);
            if (section == SHN_UNDEF) {
                continue;
            }
            if (type == STT_TLS) {
                file.putLong(row + ST_VALUE, UNREADABLE_OFFSET);
            } else if (!isLocal && (type == STT_OBJECT || section == SHN_COMMON)) {
                placeVariable(row, globals.get(stringAt(names + file.getInt(row))));
            }
        }
    }

    /** A common variable has no section, and one that lost to another definition is not where its own section is. */
    private void placeVariable(int row, @Nullable GraphSymbol symbol) {
        if (symbol == null) {
            return;
        }
        OptionalLong section = symbol.section().map(GraphSection::address).orElse(OptionalLong.empty());
        long address = symbol.address().orElse(0);
        if (section.isEmpty() || address != section.getAsLong() + file.getLong(row + ST_VALUE)) {
            file.putShort(row + ST_SHNDX, SHN_ABS).putLong(row + ST_VALUE, address);
        }
    }

    /** gcc relocates only the low half of the eight bytes in which it gives a debugger a thread-local's offset. */
    private void widenThreadLocalOffsets(int table) {
        for (int row = start(table); row + RELOCATION_SIZE <= end(table); row += RELOCATION_SIZE) {
            if (file.getInt(row + R_TYPE) == R_X86_64_DTPOFF32) {
                file.putInt(row + R_TYPE, R_X86_64_DTPOFF64);
            }
        }
    }

    private int start(int header) {
        return (int) file.getLong(header + SH_OFFSET);
    }

    private long end(int header) {
        return start(header) + file.getLong(header + SH_SIZE);
    }

    private String stringAt(int start) {
        int end = start;
        while (file.get(end) != 0) {
            end++;
        }
        return new String(file.array(), start, end - start, StandardCharsets.UTF_8);
    }
}

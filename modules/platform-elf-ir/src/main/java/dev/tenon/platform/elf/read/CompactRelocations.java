package dev.tenon.platform.elf.read;

import dev.tenon.core.Problem;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Expands CREL, in which each relocation is its differences from the one before, into {@code Elf64_Rela} rows. */
final class CompactRelocations {
    private static final int HAS_ADDENDS = 4;
    private static final int SYMBOL_CHANGES = 1;
    private static final int TYPE_CHANGES = 2;
    private static final int ADDEND_CHANGES = 4;
    private static final int FLAG_BITS = 3;

    private final ElfSections sections;
    private final int section;
    private final ByteBuffer in;

    private CompactRelocations(ElfSections sections, int section) {
        this.sections = sections;
        this.section = section;
        in = sections.contents(section);
    }

    static ByteBuffer decode(ElfSections sections, int section) {
        return new CompactRelocations(sections, section).decode();
    }

    private ByteBuffer decode() {
        long header = leb128(false);
        long count = header >>> 3;
        int shift = (int) header & 3;
        if (count > in.remaining() || count > Integer.MAX_VALUE / Elf.RELA_SIZE) {
            throw sections.malformed(section, "it is too short for its " + count + " relocations");
        }
        if ((header & HAS_ADDENDS) == 0 && count > 0) {
            throw sections.error(
                    Problem.Kind.UNSUPPORTED,
                    section,
                    ElfFormat.machineOf(sections.file()).machine().name() + " has no relocations without addends");
        }
        ByteBuffer rows = ByteBuffer.allocate((int) count * Elf.RELA_SIZE).order(ByteOrder.LITTLE_ENDIAN);
        long offset = 0;
        long addend = 0;
        int symbol = 0;
        int type = 0;
        while (rows.hasRemaining()) {
            int first = nextByte();
            offset += (first & 0x7f) >>> FLAG_BITS;
            offset += first >= 0x80 ? leb128(false) << (7 - FLAG_BITS) : 0;
            symbol += (first & SYMBOL_CHANGES) != 0 ? (int) leb128(true) : 0;
            type += (first & TYPE_CHANGES) != 0 ? (int) leb128(true) : 0;
            addend += (first & ADDEND_CHANGES) != 0 ? leb128(true) : 0;
            rows.putLong(offset << shift).putInt(type).putInt(symbol).putLong(addend);
        }
        return rows.flip();
    }

    private int nextByte() {
        if (!in.hasRemaining()) {
            throw sections.malformed(section, "it ends in the middle of a relocation");
        }
        return in.get() & 0xff;
    }

    private long leb128(boolean signed) {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = nextByte();
            value |= (next & 0x7fL) << shift;
            if (next < 0x80) {
                boolean negative = signed && (next & 0x40) != 0 && shift + 7 < Long.SIZE;
                return negative ? value | -1L << (shift + 7) : value;
            }
        }
        throw sections.malformed(section, "it has a number of more than 64 bits");
    }
}

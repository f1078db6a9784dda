package dev.tenon.platform.elf.link;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.FrameRecords;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.relocate.FrameIndex;
import dev.tenon.jitlink.relocate.RelocationContext;
import dev.tenon.jitlink.relocate.Relocator;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.ElfObject;
import dev.tenon.platform.elf.read.ElfSections;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Walks the tables of relocations, which are the same for every machine. */
abstract class ElfRelocator extends Relocator {
    static final int ROW_WORDS = Elf.RELA_SIZE / Long.BYTES;
    /** Rows are copied into an array this many words at a time, which stay in the nearest cache. */
    private static final int MAX_WORDS = 512 * ROW_WORDS;

    final ThreadLocals threadLocals;
    /** Twice the offset of each, and one more once a relocation has been found for it. */
    private long[] functionFields = {};

    private long[] rows = {};

    ElfRelocator(RelocationContext context, ThreadLocals threadLocals) {
        super(context);
        this.threadLocals = threadLocals;
    }

    /** The machine's loop over the first {@code count} words of a table; see {@link #relocateFromInput}. */
    abstract void relocateRows(PlacedObject placed, int section, ByteBuffer out, long[] table, int count);

    private static ElfSections sectionsOf(PlacedObject placed) {
        return ((ElfObject) placed.object).sections();
    }

    /** Copies the next rows of a section's relocations, and returns how many words they are. */
    private int readRows(ElfSections sections, int section, int from, int words) {
        int count = Math.min(words - from, MAX_WORDS);
        rows = rows.length < count ? new long[count] : rows;
        sections.copyRelocations(section, from, rows, count);
        return count;
    }

    @Override
    protected final void relocateFromInput(PlacedObject placed, int section, ByteBuffer out) {
        ElfSections sections = sectionsOf(placed);
        for (int from = 0, words = sections.relocationWords(section); from < words; from += MAX_WORDS) {
            int count = readRows(sections, section, from, words);
            relocateRows(placed, section, out, rows, count);
        }
    }

    @Override
    protected final void describeFrames(PlacedObject placed, int section, FrameIndex frames) {
        int fields = findFunctionFields(placed, section);
        int next = 0;
        ElfSections sections = sectionsOf(placed);
        ByteBuffer file = placed.sections.file(section);
        Relocation.Types types = placed.object.relocationTypes();
        int start = placed.sections.offset(section);
        long end = placed.sections.size(section) - Integer.BYTES;
        int symbolCount = placed.symbols.count();
        for (int word = 0, words = sections.relocationWords(section); word < words; word += ROW_WORDS) {
            int row = word % MAX_WORDS;
            if (row == 0) {
                var _ = readRows(sections, section, word, words);
            }
            long offset = rows[row]; // r_offset
            long info = rows[row + 1]; // r_info
            int width = types.width((int) info);
            int symbol = (int) (info >>> 32);
            boolean inside = offset >= 0 && offset <= end - width && width > 0;
            int field = next < fields && functionFields[next] == 2 * offset
                    ? next
                    : Arrays.binarySearch(functionFields, 0, fields, 2 * offset);
            if (inside && field >= 0 && symbol > 0 && symbol < symbolCount) {
                functionFields[field]++;
                next = field + 1;
                long S = values.array()[symbol];
                int size = file.getInt(start + (int) offset + width);
                if (BatchUnit.isAddress(S)) {
                    frames.add(placed, S + rows[row + 2], size, section, offset - FrameRecords.FUNCTION_FIELD);
                }
            }
        }
    }

    /** Lists where each description names its function, in order, and returns how many there are. */
    private int findFunctionFields(PlacedObject placed, int section) {
        int count = 0;
        for (FrameRecords records = new FrameRecords(placed.sections, section); records.advance(); ) {
            if (records.isDescription()) {
                functionFields =
                        count < functionFields.length ? functionFields : Arrays.copyOf(functionFields, 4 * count + 2);
                functionFields[count++] = 2L * (records.offset() + FrameRecords.FUNCTION_FIELD);
            }
        }
        return count;
    }
}

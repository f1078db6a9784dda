package dev.tenon.platform.elf.link;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.Layout;
import dev.tenon.jitlink.PartMemory;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.FrameRecords;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;

/** Finds which function each frame description is for, and shows them to the unwinder. */
final class FrameIndex {
    private final PartMemory memory;
    private final BitSet functionFields = new BitSet();
    private final Frames own = new Frames();
    private final Frames common = new Frames();
    /** The sizes of the functions in {@link #own}, until that is sorted. */
    private int[] sizes = new int[0];

    private static final class Frames {
        long[] rows = new long[4];
        int count;

        void add(long function, long description) {
            rows = count < rows.length ? rows : Arrays.copyOf(rows, 4 * count);
            rows[count++] = function << 32 | description;
        }
    }

    FrameIndex(PartMemory memory) {
        this.memory = memory;
    }

    void add(PlacedObject placed, int section, SymbolValues values) {
        functionFields.clear();
        for (FrameRecords records = new FrameRecords(placed.sections, section); records.advance(); ) {
            if (records.isDescription()) {
                functionFields.set(records.offset() + FrameRecords.FUNCTION_FIELD);
            }
        }
        ByteBuffer table = placed.object.relocations(section);
        for (int row = 0; row < table.limit(); row += Elf.RELA_SIZE) {
            long offset = table.getLong(row);
            int width = X86Types.width(table.getInt(row + 8));
            int symbol = table.getInt(row + 12);
            boolean inside = offset >= 0 && offset <= placed.sections.size(section) - width - Integer.BYTES;
            if (inside
                    && width > 0
                    && functionFields.get((int) offset)
                    && symbol > 0
                    && symbol < placed.symbols.count()) {
                functionFields.clear((int) offset);
                long S = values.array()[symbol];
                int size = placed.sections.file().getInt(placed.sections.offset(section) + (int) offset + width);
                // An empty function has the address of the next one, and must not hide it.
                if (BatchUnit.isAddress(S) && size > 0) {
                    add(placed, S + table.getLong(row + 16), size, placed.offsets[section] + offset);
                }
            }
        }
    }

    private void add(PlacedObject placed, long function, int size, long field) {
        long description = field - FrameRecords.FUNCTION_FIELD;
        if (memory.contains(placed.run, Layout.CODE, function)) {
            own.add(function - memory.start(Layout.CODE), description);
            sizes = sizes.length < own.count ? Arrays.copyOf(sizes, own.rows.length) : sizes;
            sizes[own.count - 1] = size;
        } else if (placed.object.isEager() && memory.contains(memory.commonRun(), Layout.CODE, function)) {
            common.add(function - memory.start(Layout.CODE), description);
        }
    }

    /** The functions that the object being written describes, by address. */
    void addFunctionsTo(Map<Long, Long> sizeByAddress) {
        for (int i = 0; i < own.count; i++) {
            sizeByAddress.putIfAbsent(memory.start(Layout.CODE) + (own.rows[i] >>> 32), (long) sizes[i]);
        }
    }

    void forgetOwn() {
        own.count = 0;
    }

    void describe(int run) {
        describe(run, own);
    }

    void describeCommonRun() {
        describe(memory.commonRun(), common);
    }

    private void describe(int run, Frames frames) {
        if (frames.count > 0) {
            Arrays.sort(frames.rows, 0, frames.count);
            memory.describeFrames(run, frames.rows, frames.count);
            frames.count = 0;
        }
    }
}

package dev.tenon.jitlink.memory;

import static dev.tenon.jitlink.memory.Layout.CODE;
import static dev.tenon.jitlink.memory.Layout.CONSTANTS;
import static dev.tenon.jitlink.memory.Layout.DATA;
import static dev.tenon.jitlink.memory.Layout.SEGMENTS;
import static dev.tenon.jitlink.memory.Layout.ZEROS;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.link.AddressRange;
import dev.tenon.host.AddressNames;
import dev.tenon.host.Alignment;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.CodeMemory.Need;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.DynamicLoader.TlsBlock;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind one {@link Layout}. A unit's slice goes back with the unit; the common slice, and whatever was
 * added later, with the last unit.
 */
public final class PartMemory {
    private final CodeMemory memory;
    private final Layout layout;
    private final Block[] blocks = new Block[SEGMENTS];
    /** Where each segment begins in its block. Data and zeros share one, as they do natively. */
    private final long[] origins = new long[SEGMENTS];

    private final ArrayList<Block> additions = new ArrayList<>(0);
    private final List<Runnable> companions = new ArrayList<>(0);
    private final List<Block> addedCode = new ArrayList<>(0);

    private final @Nullable AddressNames names;
    /** By slice: its run of names. */
    private final int[] runs;

    /** The slices whose code has been freed before the rest. */
    private volatile @Nullable BitSet withoutCode;

    private int live;
    private int leaving;
    private boolean whole = true;

    /**
     * The layout's last slice is the common one.
     *
     * @param apart see {@link CodeMemory#allocateApart}
     */
    public PartMemory(CodeMemory memory, CodeMemory.Reach reach, boolean apart, Layout layout) {
        this.memory = memory;
        this.layout = layout;
        runs = new int[layout.slices()];
        origins[ZEROS] = Alignment.roundUp(layout.size(DATA), layout.alignment(ZEROS));
        long dataAlignment = Math.max(layout.alignment(DATA), layout.alignment(ZEROS));
        List<Need> needs = List.of(
                new Need(Pool.CODE, layout.size(CODE), layout.alignment(CODE)),
                new Need(Pool.CONSTANTS, layout.size(CONSTANTS), layout.alignment(CONSTANTS)),
                new Need(Pool.DATA, origins[ZEROS] + layout.size(ZEROS), dataAlignment));
        List<Block> allocated = apart ? memory.allocateApart(reach, needs) : memory.allocate(reach, needs);
        for (int segment = 0; segment < SEGMENTS; segment++) {
            blocks[segment] = allocated.get(Math.min(segment, DATA));
        }
        names = blocks[CODE].names();
        try {
            if (layout.size(ZEROS) > 0) {
                zero(ZEROS, 0, layout.size(ZEROS));
            }
        } catch (RuntimeException | Error e) {
            freeBlocks();
            throw e;
        }
        live = layout.slices() - 1;
    }

    public long start(int segment) {
        return blocks[segment].address() + origins[segment];
    }

    public long end(int segment) {
        return start(segment) + layout.size(segment);
    }

    public long imageBase() {
        return blocks[CODE].imageBase();
    }

    /** Where to write code, constants or data. */
    public ByteBuffer bytes(int segment) {
        return blocks[segment].bytes();
    }

    public void zero(int segment, long offset, long length) {
        blocks[segment].zero(origins[segment] + offset, length);
    }

    public int commonSlice() {
        return layout.slices() - 1;
    }

    public boolean contains(long address) {
        for (Block block : blocks) {
            if (address >= block.address() && address <= block.address() + block.size()) {
                return true;
            }
        }
        return false;
    }

    public boolean contains(int slice, int segment, long address) {
        long offset = address - start(segment);
        return offset >= layout.start(slice, segment) && offset - layout.start(slice, segment) < length(slice, segment);
    }

    public boolean contains(int slice, long address) {
        for (int segment = 0; segment < SEGMENTS; segment++) {
            if (contains(slice, segment, address)) {
                return true;
            }
        }
        return false;
    }

    public long start(int slice, int segment) {
        return start(segment) + layout.start(slice, segment);
    }

    /** The constants from an address to the end of this slice, or of the common one; null if it is in neither. */
    public @Nullable ByteBuffer constantsFrom(int slice, long address) {
        int holder = contains(slice, CONSTANTS, address) ? slice : commonSlice();
        if (!contains(holder, CONSTANTS, address)) {
            return null;
        }
        int offset = (int) (address - start(CONSTANTS));
        return bytes(CONSTANTS).slice(offset, (int) layout.start(holder + 1, CONSTANTS) - offset);
    }

    public long length(int slice, int segment) {
        BitSet freed = segment == CODE ? withoutCode : null;
        return freed != null && freed.get(slice) ? 0 : layout.start(slice + 1, segment) - layout.start(slice, segment);
    }

    public MemoryUse use(int slice) {
        return new MemoryUse(length(slice, CODE), length(slice, CONSTANTS), length(slice, DATA) + length(slice, ZEROS));
    }

    /** See {@link Block#describeFrames}. Offsets count from the start of the code and of the constants. */
    public void describeFrames(int slice, long[] frames, int count) {
        blocks[CODE].describeFrames(layout.start(slice, CODE), length(slice, CODE), frames, count, blocks[CONSTANTS]);
    }

    /** See {@link Block#showThreadLocals}. */
    public void showThreadLocals(TlsBlock threadLocals) {
        blocks[CODE].showThreadLocals(threadLocals);
    }

    /** Whether a slice can be given names, and has none. */
    public boolean lacksNames(int slice) {
        return names != null && runs[slice] == AddressNames.NO_RUN;
    }

    /** See {@link AddressNames#add}. They go with the slice. Says whether there was room. */
    public boolean addNames(int slice, long[] rows, int rowCount, byte[] text, int textLength) {
        runs[slice] = Objects.requireNonNull(names).add(rows, rowCount, text, textLength);
        return runs[slice] != AddressNames.NO_RUN;
    }

    private void removeNames(int slice) {
        if (names != null && runs[slice] != AddressNames.NO_RUN) {
            names.remove(runs[slice]);
            runs[slice] = AddressNames.NO_RUN;
        }
    }

    /** Allocates a block within reach, which the caller frees. */
    public Block allocateNear(Pool pool, long size) {
        return memory.allocateNear(blocks[CODE], new Need(pool, size, pool.granule()));
    }

    /** Allocates a block within reach, which goes with the last unit. */
    Block addBlock(Pool pool, long size) {
        additions.ensureCapacity(additions.size() + 1);
        additions.add(allocateNear(pool, size));
        if (pool == Pool.CODE) {
            addedCode.add(additions.getLast());
        }
        return additions.getLast();
    }

    Map<Long, Long> thunkSpaces() {
        return layout.thunkSpaces;
    }

    /** See {@link CodeMemory#makeRunnable}. */
    public void makeRunnable() {
        List<Block> code = new ArrayList<>(addedCode);
        code.add(blocks[CODE]);
        memory.makeRunnable(code);
    }

    /** Has something closed when the last unit goes. */
    public void closeWithLastUnit(Runnable close) {
        companions.add(close);
    }

    /** Announces that a slice will be freed. When all go together, the blocks are freed whole, which is far quicker. */
    public synchronized void expectToFree() {
        leaving++;
    }

    public synchronized void free(int slice) {
        if (!whole || leaving < live) {
            whole = false;
            freeSlice(slice);
        }
        leaving--;
        if (--live == 0) {
            freeRest();
        }
    }

    public List<AddressRange> codeRanges(int slice) {
        List<AddressRange> ranges = new ArrayList<>();
        for (Block block : addedCode) {
            ranges.add(new AddressRange(block.address(), block.address() + block.size()));
        }
        ranges.add(new AddressRange(start(slice, CODE), start(slice, CODE) + length(slice, CODE)));
        return ranges;
    }

    public synchronized void freeCode(int slice) {
        BitSet freed = withoutCode == null ? new BitSet() : (BitSet) withoutCode.clone();
        freed.set(slice);
        whole = false;
        if (names != null) {
            names.removeCode(runs[slice]);
        }
        blocks[CODE].free(layout.start(slice, CODE), length(slice, CODE));
        withoutCode = freed;
    }

    /** Frees everything, for a link that failed. */
    public synchronized void abandon() {
        freeRest();
    }

    private void freeSlice(int slice) {
        removeNames(slice);
        for (int segment = 0; segment < SEGMENTS; segment++) {
            blocks[segment].free(origins[segment] + layout.start(slice, segment), length(slice, segment));
        }
    }

    private void freeRest() {
        try {
            for (int i = 0; i < companions.size(); i++) {
                companions.get(i).run();
            }
        } finally {
            freeBlocks();
        }
    }

    /** Allocates nothing, since the heap may be full. */
    private void freeBlocks() {
        for (int slice = runs.length - 1; slice >= 0; slice--) {
            removeNames(slice); // The newest first, which a free list takes back quickest.
        }
        if (whole) {
            for (int segment = CODE; segment <= DATA; segment++) {
                blocks[segment].free(0, blocks[segment].size());
            }
        } else {
            freeSlice(commonSlice());
            blocks[DATA].free(layout.size(DATA), origins[ZEROS] - layout.size(DATA));
        }
        for (int i = 0; i < additions.size(); i++) {
            additions.get(i).free(0, additions.get(i).size());
        }
    }
}

package dev.tenon.jitlink.memory;

import static dev.tenon.jitlink.memory.Layout.CODE;
import static dev.tenon.jitlink.memory.Layout.CONSTANTS;
import static dev.tenon.jitlink.memory.Layout.DATA;
import static dev.tenon.jitlink.memory.Layout.STREAMS;
import static dev.tenon.jitlink.memory.Layout.ZEROS;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.link.AddressRange;
import dev.tenon.host.Alignment;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.CodeMemory.Need;
import dev.tenon.host.CodeMemory.Pool;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind one {@link Layout}. A unit's run goes back with the unit; the common run, and whatever was added
 * later, with the last unit.
 */
public final class PartMemory {
    private final CodeMemory memory;
    private final Layout layout;
    private final Block[] blocks = new Block[STREAMS];
    /** Where each stream begins in its block. Data and zeros share one, as they do natively. */
    private final long[] origins = new long[STREAMS];

    private final ArrayList<Block> additions = new ArrayList<>(0);
    private final List<Runnable> companions = new ArrayList<>(0);
    private final List<Block> addedCode = new ArrayList<>(0);

    /** The runs whose code has been freed before the rest. */
    private volatile @Nullable BitSet withoutCode;

    private int live;
    private int leaving;
    private boolean whole = true;

    /** The layout's last run is the common one. */
    public PartMemory(CodeMemory memory, CodeMemory.Reach reach, Layout layout) {
        this.memory = memory;
        this.layout = layout;
        origins[ZEROS] = Alignment.roundUp(layout.size(DATA), layout.alignment(ZEROS));
        long dataAlignment = Math.max(layout.alignment(DATA), layout.alignment(ZEROS));
        List<Block> allocated = memory.allocate(
                reach,
                List.of(
                        new Need(Pool.CODE, layout.size(CODE), layout.alignment(CODE)),
                        new Need(Pool.CONSTANTS, layout.size(CONSTANTS), layout.alignment(CONSTANTS)),
                        new Need(Pool.DATA, origins[ZEROS] + layout.size(ZEROS), dataAlignment)));
        for (int stream = 0; stream < STREAMS; stream++) {
            blocks[stream] = allocated.get(Math.min(stream, DATA));
        }
        try {
    if (layout.size(ZEROS) > 0) { zero(ZEROS, 0, layout.size(ZEROS)); }
} catch (RuntimeException | Error e) {
    freeBlocks();
    throw e;
}
        live = layout.runs() - 1;
    }

    public long start(int stream) {
        return blocks[stream].address() + origins[stream];
    }

    public long end(int stream) {
        return start(stream) + layout.size(stream);
    }

    public long imageBase() {
        return blocks[CODE].imageBase();
    }

    /** Where to write code, constants or data. */
    public ByteBuffer bytes(int stream) {
        return blocks[stream].bytes();
    }

    public void zero(int stream, long offset, long length) {
        blocks[stream].zero(origins[stream] + offset, length);
    }

    public int commonRun() {
        return layout.runs() - 1;
    }

    public boolean contains(long address) {
        for (Block block : blocks) {
            if (address >= block.address() && address <= block.address() + block.size()) {
                return true;
            }
        }
        return false;
    }

    public boolean contains(int run, int stream, long address) {
        long offset = address - start(stream);
        return offset >= layout.start(run, stream) && offset - layout.start(run, stream) < length(run, stream);
    }

    public boolean contains(int run, long address) {
        for (int stream = 0; stream < STREAMS; stream++) {
            if (contains(run, stream, address)) {
                return true;
            }
        }
        return false;
    }

    public long start(int run, int stream) {
        return start(stream) + layout.start(run, stream);
    }

/** The constants from an address to the end of this run, or of the common one; null if it is in neither. */
public @Nullable ByteBuffer constantsFrom(int run, long address) {
    int holder = contains(run, CONSTANTS, address) ? run : commonRun();
    if (!contains(holder, CONSTANTS, address)) {
        return null;
    }
    int offset = (int) (address - start(CONSTANTS));
    return bytes(CONSTANTS).slice(offset, (int) layout.start(holder + 1, CONSTANTS) - offset);
}

    private long length(int run, int stream) {
        BitSet freed = stream == CODE ? withoutCode : null;
        return freed != null && freed.get(run) ? 0 : layout.start(run + 1, stream) - layout.start(run, stream);
    }

    public MemoryUse use(int run) {
        return new MemoryUse(length(run, CODE), length(run, CONSTANTS), length(run, DATA) + length(run, ZEROS));
    }

    /** See {@link Block#describeFrames}. Offsets count from the start of the code and of the constants. */
    public void describeFrames(int run, long[] frames, int count) {
        blocks[CODE].describeFrames(layout.start(run, CODE), length(run, CODE), frames, count, blocks[CONSTANTS]);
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

    Map<Long, Long> rooms() {
        return layout.rooms;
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

    /** Announces that a run will be freed. When all go together, the blocks are freed whole, which is far quicker. */
    public synchronized void expectToFree() {
        leaving++;
    }

    public synchronized void free(int run) {
        if (!whole || leaving < live) {
            whole = false;
            freeRun(run);
        }
        leaving--;
        if (--live == 0) {
            freeRest();
        }
    }

    public List<AddressRange> codeRanges(int run) {
        List<AddressRange> ranges = new ArrayList<>();
        for (Block block : addedCode) {
            ranges.add(new AddressRange(block.address(), block.address() + block.size()));
        }
        ranges.add(new AddressRange(start(run, CODE), start(run, CODE) + length(run, CODE)));
        return ranges;
    }

public synchronized void freeCode(int run) {
    BitSet freed = withoutCode == null ? new BitSet() : (BitSet) withoutCode.clone();
    freed.set(run);
    whole = false;
    blocks[CODE].free(layout.start(run, CODE), length(run, CODE));
    withoutCode = freed;
}

    /** Frees everything, for a link that failed. */
    public synchronized void abandon() {
        freeRest();
    }

    private void freeRun(int run) {
        for (int stream = 0; stream < STREAMS; stream++) {
            blocks[stream].free(origins[stream] + layout.start(run, stream), length(run, stream));
        }
    }

    private void freeRest() {
    try {
        for (int i = 0; i < companions.size(); i++) { companions.get(i).run(); }
    } finally {
        freeBlocks();
    }
}

/** Allocates nothing, since the heap may be full. */
private void freeBlocks() {
        if (whole) {
            for (int stream = CODE; stream <= DATA; stream++) {
                blocks[stream].free(0, blocks[stream].size());
            }
        } else {
            freeRun(commonRun());
            blocks[DATA].free(layout.size(DATA), origins[ZEROS] - layout.size(DATA));
        }
        for (int i = 0; i < additions.size(); i++) { additions.get(i).free(0, additions.get(i).size()); }
    }
}

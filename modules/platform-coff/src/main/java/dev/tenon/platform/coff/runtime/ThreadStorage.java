package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Alignment;
import dev.tenon.host.Executor;
import dev.tenon.jitlink.layout.LinkedPart;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.platform.coff.link.ThreadLocalRegion;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives each part's thread-locals a place in the region that thread_locals.c reserves for each thread. There is one
 * region for the whole session, so one batch's or library's code reaches another's variables as it does its own.
 */
final class ThreadStorage implements ThreadLocalRegion {

    private static final long FIRST_OFFSET = 64;
    private static final long REGION_SIZE = 256 << 20;

    private final Executor executor;
    private final Win64Helpers runtime;
    private final Map<LinkedPart, Block> byPart = new HashMap<>();
    private final TreeMap<Long, Block> byAddress = new TreeMap<>();
    private final TreeMap<Long, Block> byOffset = new TreeMap<>();
    /** Those that are written, and that threads do not know of yet. */
    private final Set<Block> unannounced = new LinkedHashSet<>();

    /** The closed units that a thread may yet run a destructor of. Until it has, their blocks keep their offsets. */
    private final Map<Image, Block> awaited = new HashMap<>();

    private long removeFunction;

    private static final class Block {
        // The keys are boxed once, so that forgetting a block allocates nothing.
        final Long address;
        final Long offset;
        final long size;

        int openUnits;
        int awaitedUnits;
        long handle;

        Block(long address, long size, long offset) {
            this.address = address;
            this.size = size;
            this.offset = offset;
        }
    }

    ThreadStorage(Executor executor, Win64Helpers runtime) {
        this.executor = executor;
        this.runtime = runtime;
    }

    @Override
    public synchronized void reserve(
            LinkedPart part, int units, long address, long size, long alignment, Origin origin) {
        long offset = Alignment.roundUp(FIRST_OFFSET, alignment);
        dropFinishedDestructors();
        for (Block other : byOffset.values()) {
            if (offset + size >= other.offset) {
                offset = Math.max(offset, Alignment.roundUp(other.offset + other.size + 1, alignment));
            }
        }
        if (offset + size > REGION_SIZE) {
            throw origin.error(
                    Problem.Kind.UNSUPPORTED, "the session's COFF code has more than 256 MiB of thread-locals");
        }
        Block block = new Block(address, size, offset);
        block.openUnits = units;
        byPart.put(part, block);
        byOffset.put(offset, block);
        if (size > 0) {
            byAddress.put(address, block);
        }
    }

    private void dropFinishedDestructors() {
        for (Iterator<Map.Entry<Image, Block>> all = awaited.entrySet().iterator(); all.hasNext(); ) {
            Map.Entry<Image, Block> unit = all.next();
            if (!unit.getKey().isAwaited()) {
                Block block = unit.getValue();
                all.remove();
                block.awaitedUnits--;
                freeOffsetIfUnused(block);
            }
        }
    }

    private void freeOffsetIfUnused(Block block) {
        if (block.openUnits == 0 && block.awaitedUnits == 0) {
            byOffset.remove(block.offset, block);
        }
    }

    /** The closed units that a thread may yet run a destructor of. */
    synchronized List<Image> awaited() {
        dropFinishedDestructors();
        return List.copyOf(awaited.keySet());
    }

    @Override
    public synchronized @Nullable Long offsetOf(long address) {
        if (address > 0 && address < FIRST_OFFSET) {
            return address;
        }
        Map.Entry<Long, Block> found = byAddress.floorEntry(address);
        Block block = found == null ? null : found.getValue();
        return block == null || address > block.address + block.size ? null : block.offset + (address - block.address);
    }

    @Override
    public synchronized void noteWritten(LinkedPart part) {
        Block block = byPart.get(part);
        if (block != null && block.handle == 0) {
            unannounced.add(block);
        }
    }

    /** Tells threads of every block, since in a cycle of libraries one's constructors may call another. */
    void announce() {
        synchronized (this) {
            if (unannounced.isEmpty()) {
                return;
            }
        }
        long add = runtime.helper("win64_add_block");
        long remove = runtime.helper("win64_remove_block");
        synchronized (this) {
            removeFunction = remove;
            for (Block block : unannounced) {
                if (block.handle == 0) { // An earlier call may have failed halfway.
                    block.handle = executor.call(add, block.address, block.offset, block.size, 0);
                }
            }
            unannounced.clear();
        }
    }

    synchronized void finish(List<? extends BatchUnit> units) {
        for (int i = 0; !byPart.isEmpty() && i < units.size(); i++) {
            ObjectImage image = units.get(i).image() instanceof ObjectImage object ? object : null;
            Block block = image == null ? null : byPart.get(image.part());
            if (image != null && block != null) {
                if (image.isAwaited() && awaited.put(image, block) == null) {
                    block.awaitedUnits++;
                }
                if (--block.openUnits == 0) {
                    remove(image.part());
                }
            }
        }
    }

    @Override
    public Runnable startTask(String function, long... arguments) {
        return new Runnable() {
            @Override
            public void run() {
                executor.call(runtime.helper(function), arguments);
            }
        };
    }

    @Override
    public synchronized void remove(LinkedPart part) {
        Block block = byPart.remove(part);
        if (block != null) {
            block.openUnits = 0;
            byAddress.remove(block.address, block);
            unannounced.remove(block);
            if (block.handle != 0) {
                executor.call(removeFunction, block.handle, 0, 0, 0);
            }
            freeOffsetIfUnused(block);
        }
    }
}

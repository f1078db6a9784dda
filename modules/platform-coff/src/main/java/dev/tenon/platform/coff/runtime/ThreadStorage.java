package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Alignment;
import dev.tenon.host.NativeHost;
import dev.tenon.jitlink.link.LinkedPart;
import dev.tenon.jitlink.link.ObjectImage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives each part's thread-locals a place in the region that thread_locals.c reserves for each thread. There is one
 * region for the whole session, so one batch's or library's code reaches another's variables as it does its own.
 */
final class ThreadStorage {
    /** The C runtime's own thread-locals, which lie before every block. Each one's "address" is its offset. */
    static final Map<String, Long> RUNTIME_VARIABLES = Map.of("__tls_guard", 4L, "_Init_thread_epoch", 8L);

    private static final long FIRST_OFFSET = 64;
    private static final long REGION_SIZE = 256 << 20;

    private final NativeHost host;
    private final Win64Helpers runtime;
    private final Map<LinkedPart, Block> byPart = new HashMap<>();
    private final TreeMap<Long, Block> byAddress = new TreeMap<>();
    private final TreeMap<Long, Block> byOffset = new TreeMap<>();
    /** Those that are written, and that threads do not know of yet. */
    private final List<Block> unannounced = new ArrayList<>();

    private long removeFunction;

    private static final class Block {
        final long address;
        final long size;
        final long offset;
        final List<Image> finished = new ArrayList<>();
        int openUnits;
        long handle;

        Block(long address, long size, long offset) {
            this.address = address;
            this.size = size;
            this.offset = offset;
        }
    }

    ThreadStorage(NativeHost host, Win64Helpers runtime) {
        this.host = host;
        this.runtime = runtime;
    }

    /** Every part that looks for thread-locals needs a block, even an empty one, to keep the region there. */
    synchronized void reserve(LinkedPart part, int units, long address, long size, long alignment, Origin origin) {
        long offset = Alignment.roundUp(FIRST_OFFSET, alignment);
        for (Block other : List.copyOf(byOffset.values())) {
            if (other.openUnits == 0 && !isAwaited(other)) {
                byOffset.remove(other.offset);
            }
        }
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

    /** A thread that has yet to destroy a variable needs its place. */
    private static boolean isAwaited(Block block) {
        for (Image image : block.finished) {
            if (image.isAwaited()) {
                return true;
            }
        }
        return false;
    }

    /** The closed units that a thread may yet run a destructor of. */
    synchronized List<Image> awaited() {
        List<Image> images = new ArrayList<>(0);
        for (Block block : byOffset.values()) {
            images.addAll(isAwaited(block) ? block.finished : List.of());
        }
        return images;
    }

    /** Null if the address is no thread-local's initial value. */
    synchronized @Nullable Long offsetOf(long address) {
        if (address > 0 && address < FIRST_OFFSET) {
            return address;
        }
        Map.Entry<Long, Block> found = byAddress.floorEntry(address);
        Block block = found == null ? null : found.getValue();
        return block == null || address > block.address + block.size ? null : block.offset + (address - block.address);
    }

    synchronized void noteWritten(LinkedPart part) {
        Block block = byPart.get(part);
        if (block != null && block.handle == 0 && !unannounced.contains(block)) {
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
                block.handle = host.call(add, block.address, block.offset, block.size, 0);
            }
            unannounced.clear();
        }
    }

    synchronized void finish(List<? extends BatchUnit> units) {
        for (int i = 0; !byPart.isEmpty() && i < units.size(); i++) {
            ObjectImage image = units.get(i).image() instanceof ObjectImage object ? object : null;
            Block block = image == null ? null : byPart.get(image.part());
            if (image != null && block != null) {
                block.finished.add(image);
                if (--block.openUnits == 0) {
                    remove(image.part());
                }
            }
        }
    }

    synchronized void remove(LinkedPart part) {
        Block block = byPart.remove(part);
        if (block != null) {
            block.openUnits = 0;
            byAddress.remove(block.address, block);
            unannounced.remove(block);
            if (block.handle != 0) {
                host.call(removeFunction, block.handle, 0, 0, 0);
            }
        }
    }
}

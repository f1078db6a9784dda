package dev.tenon.host.windows;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Alignment;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.common.BlockPool;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Code memory for every session in the process. It spans under 2 GiB and has one image base, since the tables of
 * unwinding and of types that one unit has refer to another's by their distance from that.
 */
final class CodeRegion implements CodeMemory {
    private static final Object LOCK = new Object();
    private static @Nullable CodeRegion current;

    private final Views views = Views.map();
    private final BlockPool code = new BlockPool(views, Pool.CODE, views.code(), views.writable(), Views.CODE_SIZE);
    private final BlockPool constants = new BlockPool(
            views, Pool.CONSTANTS, views.constants(), views.writable() + Views.CODE_SIZE, Views.CONSTANTS_SIZE);
    private final BlockPool data = new BlockPool(views, Pool.DATA, views.data(), views.data(), Views.DATA_SIZE);
    private final FunctionTable functions = new FunctionTable(code, constants);
    private int sessions;
    private long used;

    private CodeRegion() {}

    static CodeRegion join() {
        synchronized (LOCK) {
            current = current == null ? new CodeRegion() : current;
            current.sessions++;
            return current;
        }
    }

    void leave() {
        synchronized (LOCK) {
            sessions--;
            closeIfUnwanted();
        }
    }

    private void closeIfUnwanted() {
        if (sessions == 0 && used == 0) {
            current = null;
            functions.close();
            views.close();
        }
    }

    @Override
    public List<Block> allocate(Reach reach, List<Need> needs) {
        if (reach == Reach.LOW) {
            throw Origin.NONE.error(
                    Problem.Kind.UNSUPPORTED,
                    "code with 32-bit absolute addresses does not run on Windows, where Tenon has no low memory");
        }
        List<Block> blocks = new ArrayList<>(needs.size());
        try {
            for (Need need : needs) {
                blocks.add(allocate(need));
            }
            return blocks;
        } catch (RuntimeException | Error e) {
            for (int i = 0; i < blocks.size(); i++) {
                blocks.get(i).free(0, blocks.get(i).size());
            }
            throw e;
        }
    }

    @Override
    public Block allocateNear(Block neighbour, Need need) {
        return allocate(need);
    }

    /** An x86 processor needs none of this, but Windows on Arm translates x86 code, and must be told of new code. */
    @Override
    public void makeRunnable(List<Block> blocks) {
        for (Block block : blocks) {
            Pages.flushInstructions(block.address(), block.size());
        }
    }

    private Block allocate(Need need) {
        BlockPool pool = need.pool() == Pool.CODE ? code : need.pool() == Pool.DATA ? data : constants;
        long size = Alignment.roundUp(need.size(), need.pool().granule());
        RegionBlock block = new RegionBlock(pool, (int) size); // First, so that nothing can fail afterwards.
        synchronized (LOCK) {
            block.offset = size == 0 ? 0 : Views.allocate(pool, size, need.alignment());
            used += size;
        }
        return block;
    }

    /** COFF has no sections that only 64-bit addresses reach, so this is in reach too. */
    @Override
    public FarMemory allocateFar(long size, long alignment) {
        Block block = allocate(new Need(Pool.DATA, size, alignment));
        try {
            block.zero(0, size);
            return new FarData(block);
        } catch (RuntimeException | Error e) {
            block.free(0, block.size());
            throw e;
        }
    }

    private record FarData(Block block) implements FarMemory {
        @Override
        public long address() {
            return block.address();
        }

        @Override
        public long size() {
            return block.size();
        }

        @Override
        public void free() {
            block.free(0, block.size());
        }
    }

    private final class RegionBlock implements Block {
        private final BlockPool pool;
        private final int size;
        int offset;

        RegionBlock(BlockPool pool, int size) {
            this.pool = pool;

            this.size = size;
        }

        @Override
        public long address() {
            return pool.address + offset;
        }

        @Override
        public long size() {
            return size;
        }

        @Override
        public long imageBase() {
            return code.address;
        }

        @Override
        public ByteBuffer bytes() {
            return pool.bytes(offset, size);
        }

        @Override
        public void zero(long from, long length) {
            pool.zero(offset + from, length);
        }

        @Override
        public void describeFrames(long from, long length, long[] frames, int count, Block descriptions) {
            synchronized (LOCK) {
                functions.describe(offset + (int) from, (int) length, frames, count, descriptions.bytes());
            }
        }

        @Override
        public void free(long from, long length) {
            if (length == 0) {
                return;
            }
            synchronized (LOCK) {
                used -= length;
                try {
                    if (pool.kind == Pool.CODE) {
                        functions.clear(offset + (int) from, (int) length);
                    }
                    pool.free(offset + (int) from, (int) length);
                    closeIfUnwanted();
                } catch (OutOfMemoryError _) {
                    // Freeing a block must not fail. Code that the unwinder may still know of is never used again.
                }
            }
        }
    }
}

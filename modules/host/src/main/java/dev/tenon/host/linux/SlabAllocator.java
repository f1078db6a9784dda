package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.AddressNames;
import dev.tenon.host.Alignment;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.DynamicLoader.TlsBlock;
import dev.tenon.host.common.BlockPool;
import dev.tenon.host.common.FreeList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Code memory for every session in the process, since address space near the C library is too scarce to divide among
 * them.
 *
 * <p>Slabs are opened and closed outside this object's lock. Both take the dynamic loader's lock, and a thread that
 * holds that one may be linking, and so waiting for this one.
 */
final class SlabAllocator implements CodeMemory {
    private static final long TWO_GIB = 1L << 31;
    /** How far apart two things may be, with room for an addend and for the C library's own extent. */
    private static final long SPAN = TWO_GIB - (16 << 20);

    private static final long LOWEST = 4 << 20;
    private static final long SLAB_ALIGNMENT = 2 << 20;
    private static final long POOL_SIZE = 16 << 20;
    private static final int PLACEMENT_TRIES = 16;

    private final LinuxProcess process;
    private final List<Slab> slabs = new CopyOnWriteArrayList<>();
    private int sessions;

    private SlabAllocator(LinuxProcess process) {
        this.process = process;
    }

    static SlabAllocator in(LinuxProcess process) {
        SlabAllocator known = process.attached(SlabAllocator.class);
        return known != null ? known : process.attach(SlabAllocator.class, new SlabAllocator(process));
    }

    /** Whether no linked code is left in memory. */
    boolean isEmpty() {
        return slabs.isEmpty();
    }

    synchronized void sessionOpened() {
        sessions++;
    }

    void sessionClosed() {
        List<Slab> unwanted = new ArrayList<>();
        synchronized (this) {
            sessions--;
            for (Slab slab : slabs) {
                if (removeIfUnwanted(slab)) {
                    unwanted.add(slab);
                }
            }
        }
        for (Slab slab : unwanted) {
            slab.close();
        }
    }

    /** This memory, with its code mapped in another way. */
    CodeMemory mapping(CodeMapping mapping) {
        return new CodeMemory() {
            @Override
            public List<Block> allocate(Reach reach, List<Need> needs) {
                return allocateAs(mapping, reach, needs);
            }

            @Override
            public List<Block> allocateApart(Reach reach, List<Need> needs) {
                return allocateInNewSlab(mapping, reach, needs, true);
            }

            @Override
            public Block allocateNear(Block neighbour, Need need) {
                return SlabAllocator.this.allocateNear(neighbour, need);
            }

            @Override
            public void makeRunnable(List<Block> code) {
                SlabAllocator.this.makeRunnable(code);
            }

            @Override
            public FarMemory allocateFar(long size, long alignment) {
                return SlabAllocator.this.allocateFar(size, alignment);
            }
        };
    }

    @Override
    public List<Block> allocate(Reach reach, List<Need> needs) {
        return allocateAs(CodeMapping.SHARED_FILE, reach, needs);
    }

    @Override
    public List<Block> allocateApart(Reach reach, List<Need> needs) {
        return allocateInNewSlab(CodeMapping.SHARED_FILE, reach, needs, true);
    }

    private List<Block> allocateAs(CodeMapping mapping, Reach reach, List<Need> needs) {
        synchronized (this) {
            watchForks();
            for (Slab slab : slabs) {
                List<Block> blocks =
                        slab.serves(reach, mapping) && hasRoomToSpare(slab, needs) ? allocateIn(slab, needs) : null;
                if (blocks != null) {
                    return blocks;
                }
            }
        }
        return allocateInNewSlab(mapping, reach, needs, false);
    }

    private List<Block> allocateInNewSlab(CodeMapping mapping, Reach reach, List<Need> needs, boolean apart) {
        Slab slab = newSlab(reach, mapping, needs);
        slab.apart = apart;
        try {
            synchronized (this) {
                List<Block> blocks = Objects.requireNonNull(allocateIn(slab, needs), "a new slab has room");
                slabs.add(slab);
                return blocks;
            }
        } catch (RuntimeException | Error e) {
            slab.close();
            throw e;
        }
    }

    @Override
    public Block allocateNear(Block neighbour, Need need) {
        Slab home = ((SlabBlock) neighbour).slab;
        List<Block> blocks;
        synchronized (this) {
            home.watchForks();
            blocks = allocateIn(home, List.of(need));
        }
        Block block = (blocks != null ? blocks : allocateAs(home.mapping, home.reach, List.of(need))).getFirst();
        Slab found = ((SlabBlock) block).slab;
        if (Math.max(found.end(), home.end()) - Math.min(found.start(), home.start()) > TWO_GIB) {
            block.free(0, block.size());
            throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, "no address space is left within reach of the code");
        }
        return block;
    }

    @Override
    public void makeRunnable(List<Block> code) {
        for (Block block : code) {
            LinuxMachine.OWN.flush(process, block.address(), block.size());
        }
        LinuxMachine.OWN.synchronizeCores(process);
    }

    @Override
    public FarMemory allocateFar(long size, long alignment) {
        return new FarBlock(process, size, alignment);
    }

    /** With no iterator, since the heap may be full. */
    private void watchForks() {
        for (int i = 0; i < slabs.size(); i++) {
            slabs.get(i).watchForks();
        }
    }

    /** Another slab may be too far for a call, so the last of the code's pool is kept for the code that is there. */
    private static boolean hasRoomToSpare(Slab slab, List<Need> needs) {
        long code = 0;
        for (Need need : needs) {
            code += need.pool() == Pool.CODE ? need.size() : 0;
        }
        return slab.pool(Pool.CODE).available() - code >= POOL_SIZE / 16 && slab.symbols.hasRoomFor(code);
    }

    /** All or none, whatever is thrown. Null if the slab has no room. */
    private @Nullable List<Block> allocateIn(Slab slab, List<Need> needs) {
        List<Block> blocks = new ArrayList<>(needs.size());
        long forks = slab.forks.forksEnded();
        boolean complete = false;
        try {
            for (Need need : needs) {
                SlabBlock block = new SlabBlock(slab, slab.pool(need.pool()), forks);
                blocks.add(block);
                if (!block.take(need)) {
                    return null;
                }
            }
            complete = true;
            return blocks;
        } finally {
            for (int i = 0; !complete && i < blocks.size(); i++) {
                ((SlabBlock) blocks.get(i)).undo();
            }
        }
    }

    private Slab newSlab(Reach reach, CodeMapping mapping, List<Need> needs) {
        Slab.Sizes pools = new Slab.Sizes(
                POOL_SIZE + extra(Pool.CODE, needs),
                POOL_SIZE + extra(Pool.CONSTANTS, needs),
                2 * POOL_SIZE + extra(Pool.DATA, needs));
        if (pools.total() > SPAN) {
            throw Origin.NONE.error(
                    Problem.Kind.OUT_OF_RANGE,
                    "code and data that must reach each other need more than 2 GiB",
                    "hint: compile large arrays with -mcmodel=medium");
        }
        SyntheticDso dso = place(reach, pools);
        try {
            return new Slab(dso, pools, reach, mapping);
        } catch (RuntimeException | Error e) {
            dso.close();
            throw e;
        }
    }

    /** What a pool needs beyond the usual size. */
    private static long extra(Pool pool, List<Need> needs) {
        long wanted = 0;
        for (Need need : needs) {
            wanted += need.pool() == pool ? need.size() + need.alignment() : 0;
        }
        return wanted > POOL_SIZE / 2 ? Alignment.roundUp(wanted, SLAB_ALIGNMENT) : 0;
    }

    /** Another thread may take a gap before the loader maps it. */
    private SyntheticDso place(Reach reach, Slab.Sizes sizes) {
        long missed = 0;
        for (int attempt = 0; attempt < PLACEMENT_TRIES; attempt++) {
            long address = findGap(reach, sizes.total());
            if (address == 0) {
                break;
            } else if (address == missed) {
                LoadAddresses.heed(process);
            }
            SyntheticDso dso = Slab.reserve(process, address, sizes);
            if (dso.address() == address) {
                return dso;
            }
            dso.close();
            missed = address;
        }
        if (reach == Reach.LOW) {
            throw Origin.NONE.error(
                    Problem.Kind.OUT_OF_RANGE,
                    "no room in the first 2 GiB for code that is not position-independent",
                    "hint: compile with -fPIC" + (missed == 0 ? "" : "; or, " + LoadAddresses.ADVICE));
        }
        // What this cannot reach is then reached through stubs and thunks.
        return Slab.reserve(process, 0, sizes);
    }

    private long findGap(Reach reach, long size) {
        AddressSpace space = new AddressSpace(process);
        if (reach == Reach.LOW) {
            return space.findGap(LOWEST, TWO_GIB, size, SLAB_ALIGNMENT);
        }
        long cLibrary = process.addressOf(CFunction.MMAP);
        long low = cLibrary;
        long high = cLibrary;
        for (Slab slab : slabs) {
            if (slab.reach == reach && slab.start() > cLibrary - SPAN && slab.end() < cLibrary + SPAN) {
                low = Math.min(low, slab.start());
                high = Math.max(high, slab.end());
            }
        }
        // The system puts nothing above the libraries by itself, so that room is tried first.
        long above = space.findGap(cLibrary, low + SPAN, size, SLAB_ALIGNMENT);
        return above != 0 ? above : space.findGap(high - SPAN, cLibrary, size, SLAB_ALIGNMENT);
    }

    /** While there is a session, one empty slab of the usual size is kept for each reach and mapping. */
    private boolean removeIfUnwanted(Slab slab) {
        if (slab.used != 0) {
            return false;
        }
        boolean wanted = sessions > 0 && slab.isIntact() && slab.end() - slab.start() < 5 * POOL_SIZE;
        for (Slab other : slabs) {
            wanted &= other == slab || !other.serves(slab.reach, slab.mapping) || other.used != 0;
        }
        return !wanted && slabs.remove(slab);
    }

    private void closeIfUnwanted(Slab slab) {
        try {
            synchronized (this) {
                if (!removeIfUnwanted(slab)) {
                    return;
                }
            }
            slab.close();
        } catch (OutOfMemoryError _) {
            // Freeing a block must not fail. The slab stays mapped, and if it is still listed it is used again.
        }
    }

    private final class SlabBlock implements Block {
        final Slab slab;

        private final BlockPool pool;
        private final long forksBefore;
        private final long firstEpoch;
        private int offset;
        private int size;

        /** An empty block. It is made before it takes memory, so that nothing can fail afterwards. */
        SlabBlock(Slab slab, BlockPool pool, long forksBefore) {
            this.slab = slab;
            this.pool = pool;
            this.forksBefore = forksBefore;
            firstEpoch = slab.forks.epoch();
        }

        boolean take(Need need) {
            long length = Alignment.roundUp(need.size(), pool.kind.granule());
            long alignment = Math.max(need.alignment(), pool.kind == Pool.CODE ? slab.mapping.alignment() : 1);
            int found = length == 0 ? 0 : pool.allocate(length, alignment);
            if (found == FreeList.NO_ROOM) {
                return false;
            }
            offset = found;
            size = (int) length;
            slab.used += length;
            if (pool.kind == Pool.CODE) {
                slab.unwindTable.cover(offset + size);
            }
            return true;
        }

        void undo() {
            if (size > 0) {
                pool.free(offset, size);
                slab.used -= size;
            }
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
            return slab.start();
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
            slab.unwindTable.describe(offset + (int) from, (int) length, frames, count, offset, descriptions.address());
        }

        @Override
        public void showThreadLocals(TlsBlock block) {
            if (!((DsoTlsBlock) block).showIn(slab.headers) && slab.apart) {
                throw Origin.NONE.error(
                        Problem.Kind.UNSUPPORTED, "this C library cannot show linked thread-locals to a collector");
            }
        }

        @Override
        public AddressNames names() {
            return slab.symbols;
        }

        @Override
        public void free(long from, long length) {
            if (length == 0) {
                return;
            }
            synchronized (SlabAllocator.this) {
                // Read first, so that the watch has seen each of these forks.
                boolean wasForked = slab.forks.forksBegun() != forksBefore;
                watchForks();
                if (pool.kind == Pool.CODE) {
                    slab.unwindTable.clear(offset + (int) from, (int) length);
                }
                if (pool.kind == Pool.CODE && !slab.mapping.reusesAddresses()) {
                    slab.retired |= offset + from + length > pool.size / 2;
                } else if (pool.kind == Pool.DATA || !wasForked) {
                    pool.free(offset + (int) from, (int) length);
                } else {
                    slab.freeAfterChildren(pool, offset + (int) from, (int) length, firstEpoch);
                }
                slab.used -= length;
                if (slab.used != 0) {
                    return;
                }
            }
            closeIfUnwanted(slab);
        }
    }
}

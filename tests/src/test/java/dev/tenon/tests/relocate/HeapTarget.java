package dev.tenon.tests.relocate;

import dev.tenon.host.Alignment;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.CodeMemory.FarMemory;
import dev.tenon.host.CodeMemory.Need;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsBlock;
import dev.tenon.host.Target;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** An address space on the Java heap. Nothing in it can run, so it serves any machine and any format. */
final class HeapTarget implements Target, CodeMemory {
    static final long LOW_ADDRESS = 0x40_0000;
    static final long TLS_MODULE = 7;
    static final long TLS_FROM_THREAD_POINTER = -0x140;

    /** The first block of each pool goes here, and all others after {@link #next}. */
    private final Map<Pool, Long> firstAddresses = new EnumMap<>(Pool.class);

    private final List<HeapBlock> blocks = new ArrayList<>();
    private long imageBase;
    private long next;

    /** Bytes that have been allocated and not freed. */
    long allocated;

    /** How many requests succeed before the heap seems to be full. */
    int requestsLeft = Integer.MAX_VALUE;

    ByteBuffer initialThreadLocals = ByteBuffer.allocate(0);

    HeapTarget(long imageBase) {
        this.imageBase = imageBase;
        next = imageBase + 0x10_0000;
    }

    HeapTarget place(Pool pool, long address) {
        firstAddresses.put(pool, address);
        return this;
    }

    @Override
    public CodeMemory memory() {
        return this;
    }

    @Override
    public List<Block> allocate(Reach reach, List<Need> needs) {
        takeRequest();
        if (reach == Reach.LOW && imageBase > LOW_ADDRESS) {
            imageBase = LOW_ADDRESS;
            next = LOW_ADDRESS;
        }
        return needs.stream().map(this::newBlock).toList();
    }

    @Override
    public Block allocateNear(Block neighbour, Need need) {
        takeRequest();
        return newBlock(need);
    }

    @Override
    public void makeRunnable(List<Block> code) {
        takeRequest();
    }

    private void takeRequest() {
        if (requestsLeft-- <= 0) {
            throw new OutOfMemoryError("as the test asked");
        }
    }

    private Block newBlock(Need need) {
        int size = (int) Alignment.roundUp(need.size(), need.pool().granule());
        Long address = firstAddresses.remove(need.pool());
        if (address == null) {
            address = Alignment.roundUp(
                    next, Math.max(need.alignment(), need.pool().granule()));
            next = address + size;
        }
        allocated += size;
        blocks.add(new HeapBlock(address, new byte[size]));
        return blocks.getLast();
    }

    @Override
    public FarMemory allocateFar(long size, long alignment) {
        throw new UnsupportedOperationException();
    }

    @Override
    public TlsBlock threadLocalBlock(ByteBuffer initial, long size, long alignment, boolean fixed, List<Export> names) {
        takeRequest();
        initialThreadLocals = initial;
        allocated += size;
        return new TlsBlock() {
            @Override
            public TlsAddress start() {
                return new TlsAddress(TLS_MODULE, 0, fixed ? TLS_FROM_THREAD_POINTER : TlsAddress.NOT_FIXED);
            }

            @Override
            public String path() {
                return "thread-locals";
            }

            @Override
            public void tryToFix() {}

            @Override
            public void close() {
                allocated -= size;
            }
        };
    }

    @Override
    public byte[] read(long address, int size) {
        for (HeapBlock block : blocks.reversed()) {
            long offset = address - block.address;
            if (offset >= 0 && offset + size <= block.size()) {
                return Arrays.copyOfRange(block.contents, (int) offset, (int) offset + size);
            }
        }
        throw new AssertionError("nothing is allocated at 0x" + Long.toHexString(address));
    }

    @Override
    public boolean isCode(long address) {
        return false;
    }

    private final class HeapBlock implements Block {
        final long address;
        final byte[] contents;

        HeapBlock(long address, byte[] contents) {
            this.address = address;
            this.contents = contents;
        }

        @Override
        public long address() {
            return address;
        }

        @Override
        public long size() {
            return contents.length;
        }

        @Override
        public long imageBase() {
            return imageBase;
        }

        @Override
        public ByteBuffer bytes() {
            return ByteBuffer.wrap(contents).order(ByteOrder.LITTLE_ENDIAN);
        }

        @Override
        public void zero(long offset, long length) {
            Arrays.fill(contents, (int) offset, (int) (offset + length), (byte) 0);
        }

        @Override
        public void describeFrames(long offset, long length, long[] frames, int count, Block descriptions) {}

        @Override
        public void free(long offset, long length) {
            allocated -= length;
        }
    }
}

package dev.tenon.platform.elf.executable;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Alignment;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.TlsBlock;
import dev.tenon.host.Target;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The address space of an executable: a page of headers, then code, constants and data. The program's own part is allocated
 * first, and leaves gaps that cost nothing. What comes later follows its code and its constants, and precedes its data,
 * so that its zero-fill stays at the end.
 */
final class ImageMemory implements Target, CodeMemory {
    private static final long GAP = 16 << 20;
    private static final long REACH = Integer.MAX_VALUE;

    final Abi abi;
    final long base;
    final FrameTable frames;
    final ThreadLocalSegment threadLocals;
    final LargeBuffers buffers = new LargeBuffers();
    final List<ImageBlock> blocks = new ArrayList<>();

    long codeStart;
    long codeEnd;
    long constantsStart;
    long constantsEnd;
    long dataStart;
    long zerosEnd;

    ImageMemory(Abi abi, Reach reach) {
        this.abi = abi;
        base = abi.chooseBase(reach);
        frames = new FrameTable(base);
        threadLocals = new ThreadLocalSegment(abi);
    }

    @Override
    public CodeMemory memory() {
        return this;
    }

    @Override
    public boolean gathersFrames() {
        return true;
    }

    /** The needs are code, constants and data, in this order. */
    @Override
    public List<Block> allocate(Reach reach, List<Need> needs) {
        if (blocks.isEmpty()) {
            leaveRoomFor(needs.get(0), needs.get(1), needs.get(2));
        }
        List<Block> allocated = new ArrayList<>(needs.size());
        for (Need need : needs) {
            allocated.add(add(need, false));
        }
        return allocated;
    }

    private void leaveRoomFor(Need code, Need constants, Need data) {
        codeStart = pageAtOrAfter(base + 1, code);
        constantsStart = pageAtOrAfter(codeStart + code.size() + code.size() / 8 + GAP, constants);
        long firstData = pageAtOrAfter(constantsStart + constants.size() + constants.size() / 2 + GAP, data);
        codeEnd = codeStart;
        constantsEnd = constantsStart;
        zerosEnd = firstData + data.size();
        dataStart = zerosEnd;
        if (zerosEnd - base > REACH) {
            throw noRoom(zerosEnd - base);
        }
    }

    private long pageAtOrAfter(long address, Need need) {
        return Alignment.roundUp(address, Math.max(abi.pageSize(), need.alignment()));
    }

    @Override
    public Block allocateNear(Block neighbour, Need need) {
        return add(need, true);
    }

    ImageBlock allocate(Pool pool, long size, long alignment) {
        return add(new Need(pool, size, alignment), false);
    }

    private synchronized ImageBlock add(Need need, boolean isSynthetic) {
        long alignment = Math.max(need.alignment(), need.pool().granule());
        long address;
        if (need.pool() == Pool.CODE) {
            address = Alignment.roundUp(codeEnd, alignment);
            codeEnd = address + need.size();
        } else if (need.pool() == Pool.CONSTANTS) {
            address = Alignment.roundUp(constantsEnd, alignment);
            constantsEnd = address + need.size();
        } else {
            address = (dataStart - need.size()) & -alignment;
            dataStart = address;
        }
        if (codeEnd > constantsStart
                || Alignment.roundUp(constantsEnd, abi.pageSize()) > (dataStart & -abi.pageSize())) {
            throw noRoom(need.size());
        }
        blocks.add(new ImageBlock(need.pool(), address, need.size(), isSynthetic, this));
        return blocks.getLast();
    }

    private static LinkException noRoom(long bytes) {
        return Origin.NONE.error(
                Problem.Kind.HOST_FAILURE, "no room for " + bytes + " bytes within 2 GiB of the program's code");
    }

    @Override
    public FarMemory allocateFar(long size, long alignment) {
        long address = Alignment.roundUp(zerosEnd, alignment);
        zerosEnd = address + size;
        return new Zeros(address, size);
    }

    private record Zeros(long address, long size) implements FarMemory {
        @Override
        public void free() {}
    }

    /** Where the data that the file holds ends. */
    long storedDataEnd() {
        return blocks.get(2).storedEnd();
    }

    /** The bytes from an address on. */
    ByteBuffer at(long address) {
        for (ImageBlock block : blocks) {
            if (address >= block.address() && address < block.storedEnd()) {
                return block.bytes().position((int) (address - block.address()));
            }
        }
        throw new IllegalArgumentException("nothing is stored at " + Long.toHexString(address));
    }

    @Override
    public TlsBlock threadLocalBlock(ByteBuffer initial, long size, long alignment, boolean fixed, List<Export> names) {
        return threadLocals.add(initial, size, alignment);
    }

    @Override
    public byte[] read(long address, int size) {
        byte[] bytes = new byte[size];
        at(address).get(bytes);
        return bytes;
    }

    @Override
    public boolean isCode(long address) {
        return address >= codeStart && address < codeEnd;
    }
}

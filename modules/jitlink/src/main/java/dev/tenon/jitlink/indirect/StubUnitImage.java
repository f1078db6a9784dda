package dev.tenon.jitlink.indirect;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.CodeMemory.Need;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.jitlink.machine.IndirectStubs;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A stub unit's stubs in memory. They refer to nothing that a link supplies, and so are written as they are allocated.
 */
public final class StubUnitImage implements StubDefinitions.Slots {
    /** A {@code struct lazy_stubs} in lazy.c, which the slots follow. */
    private static final int RECORD_SIZE = 3 * Long.BYTES;

    private final Block code;
    private final Block data;
    private final ByteBuffer slots;
    private final int stubSize;
    private boolean released;

    public StubUnitImage(CodeMemory memory, IndirectStubs stubs, CodeMemory.Reach reach, StubDefinitions unit) {
        int count = unit.symbols().count();
        boolean lazy = unit.route() instanceof StubDefinitions.OnFirstCall;
        stubSize = lazy ? stubs.lazySize() : stubs.tableSize();
        List<Block> blocks = memory.allocate(
                reach,
                List.of(
                        new Need(Pool.CODE, (long) (lazy ? count + 1 : count) * stubSize, stubSize),
                        new Need(Pool.DATA, lazy ? RECORD_SIZE + (long) count * Long.BYTES : 0, Long.BYTES)));
        code = blocks.getFirst();
        data = blocks.getLast();
        try {
            slots = data.bytes();
            if (unit.route() instanceof StubDefinitions.OnFirstCall route) {
                writeLazy(stubs, route, count);
            } else if (unit.route() instanceof StubDefinitions.ThroughTable route) {
                ByteBuffer out = code.bytes();
                for (int entry = 0; entry < count; entry++) {
                    stubs.putThroughTable(out, route.pointer(), route.firstSlot() + entry);
                }
            }
            memory.makeRunnable(List.of(code));
        } catch (RuntimeException | Error e) {
            release();
            throw e;
        }
    }

    private void writeLazy(IndirectStubs stubs, StubDefinitions.OnFirstCall route, int count) {
        ByteBuffer out = code.bytes();
        slots.putLong(route.entry()).putLong(route.binder()).putLong(route.key());
        for (int entry = 0; entry < count; entry++) {
            stubs.putLazy(out, code.address(), slotOf(entry), entry, addressOf(count));
            slots.putLong(addressOf(entry) + stubs.unboundOffset());
        }
        stubs.putLazyCommon(out, code.address(), data.address());
    }

    private long slotOf(int entry) {
        return data.address() + RECORD_SIZE + (long) entry * Long.BYTES;
    }

    @Override
    public void bind(int entry, long address) {
        VarHandle.releaseFence();
        slots.putLong(RECORD_SIZE + entry * Long.BYTES, address); // Aligned, so one store.
    }

    @Override
    public long addressOf(int entry) {
        return code.address() + (long) entry * stubSize;
    }

    @Override
    public boolean contains(long address) {
        return address >= code.address() && address - code.address() < code.size();
    }

    @Override
    public MemoryUse memory() {
        return new MemoryUse(code.size(), 0, data.size());
    }

    @Override
    public void release() {
        if (!released) {
            released = true;
            data.free(0, data.size());
            code.free(0, code.size());
        }
    }
}

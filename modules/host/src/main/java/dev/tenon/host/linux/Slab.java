package dev.tenon.host.linux;

import static dev.tenon.host.linux.Syscalls.PAGE;

import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.BlockPool;
import dev.tenon.stubs.libc.LibC;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/**
 * A range that a synthetic DSO reserves, so that the unwinder finds it: the synthetic DSO's page, the unwind table,
 * code, constants and data. Code and constants are mapped a second time, elsewhere, to be written.
 */
final class Slab implements BlockPool.Backing {
    final Reach reach;
    final CodeMapping mapping;
    final UnwindTable unwindTable;

    /** Bytes that are allocated. */
    long used;
    /** Whether it is to go once it is empty, since freed memory is lost to a forked child or to a tool. */
    boolean retired;

    private final SyntheticDso dso;
    private final Sizes sizes;
    private final long writeAddress;
    private final Map<Pool, BlockPool> pools = new EnumMap<>(Pool.class);
    private final long forkCount;
    private final long[] cleanups = {UnloadCleanups.NONE, UnloadCleanups.NONE};

    /** The sizes of the pools, in whole pages. */
    record Sizes(long code, long constants, long data) {
        long total() {
            return PAGE + UnwindTable.sizeFor(code) + code + constants + data;
        }
    }

    /** Reserves a slab, at this address if it is free. */
    static SyntheticDso reserve(long address, Sizes sizes) {
        SyntheticDsoWriter writer = new SyntheticDsoWriter();
        writer.reserve(address, sizes.total() - PAGE);
        try {
            return SyntheticDso.load(writer);
        } catch (DlHandle.Refusal refusal) {
            throw refusal.toFailure("cannot reserve " + sizes.total() + " bytes for code");
        }
    }

    Slab(SyntheticDso dso, Sizes sizes, Reach reach, CodeMapping mapping) {
        this.dso = dso;
        this.sizes = sizes;
        this.reach = reach;
        this.mapping = mapping;
        long table = dso.address() + PAGE;
        long code = table + UnwindTable.sizeFor(sizes.code());
        long constants = code + sizes.code();
        long data = constants + sizes.constants();
        Syscalls.mapZeros(table, code - table);
        Syscalls.mapZeros(data, sizes.data());
        writeAddress = mapping.map(code, sizes.code(), sizes.constants());
        try {
            LibC.madvise(writeAddress, data - code, Syscalls.MADV_DONTFORK);
            unwindTable = new UnwindTable(table, code, sizes.code());
            pools.put(Pool.CODE, new BlockPool(this, Pool.CODE, code, writeAddress, sizes.code()));
            pools.put(
                    Pool.CONSTANTS,
                    new BlockPool(this, Pool.CONSTANTS, constants, writeAddress + sizes.code(), sizes.constants()));
            pools.put(Pool.DATA, new BlockPool(this, Pool.DATA, data, data, sizes.data()));
            forkCount = data + pool(Pool.DATA).allocate(Pool.DATA.granule(), 1);
            cleanups[0] = LibcCleanups.unregister(forkCount);
            cleanups[1] = LibcCleanups.unmap(writeAddress, data - code);
            countForks(); // Last, since only close() takes that back.
        } catch (RuntimeException | Error e) {
            unmapWritable();
            throw e;
        }
    }

    /** A forked child shares the code's file with its parent, so the parent must know of it. */
    private void countForks() {
        BlockPool code = pool(Pool.CODE);
        int offset = code.allocate(Pool.CODE.granule(), 1);
        long counter = code.address + offset;
        LinuxMachine.OWN.putIncrement(code.bytes(offset, Pool.CODE.granule()), counter, forkCount);
        LinuxMachine.OWN.flush(counter, Pool.CODE.granule());
        LinuxMachine.OWN.synchronizeCores();
        LibC.__register_atfork(counter, counter, 0, forkCount);
    }

    boolean serves(Reach wanted, CodeMapping how) {
        return reach == wanted && mapping == how;
    }

    long forks() {
        return NativeMemory.getLong(forkCount);
    }

    BlockPool pool(Pool kind) {
        return Objects.requireNonNull(pools.get(kind));
    }

    long start() {
        return dso.address();
    }

    long end() {
        return dso.address() + sizes.total();
    }

    void close() {
        LibC.__cxa_finalize(forkCount);
        unmapWritable();
        dso.close();
    }

    private void unmapWritable() {
        for (long cleanup : cleanups) {
            UnloadCleanups.cancel(cleanup);
        }
        LibC.munmap(writeAddress, sizes.code() + sizes.constants());
    }

    @Override
    public long pageSize() {
        return PAGE;
    }

    /** Linux supplies a page when it is first touched. */
    @Override
    public long commit(BlockPool pool, long from, long to) {
        return pool.size;
    }

    /** The mapping stays in one piece. */
    @Override
    public boolean discard(BlockPool pool, long offset, long length) {
        int advice = pool.kind == Pool.DATA ? Syscalls.MADV_DONTNEED : Syscalls.MADV_REMOVE;
        return (int) LibC.madvise(pool.writeAddress + offset, length, advice) == 0;
    }
}

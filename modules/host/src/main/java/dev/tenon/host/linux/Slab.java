package dev.tenon.host.linux;

import static dev.tenon.host.linux.Syscalls.PAGE;

import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.host.common.BlockPool;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A range that a synthetic DSO reserves, so that the unwinder finds it: the synthetic DSO's page, the unwind table,
 * code, constants, data, and the canaries of its {@link ForkWatch}. Code and constants are mapped a second time, elsewhere, to be written.
 */
final class Slab implements BlockPool.Backing {
    final Reach reach;
    final CodeMapping mapping;
    final UnwindTable unwindTable;
    final SlabSymbols symbols;
    final ForkWatch forks;
    final ProgramHeaders headers;

    /** Bytes that are allocated. */
    long used;
    /** Whether it is to go once it is empty, since freed memory is lost to a tool, or for lack of heap. */
    boolean retired;
    /** Whether it is one part's alone. */
    boolean apart;

    private final LinuxProcess process;
    private final SyntheticDso dso;
    private final List<Window> windows;
    private final Sizes sizes;
    private final long writeAddress;
    private final Map<Pool, BlockPool> pools = new EnumMap<>(Pool.class);
    private final long forkCounters;
    private final long[] cleanups = {UnloadCleanups.NONE, UnloadCleanups.NONE};
    private @Nullable Quarantine quarantine;

    /** The sizes of the pools, in whole pages. */
    record Sizes(long code, long constants, long data) {
        long total() {
            return PAGE + UnwindTable.sizeFor(code) + code + constants + data + ForkWatch.SIZE;
        }
    }

    /** Reserves a slab, at this address if it is free. */
    static SyntheticDso reserve(LinuxProcess process, long address, Sizes sizes) {
        SyntheticDsoWriter writer = new SyntheticDsoWriter();
        writer.reserve(address, sizes.total() - PAGE, UnwindTable.sizeFor(sizes.code()));
        try {
            return SyntheticDso.load(process, writer);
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
        process = dso.library().process();
        Window firstPage = process.windowOnPage(dso.address());
        Window rows = process.mapZeros(table, code - table, false);
        Window variables = process.mapZeros(data, sizes.data(), true);
        windows = List.of(firstPage, rows, variables);
        writeAddress = mapping.map(process, code, sizes.code(), sizes.constants());
        SlabSymbols attached = null;
        try {
            JvmProcess.INSTANCE.call(CFunction.MADVISE, writeAddress, data - code, Syscalls.MADV_DONTFORK);
            headers = new ProgramHeaders(dso, firstPage);
            headers.addSegment(ProgramHeaders.CODE, ProgramHeaders.PF_RX, code, sizes.code());
            headers.addSegment(ProgramHeaders.CONSTANTS, ProgramHeaders.PF_R, constants, sizes.constants());
            headers.addSegment(ProgramHeaders.DATA, ProgramHeaders.PF_RW, data, PAGE);
            headers.resize(ProgramHeaders.RESERVED, code - table);
            unwindTable = new UnwindTable(rows, code);
            pools.put(Pool.CODE, new BlockPool(this, Pool.CODE, code, writeAddress, sizes.code()));
            pools.put(
                    Pool.CONSTANTS,
                    new BlockPool(this, Pool.CONSTANTS, constants, writeAddress + sizes.code(), sizes.constants()));
            pools.put(Pool.DATA, new BlockPool(this, Pool.DATA, data, variables.view(), sizes.data()));
            symbols = attached = new SlabSymbols(process, firstPage, sizes.code(), this);
            forkCounters = data + pool(Pool.DATA).allocate(Pool.DATA.granule(), 1);
            forks = new ForkWatch(process, data + sizes.data(), variables.view() + (forkCounters - data));
            cleanups[0] = LibcCleanups.in(process).unregister(forkCounters);
            cleanups[1] = LibcCleanups.in(process).unmap(writeAddress, data - code);
            countForks(); // Last, since only close() takes that back.
        } catch (RuntimeException | Error e) {
            if (attached != null) {
                attached.detach();
                attached.unmap();
            }
            unmapWritable();
            closeWindows();
            throw e;
        }
    }

    /** A forked child shares the code's file with its parent, so the parent must know of it. */
    private void countForks() {
        BlockPool code = pool(Pool.CODE);
        int offset = code.allocate(Pool.CODE.granule(), 1);
        int half = Pool.CODE.granule() / 2;
        long before = code.address + offset;
        LinuxMachine.OWN.putIncrement(code.bytes(offset, half), before, forkCounters);
        LinuxMachine.OWN.putIncrement(code.bytes(offset + half, half), before + half, forkCounters + Long.BYTES);
        LinuxMachine.OWN.flush(process, before, Pool.CODE.granule());
        LinuxMachine.OWN.synchronizeCores(process);
        process.call(CFunction.REGISTER_ATFORK, before, before + half, 0, forkCounters);
    }

    boolean serves(Reach wanted, CodeMapping how) {
        return reach == wanted && mapping == how && !apart;
    }

    /** Takes note of forks, and frees what was kept for children that have gone. Never throws. */
    void watchForks() {
        if (forks.update() && quarantine != null) {
            quarantine.release(forks);
        }
    }

    /** Frees code or constants that have been there since this epoch, once no child can use them. Never throws. */
    void freeAfterChildren(BlockPool pool, int offset, int length, long firstEpoch) {
        long lastEpoch = forks.lastWatchedEpoch();
        if (!forks.hasChildren(firstEpoch, lastEpoch)) {
            pool.free(offset, length);
            return;
        }
        try {
            quarantine = quarantine == null ? new Quarantine() : quarantine;
            quarantine.add(pool, offset, length, firstEpoch, lastEpoch);
        } catch (VirtualMachineError | LinkageError _) {
            retired = true;
        }
    }

    /** Whether all that has been freed can be used again. */
    boolean isIntact() {
        return !retired && !apart && (quarantine == null || quarantine.isEmpty());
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
        process.call(CFunction.CXA_FINALIZE, forkCounters);
        unmapWritable();
        headers.close();
        symbols.detach();
        closeWindows(); // While no other slab can have their addresses.
        dso.close();
        symbols.unmap();
    }

    private void closeWindows() {
        for (int i = 0; i < windows.size(); i++) {
            process.closeWindow(windows.get(i));
        }
    }

    private void unmapWritable() {
        for (long cleanup : cleanups) {
            UnloadCleanups.cancel(cleanup);
        }
        process.closeView(writeAddress, sizes.code() + sizes.constants());
    }

    @Override
    public long pageSize() {
        return PAGE;
    }

    /** Linux supplies a page when it is first touched. The data's segment grows, so that collectors scan no more. */
    @Override
    public long commit(BlockPool pool, long from, long to) {
        if (pool.address != pool(Pool.DATA).address) {
            return pool.size;
        }
        long size = Alignment.roundUp(to, PAGE);
        headers.resize(ProgramHeaders.DATA, size);
        return size;
    }

    /** The mapping stays in one piece. */
    @Override
    public boolean discard(BlockPool pool, long offset, long length) {
        int advice = pool.kind == Pool.DATA && process.isJvm() ? Syscalls.MADV_DONTNEED : Syscalls.MADV_REMOVE;
        return (int) JvmProcess.INSTANCE.invoke(
                        JvmProcess.INSTANCE.addressOf(CFunction.MADVISE),
                        pool.writeAddress + offset,
                        length,
                        advice,
                        0,
                        0,
                        0)
                == 0;
    }
}

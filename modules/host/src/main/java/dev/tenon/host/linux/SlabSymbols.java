package dev.tenon.host.linux;

import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.AddressNames;
import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.BlockPool;
import dev.tenon.host.common.FreeList;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * A slab's dynamic symbols, which change while it is loaded. glibc's {@code dladdr} reads the dynamic section afresh,
 * and scans as many rows as the hash table has chains. No chain leads to a row, so {@code dlsym} finds none.
 *
 * <p>A run begins with a local row of type {@code STT_FILE}, which {@code dladdr} passes over and lookup.c reads. Its
 * name is the first of the run's strings, its value their length, and its size the number of the run's rows. The tables
 * lie outside the slab, since room near the C library is scarce.
 */
final class SlabSymbols implements AddressNames {
    private static final int ROW = ROW_WORDS * Long.BYTES;

    // As in unoptimized C++, whose functions are the smallest and have the longest names.
    private static final int CODE_BYTES_PER_ROW = 16;
    private static final int TEXT_BYTES_PER_CODE_BYTE = 4;
    private static final long MOST_CODE = 256 << 20;

    /** st_shndx is {@code SHN_LOOS}, by which lookup.c knows these rows. */
    private static final long SECTION = 0xff20L << 48;

    private static final long LOCAL_FILE = SECTION | 0x04L << 32;
    private static final long GLOBAL_OBJECT = SECTION | 0x11L << 32;
    private static final long GLOBAL_FUNC = SECTION | 0x12L << 32;
    private static final long NAME = 0xffffffffL;
    private static final byte[] ZEROS = new byte[64 * ROW];

    private final LinuxProcess process;
    private final SyntheticDsoWriter.Loaded dso;
    private final Window tables;
    private final byte[] asLoaded;
    private final BlockPool rowPool;
    private final BlockPool textPool;
    private final ByteBuffer rows;
    private final ByteBuffer text;
    private final long[] cleanups = {UnloadCleanups.NONE, UnloadCleanups.NONE};
    private int rowsEnd;
    private boolean closed;

    SlabSymbols(LinuxProcess process, Window firstPage, long codeSize, BlockPool.Backing backing) {
        this.process = process;
        long rowsSize = Alignment.roundUp(Math.min(codeSize, MOST_CODE) / CODE_BYTES_PER_ROW * ROW, Syscalls.PAGE);
        long textSize = Math.min(codeSize, MOST_CODE) * TEXT_BYTES_PER_CODE_BYTE;
        dso = new SyntheticDsoWriter.Loaded(firstPage);
        asLoaded = new byte[dso.size()];
        dso.bytes.get(0, asLoaded);
        tables = process.mapZeros(0, rowsSize + textSize, false);
        long address = tables.address();
        try {
            rowPool = new BlockPool(backing, Pool.DATA, address, tables.view(), rowsSize);
            textPool = new BlockPool(backing, Pool.DATA, address + rowsSize, tables.view() + rowsSize, textSize);
            rows = rowPool.bytes(0, rowPool.size);
            text = textPool.bytes(0, textPool.size);
            rowsEnd = rowPool.allocate(ROW, 1) + ROW; // So no run is numbered 0.
            put(0, LOCAL_FILE, 0, 0); // Ends lookup.c's search, should the run that it is in be removed meanwhile.
            byte[] ownStrings = dso.strings();
            text.put(textPool.allocate(padded(ownStrings.length), 1), ownStrings);
            registerCleanups(firstPage.address(), address, rowsSize + textSize);
            dso.moveTables(rowPool.address, textPool.address, textSize);
        } catch (RuntimeException | Error e) {
            unmap();
            throw e;
        }
    }

    private void registerCleanups(long dsoAddress, long address, long size) {
        if (LibcCleanups.in(process).isEnabled()) {
            cleanups[0] = LibcCleanups.in(process).unmap(address, size);
            cleanups[1] = UnloadCleanups.register(
                    UnloadCleanups.Stage.MEMORY,
                    Loaders.method(MemorySegment.class, "copyFrom", MemorySegment.class),
                    NativeMemory.segment(dsoAddress, asLoaded.length),
                    MemorySegment.ofArray(asLoaded));
        }
    }

    private static int padded(int textLength) {
        return (int) Alignment.roundUp(textLength, Pool.DATA.granule());
    }

    /** Whether the names of this much more code are likely to fit. */
    synchronized boolean hasRoomFor(long code) {
        long wanted = Math.min(code, MOST_CODE);
        return rowPool.available() > rowPool.size / 16 + wanted / CODE_BYTES_PER_ROW * ROW / 2
                && textPool.available() > textPool.size / 16 + wanted * TEXT_BYTES_PER_CODE_BYTE / 2;
    }

    @Override
    public int add(long[] added, int rowCount, byte[] names, int textLength) {
        int run = allocate(rowCount + 1, padded(textLength));
        if (run == NO_RUN) {
            return NO_RUN;
        }
        int textAt = (int) rows.getLong(run);
        text.put(textAt, names, 0, textLength);
        VarHandle.releaseFence();
        for (int word = 0, at = run + ROW; word < rowCount * ROW_WORDS; word += ROW_WORDS, at += ROW) {
            long kind = (added[word] & CODE) != 0 ? GLOBAL_FUNC : GLOBAL_OBJECT;
            put(at, kind | (textAt + (int) added[word]), added[word + 1] - dso.bias, added[word + 2]);
        }
        return run;
    }

    /** Returns the offset of the run's first row, which it writes. */
    private synchronized int allocate(int rowCount, int textLength) {
        int run = rowPool.allocate((long) rowCount * ROW, 1);
        if (run == FreeList.NO_ROOM) {
            return NO_RUN;
        }
        int textAt = FreeList.NO_ROOM;
        try {
            textAt = textPool.allocate(textLength, 1);
        } finally {
            if (textAt == FreeList.NO_ROOM) {
                rowPool.free(run, rowCount * ROW);
            }
        }
        if (textAt == FreeList.NO_ROOM) {
            return NO_RUN;
        }
        put(run, LOCAL_FILE | textAt, textLength, rowCount);
        if (run + rowCount * ROW > rowsEnd) {
            rowsEnd = run + rowCount * ROW;
            dso.setSymbolCount(rowsEnd / ROW);
        }
        return run;
    }

    /** A free row is all zeros, so one that is half written or half cleared covers no other unit's address. */
    private void put(int at, long head, long value, long size) {
        rows.putLong(at, head).putLong(at + Long.BYTES, value).putLong(at + 2 * Long.BYTES, size);
    }

    private int endOf(int run) {
        return run + (int) rows.getLong(run + 2 * Long.BYTES) * ROW;
    }

    @Override
    public synchronized void removeCode(int run) {
        if (run == NO_RUN || closed) {
            return;
        }
        for (int at = endOf(run) - ROW; at > run; at -= ROW) {
            if ((rows.getLong(at) & ~NAME) == GLOBAL_FUNC) {
                put(at, 0, 0, 0);
            }
        }
    }

    @Override
    public synchronized void remove(int run) {
        if (run == NO_RUN || closed) {
            return;
        }
        int end = endOf(run);
        int textAt = (int) rows.getLong(run);
        int textLength = (int) rows.getLong(run + Long.BYTES);
        for (int at = run; at < end; at += ZEROS.length) {
            rows.put(at, ZEROS, 0, Math.min(ZEROS.length, end - at));
        }
        rowPool.free(run, end - run);
        textPool.free(textAt, textLength);
    }

    /** Gives the synthetic DSO its own tables back, since it stays loaded if someone else has opened it. */
    synchronized void detach() {
        closed = true;
        UnloadCleanups.cancel(cleanups[1]);
        dso.setSymbolCount(1);
        dso.bytes.put(0, asLoaded);
    }

    /** After the synthetic DSO has been closed, which waits for any {@code dladdr} that is reading the tables. */
    void unmap() {
        for (long cleanup : cleanups) {
            UnloadCleanups.cancel(cleanup);
        }
        process.closeWindow(tables);
        process.call(CFunction.MUNMAP, tables.address(), tables.size());
    }
}

package dev.tenon.host.linux;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The program headers of a synthetic DSO that reserves a range, as {@code dl_iterate_phdr} shows them. A collector takes
 * the writable segments for its roots, and a profiler or an unwinder looks for the executable ones.
 *
 * <p>The loader is asked for one read-only segment, since it would map others with all their rights, and be charged for
 * them. The headers stay in its first page, and are rewritten once the memory is there. Readers take no lock that a writer
 * could, so a header gets its type last, and afterwards only its size changes.
 */
final class ProgramHeaders {
    static final int PF_R = 4;
    static final int PF_RX = 5;
    static final int PF_RW = 6;

    // The places of the headers that follow that of the first page.
    static final int RESERVED = 1;
    static final int CODE = 2;
    static final int CONSTANTS = 3;
    static final int DATA = 4;
    static final int THREAD_LOCALS = 5;

    private static final int PT_NULL = 0;
    private static final int P_FLAGS = 4;
    private static final int P_VADDR = 16;
    private static final int P_PADDR = 24;
    private static final int P_FILESZ = 32;
    private static final int P_MEMSZ = 40;
    private static final int P_ALIGN = 48;

    private final LinuxProcess process;
    private final ByteBuffer page;
    private final long map;
    private final long bias;

    /** Where the loader's record has the number of the block that is shown; 0 if none is. */
    private long moduleField;

    private boolean closed;

    ProgramHeaders(SyntheticDso dso, Window firstPage) {
        process = dso.library().process();
        page = firstPage.bytes();
        map = dso.library().handle();
        bias = LinkMap.bias(process, map);
    }

    private static int at(int place) {
        return SyntheticDsoWriter.HEADER_SIZE + place * SyntheticDsoWriter.PROGRAM_HEADER_SIZE;
    }

    /** Fills a spare header in. */
    void addSegment(int place, int flags, long address, long size) {
        put(place, SyntheticDsoWriter.PT_LOAD, flags, address, 0, size, Syscalls.PAGE);
    }

    private void put(int place, int type, int flags, long address, long inFile, long size, long alignment) {
        int at = at(place);
        page.putInt(at + P_FLAGS, flags).putLong(at + P_VADDR, address - bias).putLong(at + P_PADDR, address - bias);
        page.putLong(at + P_FILESZ, inFile).putLong(at + P_MEMSZ, size).putLong(at + P_ALIGN, alignment);
        VarHandle.releaseFence();
        page.putInt(at, type);
    }

    void resize(int place, long size) {
        page.putLong(at(place) + P_MEMSZ, size);
    }

    void markWritable(int place) {
        page.putInt(at(place) + P_FLAGS, PF_RW);
    }

    /**
     * Shows another synthetic DSO's thread-local block as this one's too, unless one is shown already. The loader reports
     * whatever number its record has, and takes a record with no size for one that has no block to make or free.
     */
    synchronized boolean showThreadLocals(SyntheticDso owner, long module) {
        if (closed || moduleField != 0) {
            return false;
        }
        ByteBuffer theirs = ByteBuffer.wrap(process.read(owner.address(), (int) Syscalls.PAGE))
                .order(ByteOrder.LITTLE_ENDIAN);
        int at = at(0);
        while (theirs.getInt(at) != SyntheticDsoWriter.PT_TLS) {
            at += SyntheticDsoWriter.PROGRAM_HEADER_SIZE;
        }
        long image = owner.address() + theirs.getLong(at + P_VADDR);
        long size = theirs.getLong(at + P_MEMSZ);
        int field = StaticTls.in(process).offsetOfModule(owner.library().handle(), image, size, module);
        if (field == 0) {
            return false;
        }
        moduleField = map + field;
        process.putLong(moduleField, module);
        long inFile = theirs.getLong(at + P_FILESZ);
        put(THREAD_LOCALS, SyntheticDsoWriter.PT_TLS, PF_R, image, inFile, size, theirs.getLong(at + P_ALIGN));
        return true;
    }

    synchronized void hideThreadLocals() {
        if (moduleField != 0) {
            page.putInt(at(THREAD_LOCALS), PT_NULL);
            resize(THREAD_LOCALS, 0); // D's runtime looks for an address in headers of every type.
            process.putLong(moduleField, 0);
            moduleField = 0;
        }
    }

    /** The synthetic DSO is about to go, perhaps before the block that it shows. */
    synchronized void close() {
        hideThreadLocals();
        closed = true;
    }
}

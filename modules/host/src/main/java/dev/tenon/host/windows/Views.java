package dev.tenon.host.windows;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.common.BlockPool;
import dev.tenon.host.common.FreeList;
import dev.tenon.stubs.kernel32.Kernel32;
import java.util.Locale;

/**
 * Code, constants and data, one after the other. The first two are views of one section, which has a third view,
 * elsewhere, to be written.
 */
record Views(long code, long writable) implements BlockPool.Backing {
    static final int CODE_SIZE = 256 << 20;
    static final int CONSTANTS_SIZE = 256 << 20;
    static final int DATA_SIZE = 1472 << 20;

    private static final long SECTION_SIZE = (long) CODE_SIZE + CONSTANTS_SIZE;
    private static final long COMMIT_STEP = 256 << 10;
    private static final int PLACEMENT_TRIES = 16;

    private static final long PAGING_FILE = -1;
    /** What the section's views may ask for between them. */
    private static final int PAGE_EXECUTE_READWRITE = 0x40;

    private static final int SEC_RESERVE = 0x4000000;
    private static final int FILE_MAP_WRITE = 2;
    private static final int FILE_MAP_READ = 4;
    private static final int FILE_MAP_EXECUTE = 0x20;

    static Views map() {
        long section =
                Kernel32.CreateFileMappingW(PAGING_FILE, 0, PAGE_EXECUTE_READWRITE | SEC_RESERVE, 0, SECTION_SIZE, 0);
        if (section != 0) {
            long writable = Kernel32.MapViewOfFileEx(section, FILE_MAP_WRITE, 0, 0, SECTION_SIZE, 0);
            long code = 0;
            for (int attempt = 0; writable != 0 && code == 0 && attempt < PLACEMENT_TRIES; attempt++) {
                code = place(section);
            }
            Kernel32.CloseHandle(section); // The views keep it.
            if (code != 0) {
                return new Views(code, writable);
            }
            unmap(writable);
        }
        throw Origin.NONE.error(
                Problem.Kind.HOST_FAILURE,
                "Windows refuses memory for code",
                "hint: the process may be forbidden dynamic code, or have no address space left");
    }

    /** A view cannot go into a reservation, so another thread may take the gap first. */
    private static long place(long section) {
        long gap = Pages.reserve(0, SECTION_SIZE + DATA_SIZE);
        if (gap == 0) {
            return 0;
        }
        Pages.release(gap);
        long code = Kernel32.MapViewOfFileEx(section, FILE_MAP_READ | FILE_MAP_EXECUTE, 0, 0, CODE_SIZE, gap);
        long constants =
                Kernel32.MapViewOfFileEx(section, FILE_MAP_READ, 0, CODE_SIZE, CONSTANTS_SIZE, gap + CODE_SIZE);
        long data = Pages.reserve(gap + SECTION_SIZE, DATA_SIZE);
        if (code != 0 && constants != 0 && data != 0) {
            return code;
        }
        unmap(code);
        unmap(constants);
        Pages.release(data);
        return 0;
    }

    private static void unmap(long view) {
        if (view != 0) {
            Kernel32.UnmapViewOfFile(view);
        }
    }

    long constants() {
        return code + CODE_SIZE;
    }

    long data() {
        return code + SECTION_SIZE;
    }

    @Override
    public long pageSize() {
        return Pages.SIZE;
    }

    @Override
    public long commit(BlockPool pool, long from, long to) {
        long end = Alignment.roundUp(to, COMMIT_STEP);
        Pages.commit(pool.writeAddress + from, end - from, Pages.READ_WRITE);
        if (pool.kind != Pool.DATA) {
            Pages.commit(
                    pool.address + from, end - from, pool.kind == Pool.CODE ? Pages.EXECUTE_READ : Pages.READ_ONLY);
        }
        return end;
    }

    /** The pages of a section cannot be given back. */
    @Override
    public boolean discard(BlockPool pool, long offset, long length) {
        if (pool.kind == Pool.DATA) {
            Pages.clear(pool.address + offset, length);
        }
        return pool.kind == Pool.DATA;
    }

    /** Allocates from one of the pools, which cannot grow. */
    static int allocate(BlockPool pool, long length, long alignment) {
        int offset = pool.allocate(length, alignment);
        if (offset == FreeList.NO_ROOM) {
            throw Origin.NONE.error(
                    Problem.Kind.OUT_OF_RANGE,
                    "on Windows a process has room for " + (pool.size >> 20) + " MiB of linked "
                            + pool.kind.name().toLowerCase(Locale.ROOT) + ", and " + length + " more bytes do not fit");
        }
        return offset;
    }

    void close() {
        unmap(writable);
        unmap(code);
        unmap(constants());
        Pages.release(data());
    }
}

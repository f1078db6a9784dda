package dev.tenon.host.linux;

import static dev.tenon.host.linux.Syscalls.MAP_ANONYMOUS;
import static dev.tenon.host.linux.Syscalls.MAP_FIXED;
import static dev.tenon.host.linux.Syscalls.MAP_NORESERVE;
import static dev.tenon.host.linux.Syscalls.MAP_PRIVATE;
import static dev.tenon.host.linux.Syscalls.MAP_SHARED;
import static dev.tenon.host.linux.Syscalls.PROT_EXEC;
import static dev.tenon.host.linux.Syscalls.PROT_READ;
import static dev.tenon.host.linux.Syscalls.PROT_WRITE;

import dev.tenon.stubs.libc.LibC;

/** The ways to map a slab's code and constants twice: where they are used, and where they are written. */
enum CodeMapping {
    /** A file in memory, which needs nothing but {@code mmap}. */
    SHARED_FILE,

    /**
     * For a debugger, which can put a breakpoint in a read-only page only by getting a private copy of it. A page shows
     * what is written to the file until then, and nothing afterwards. So no two blocks share one, and a debugger is
     * told of a block only when it is complete.
     */
    PRIVATE_FILE,

    /** For perf, which consults a map of names only for memory that has no file. */
    ANONYMOUS;

    /** What each block of code is aligned to, at least. */
    long alignment() {
        return this == PRIVATE_FILE ? Syscalls.PAGE : 1;
    }

    /** A tool remembers what was at an address: a profiler its name, and a debugger the byte under a breakpoint. */
    boolean reusesAddresses() {
        return this == SHARED_FILE;
    }

    /** Maps code at this address and constants after it, and returns where to write both. */
    long map(long address, long code, long constants) {
        if (this == ANONYMOUS) {
            return mapAnonymous(address, code, constants);
        }
        int file = Syscalls.memoryFile("tenon-code", code + constants);
        try {
            int sharing = this == PRIVATE_FILE ? MAP_PRIVATE : MAP_SHARED;
            Syscalls.map(address, code, PROT_READ | PROT_EXEC, sharing | MAP_FIXED, file, 0);
            Syscalls.map(address + code, constants, PROT_READ, MAP_SHARED | MAP_FIXED, file, code);
            return Syscalls.map(0, code + constants, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        } finally {
            LibC.close(file);
        }
    }

    private static long mapAnonymous(long address, long code, long constants) {
        int flags = MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE;
        long writable = Syscalls.map(0, code + constants, PROT_READ | PROT_WRITE, flags, -1, 0);
        try {
            Syscalls.alias(writable, code, address, PROT_READ | PROT_EXEC);
            Syscalls.alias(writable + code, constants, address + code, PROT_READ);
            return writable;
        } catch (RuntimeException | Error e) {
            LibC.munmap(writable, code + constants);
            throw e;
        }
    }
}

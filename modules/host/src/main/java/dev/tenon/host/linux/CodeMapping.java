package dev.tenon.host.linux;

import static dev.tenon.host.linux.Syscalls.MAP_ANONYMOUS;
import static dev.tenon.host.linux.Syscalls.MAP_FIXED;
import static dev.tenon.host.linux.Syscalls.MAP_NORESERVE;
import static dev.tenon.host.linux.Syscalls.MAP_PRIVATE;
import static dev.tenon.host.linux.Syscalls.MAP_SHARED;
import static dev.tenon.host.linux.Syscalls.PROT_EXEC;
import static dev.tenon.host.linux.Syscalls.PROT_READ;
import static dev.tenon.host.linux.Syscalls.PROT_WRITE;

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

    /** Maps code at this address and constants after it, and returns where the JVM writes both. */
    long map(LinuxProcess process, long address, long code, long constants) {
        Syscalls syscalls = new Syscalls(process);
        if (this == ANONYMOUS) {
            return process instanceof ExecutorProcess executor
                    ? executor.mapWithoutFile(address, code, constants)
                    : mapAnonymous(process, address, code, constants);
        }
        int file = syscalls.memoryFile("tenon-code", code + constants);
        try {
            int sharing = this == PRIVATE_FILE ? MAP_PRIVATE : MAP_SHARED;
            syscalls.map(address, code, PROT_READ | PROT_EXEC, sharing | MAP_FIXED, file, 0);
            syscalls.map(address + code, constants, PROT_READ, MAP_SHARED | MAP_FIXED, file, code);
            return process.viewOf(file, code + constants, false);
        } finally {
            process.call(CFunction.CLOSE, file);
        }
    }

    private static long mapAnonymous(LinuxProcess process, long address, long code, long constants) {
        int flags = MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE;
        long original = new Syscalls(process).map(0, code + constants, PROT_READ | PROT_WRITE, flags, -1, 0);
        try {
            new Syscalls(process).alias(original, code, address, PROT_READ | PROT_EXEC);
            new Syscalls(process).alias(original + code, constants, address + code, PROT_READ);
            return original;
        } catch (RuntimeException | Error e) {
            process.call(CFunction.MUNMAP, original, code + constants);
            throw e;
        }
    }
}

package dev.tenon.host.linux;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.libc.LibC;
import java.lang.foreign.Arena;

/**
 * The system calls that memory and synthetic DSOs need. A failure is a {@link LinkException} with the system's reason.
 */
final class Syscalls {
    static final int PROT_READ = 1;
    static final int PROT_WRITE = 2;
    static final int PROT_EXEC = 4;
    static final int MAP_SHARED = 1;
    static final int MAP_PRIVATE = 2;
    static final int MAP_FIXED = 0x10;
    static final int MAP_ANONYMOUS = 0x20;
    static final int MAP_NORESERVE = 0x4000;
    static final int MADV_DONTNEED = 4;
    static final int MADV_REMOVE = 9;
    static final int MADV_DONTFORK = 10;

    private static final int MREMAP_TO_ADDRESS = 3; // MREMAP_MAYMOVE | MREMAP_FIXED
    static final int MAP_POPULATE = 0x8000;
    private static final int MFD_CLOEXEC_AND_ALLOW_SEALING = 3;
    private static final int SC_PAGESIZE = 30;
    private static final int EPERM = 1;
    private static final int ENOMEM = 12;
    private static final int EACCES = 13;
    private static final int EFBIG = 27;

    static final String EXECUTION_DENIED =
            "hint: executable memory is denied to the process, as seccomp, SELinux or AppArmor may do";

    static final long PAGE = JvmProcess.INSTANCE.call(CFunction.SYSCONF, SC_PAGESIZE);

    private final LinuxProcess process;

    Syscalls(LinuxProcess process) {
        this.process = process;
    }

    long map(long address, long length, int protection, int flags, int descriptor, long offset) {
        long mapped = process.call(CFunction.MMAP, address, length, protection, flags, descriptor, offset);
        if (mapped == -1) {
            String what = (protection & PROT_EXEC) != 0 ? "executable memory" : "memory";
            throw failure(
                    "cannot map " + length + " bytes of " + what,
                    CFunction.MMAP,
                    address,
                    length,
                    protection,
                    flags,
                    descriptor,
                    offset);
        }
        return mapped;
    }

    boolean deniesExecutableMemory() {
        long mapped = process.call(CFunction.MMAP, 0, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped != -1) {
            process.call(CFunction.MUNMAP, mapped, PAGE);
        }
        return mapped == -1;
    }

    long mapZeros(long address, long length) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address == 0 ? 0 : MAP_FIXED);
        return map(address, length, PROT_READ | PROT_WRITE, flags, -1, 0);
    }

    /** Makes a range of a shared mapping appear at another address too. */
    void alias(long original, long length, long address, int protection) {
        if (process.call(CFunction.MREMAP, original, 0, length, MREMAP_TO_ADDRESS, address) == -1) {
            throw failure(
                    "cannot map memory a second time",
                    CFunction.MREMAP,
                    original,
                    0,
                    length,
                    MREMAP_TO_ADDRESS,
                    address);
        }
        if ((int) process.call(CFunction.MPROTECT, address, length, protection) != 0) {
            throw failure(
                    "cannot protect " + length + " bytes of memory", CFunction.MPROTECT, address, length, protection);
        }
    }

    /** An anonymous file of this size. */
    int memoryFile(String name, long size) {
        try (Arena arena = process.confinedArena()) {
            long text = NativeMemory.string(arena, name);
            int descriptor = (int) process.call(CFunction.MEMFD_CREATE, text, MFD_CLOEXEC_AND_ALLOW_SEALING);
            if (descriptor < 0) {
                throw failure(
                        "cannot create a file in memory", CFunction.MEMFD_CREATE, text, MFD_CLOEXEC_AND_ALLOW_SEALING);
            }
            try {
                resize(descriptor, size);
            } catch (RuntimeException | Error e) {
                process.call(CFunction.CLOSE, descriptor);
                throw e;
            }
            return descriptor;
        }
    }

    void resize(int descriptor, long size) {
        if ((int) process.call(CFunction.FTRUNCATE, descriptor, size) != 0) {
            throw failure("cannot size a file in memory", CFunction.FTRUNCATE, descriptor, size);
        }
    }

    /** Repeats a call that failed, this time for its errno. */
    private LinkException failure(String message, CFunction function, long... arguments) {
        int error = process.errorOf(function, arguments);
        String reason = NativeMemory.getString(LibC.strerror(error));
        return Origin.NONE.error(Problem.Kind.HOST_FAILURE, message + ": " + reason, hintsFor(error));
    }

    private String[] hintsFor(int error) {
        return switch (error) {
            case ENOMEM -> new String[] {"hint: no address space is left: see ulimit -v and vm.max_map_count"};
            case EFBIG -> new String[] {"hint: ulimit -f limits files in memory too"};
            case EPERM, EACCES -> deniesExecutableMemory() ? new String[] {EXECUTION_DENIED} : new String[0];
            default -> new String[0];
        };
    }
}

package dev.tenon.host.linux;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.libc.LibC;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;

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
    private static final int MAP_POPULATE = 0x8000;
    private static final int MFD_CLOEXEC = 1;
    private static final int SC_PAGESIZE = 30;
    private static final int EPERM = 1;
    private static final int ENOMEM = 12;
    private static final int EACCES = 13;
    private static final int EFBIG = 27;

    static final String EXECUTION_DENIED =
            "hint: executable memory is denied to the process, as seccomp, SELinux or AppArmor may do";

    static final long PAGE = LibC.sysconf(SC_PAGESIZE);

    private Syscalls() {}

    static long map(long address, long length, int protection, int flags, int descriptor, long offset) {
        long mapped = LibC.mmap(address, length, protection, flags, descriptor, offset);
        if (mapped == -1) {
            String what = (protection & PROT_EXEC) != 0 ? "executable memory" : "memory";
            throw failure(
                    "cannot map " + length + " bytes of " + what,
                    LibC.mmap$address(),
                    LibC.mmap$descriptor(),
                    address,
                    length,
                    protection,
                    flags,
                    descriptor,
                    offset);
        }
        return mapped;
    }

    static boolean deniesExecutableMemory() {
        long mapped = LibC.mmap(0, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped != -1) {
            LibC.munmap(mapped, PAGE);
        }
        return mapped == -1;
    }

    static long mapZeros(long address, long length) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address == 0 ? 0 : MAP_FIXED);
        return map(address, length, PROT_READ | PROT_WRITE, flags, -1, 0);
    }

    /** Makes a range of a shared mapping appear at another address too. */
    static void alias(long original, long length, long address, int protection) {
        if (LibC.mremap(original, 0, length, MREMAP_TO_ADDRESS, address) == -1) {
            throw failure(
                    "cannot map memory a second time",
                    LibC.mremap$address(),
                    LibC.mremap$descriptor(),
                    original,
                    0,
                    length,
                    MREMAP_TO_ADDRESS,
                    address);
        }
        if ((int) LibC.mprotect(address, length, protection) != 0) {
            throw failure(
                    "cannot protect " + length + " bytes of memory",
                    LibC.mprotect$address(),
                    LibC.mprotect$descriptor(),
                    address,
                    length,
                    protection);
        }
    }

    /** An anonymous file of this size. */
    static int memoryFile(String name, long size) {
        try (Arena arena = Arena.ofConfined()) {
            long text = arena.allocateFrom(name).address();
            int descriptor = (int) LibC.memfd_create(text, MFD_CLOEXEC);
            if (descriptor < 0) {
                throw failure(
                        "cannot create a file in memory",
                        LibC.memfd_create$address(),
                        LibC.memfd_create$descriptor(),
                        text,
                        MFD_CLOEXEC);
            }
            try {
                resize(descriptor, size);
            } catch (RuntimeException | Error e) {
                LibC.close(descriptor);
                throw e;
            }
            return descriptor;
        }
    }

    /** Gives a file this size, and maps it. The pages are supplied at once if all will be written. */
    static long mapToWrite(int descriptor, long size, boolean whole) {
        resize(descriptor, size);
        return map(0, size, PROT_READ | PROT_WRITE, MAP_SHARED | (whole ? MAP_POPULATE : 0), descriptor, 0);
    }

    private static void resize(int descriptor, long size) {
        if ((int) LibC.ftruncate(descriptor, size) != 0) {
            throw failure(
                    "cannot size a file in memory",
                    LibC.ftruncate$address(),
                    LibC.ftruncate$descriptor(),
                    descriptor,
                    size);
        }
    }

    /** Repeats a call that failed, this time capturing errno, which the JVM may overwrite after a plain call. */
    private static LinkException failure(
            String message, MemorySegment function, FunctionDescriptor descriptor, long... arguments) {
        MethodHandle call =
                Linker.nativeLinker().downcallHandle(function, descriptor, Linker.Option.captureCallState("errno"));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            List<Object> all = new ArrayList<>(List.of(state));
            for (long argument : arguments) {
                all.add(argument);
            }
            call.invokeWithArguments(all);
            int error = state.get(ValueLayout.JAVA_INT, 0);
            String reason = NativeMemory.getString(LibC.strerror(error));
            return Origin.NONE.error(Problem.Kind.HOST_FAILURE, message + ": " + reason, hintsFor(error));
        } catch (Throwable e) {
            return Origin.NONE.error(Problem.Kind.HOST_FAILURE, message, e);
        }
    }

    private static String[] hintsFor(int error) {
        return switch (error) {
            case ENOMEM -> new String[] {"hint: no address space is left: see ulimit -v and vm.max_map_count"};
            case EFBIG -> new String[] {"hint: ulimit -f limits files in memory too"};
            case EPERM, EACCES -> deniesExecutableMemory() ? new String[] {EXECUTION_DENIED} : new String[0];
            default -> new String[0];
        };
    }
}

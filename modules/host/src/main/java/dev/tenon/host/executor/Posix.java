package dev.tenon.host.executor;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.Errno;
import dev.tenon.stubs.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The calls that the JVM's own process makes to run an executor. */
final class Posix {
    static final int PROT_READ_WRITE = 3;
    static final int MAP_SHARED = 1;

    private static final boolean IS_AARCH64 = "aarch64".equals(System.getProperty("os.arch"));
    private static final int SYS_FUTEX = IS_AARCH64 ? 98 : 202;
    private static final int SYS_TGKILL = IS_AARCH64 ? 131 : 234;
    private static final int FUTEX_WAIT = 0;
    private static final int FUTEX_WAKE = 1;
    private static final int F_ADD_SEALS = 1033;
    private static final int F_SEAL_SHRINK = 2;
    private static final int SEEK_END = 2;
    private static final int MS_ASYNC = 1;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private static final Map<String, Long> FUNCTIONS = new ConcurrentHashMap<>();
    private static final long SYSCALL = addressOf("syscall");
    private static final long SCHED_YIELD = addressOf("sched_yield");

    static final long PAGE = call("getpagesize") & 0xffffffffL;

    private Posix() {}

    static boolean isAArch64() {
        return IS_AARCH64;
    }

    static long addressOf(String name) {
        Long known = FUNCTIONS.get(name);
        if (known == null) {
            known = Linker.nativeLinker().defaultLookup().findOrThrow(name).address();
            FUNCTIONS.put(name, known);
        }
        return known;
    }

    static long call(String function, long... arguments) {
        return Words.call(MemorySegment.ofAddress(addressOf(function)), arguments);
    }

    /** For a function that returns -1 if it fails. It is then called again, for its errno. */
    static long callOrThrow(String what, String function, long... arguments) {
        long result = call(function, arguments);
        if ((int) result == -1) {
            throw failure(what, Errno.after(addressOf(function), arguments));
        }
        return result;
    }

    static LinkException failure(String what, long error) {
        String reason = NativeMemory.getString(call("strerror", error));
        return Origin.NONE.error(Problem.Kind.HOST_FAILURE, "cannot " + what + ": " + reason);
    }

    /** Maps a file in memory, once no process can cut it short and so make an access fault. */
    static long mapSealed(long address, long size, int flags, long file, long offset) {
        callOrThrow("seal memory for the executor", "fcntl", file, F_ADD_SEALS, F_SEAL_SHRINK);
        if (call("lseek", file, 0, SEEK_END) < offset + size) {
            throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, "the executor has cut a shared file short");
        }
        return callOrThrow(
                "map " + size + " bytes for the executor",
                "mmap",
                address,
                size,
                PROT_READ_WRITE,
                MAP_SHARED | flags,
                file,
                offset);
    }

    static void unmap(long address, long size) {
        call("munmap", address, size);
    }

    static boolean isMapped(long address) {
        return (int) call("msync", address & -PAGE, 1, MS_ASYNC) == 0;
    }

    /** Sleeps while a word has this value, for at most this long. It may return early. */
    static void await(long word, int value, long nanos) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment time =
                    arena.allocateFrom(ValueLayout.JAVA_LONG, nanos / NANOS_PER_SECOND, nanos % NANOS_PER_SECOND);
            Words.call(SYSCALL, SYS_FUTEX, word, FUTEX_WAIT, value, time.address(), 0);
        }
    }

    static void wake(long word) {
        Words.call(SYSCALL, SYS_FUTEX, word, FUTEX_WAKE, Integer.MAX_VALUE, 0, 0);
    }

    /** Unlike Thread.yield, this keeps a virtual thread on its carrier. */
    static void offerCore() {
        Words.call(SCHED_YIELD, 0, 0, 0, 0, 0, 0);
    }

    static void signalThread(int process, int thread, int signal) {
        Words.call(SYSCALL, SYS_TGKILL, process, thread, signal, 0, 0);
    }
}

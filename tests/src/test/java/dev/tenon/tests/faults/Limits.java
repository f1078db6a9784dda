package dev.tenon.tests.faults;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.tests.support.Workshop;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/** Has the system refuse things to the calling process or thread, which must be in a JVM of its own. */
final class Limits {
    /** What {@link #apply} takes, in the order of the C source. */
    enum Limit {
        /** So many more descriptors can be opened. */
        DESCRIPTORS,
        /** So many more times 4 MiB can be mapped. */
        ADDRESS_SPACE,
        /** Undoes those two. */
        NONE,
        /** For good, but for the calling thread and those that it starts, as are the next two. */
        NO_EXECUTABLE_MEMORY,
        FULL_DISK,
        READ_ONLY_DISK
    }

    private static final String SOURCE = """
            #define _GNU_SOURCE
            #include <errno.h>
            #include <fcntl.h>
            #include <linux/filter.h>
            #include <linux/seccomp.h>
            #include <stddef.h>
            #include <stdio.h>
            #include <sys/mman.h>
            #include <sys/prctl.h>
            #include <sys/resource.h>
            #include <sys/syscall.h>
            #include <unistd.h>

            static int set(int resource, rlim_t most) {
                struct rlimit limit;
                getrlimit(resource, &limit);
                limit.rlim_cur = most < limit.rlim_max ? most : limit.rlim_max;
                return setrlimit(resource, &limit);
            }

            static int free_descriptor(int skipped) {
                for (int next = 0;; next++) if (fcntl(next, F_GETFD) < 0 && skipped-- == 0) return next;
            }

            static long mapped_bytes(void) {
                long pages = 0;
                FILE *sizes = fopen("/proc/self/statm", "r");
                if (fscanf(sizes, "%ld", &pages) == 1) fclose(sizes);
                return pages * getpagesize();
            }

            static int refuse(int call, int argument, int test, unsigned value, int error) {
                struct sock_filter steps[] = {
                    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
                    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * argument),
                    BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, 1),
                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
                return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
                       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){6, steps});
            }

            int apply(int limit, long room) {
                switch (limit) {
                case 0: return set(RLIMIT_NOFILE, free_descriptor(room));
                case 1: return set(RLIMIT_AS, mapped_bytes() + ((room + 1) << 22));
                case 2: return set(RLIMIT_NOFILE, 1024) || set(RLIMIT_AS, RLIM_INFINITY);
                case 3: return refuse(SYS_mmap, 2, BPF_JSET, PROT_EXEC, EACCES);
                case 4: return refuse(SYS_write, 0, BPF_JGE, free_descriptor(0), ENOSPC);
                default: return refuse(SYS_openat, 2, BPF_JSET, O_CREAT, EROFS);
                }
            }""";

    private final MethodHandle apply = Linker.nativeLinker()
            .downcallHandle(
                    SymbolLookup.libraryLookup(Path.of("limits.so"), Arena.global())
                            .findOrThrow("apply"),
                    FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG));

    /** Builds what a JVM in this folder needs to make an instance. */
    static void build(Workshop shop) {
        shop.write("limits.c", SOURCE);
        shop.shell("gcc -shared -fPIC limits.c -o limits.so").output();
    }

    @SuppressWarnings("EnumOrdinal") // The C source has the same order.
    void apply(Limit limit, long room) {
        int result;
        try {
            result = (int) apply.invokeExact(limit.ordinal(), room);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
        if (result != 0) {
            throw new AssertionError("the system would not apply " + limit);
        }
    }
}

package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;

/**
 * AArch64, where new code needs three steps before it runs. The data cache is cleaned, which works through any mapping
 * of the bytes. The instruction caches of all cores are invalidated, at the address where the code runs. And each core
 * that is running a thread of this process discards what it has fetched ahead, which only the kernel can make it do.
 */
final class LinuxAArch64 extends LinuxMachine {
    private static final int EM_AARCH64 = 183;
    private static final int R_AARCH64_ABS64 = 257;
    private static final int R_AARCH64_TLS_DTPMOD = 1028;
    private static final int R_AARCH64_TLS_DTPREL = 1029;
    private static final int R_AARCH64_TLS_TPREL = 1030;

    private static final int SYS_MEMBARRIER = 283;
    private static final int PRIVATE_EXPEDITED_SYNC_CORE = 1 << 5;
    private static final int REGISTER_PRIVATE_EXPEDITED_SYNC_CORE = 1 << 6;

    private static final long AT_HWCAP = 16;
    private static final long AT_HWCAP2 = 26;
    private static final long IFUNC_ARG_HWCAP = 1L << 62;

    private LinuxAArch64() {
        super("aarch64", EM_AARCH64, R_AARCH64_ABS64, R_AARCH64_TLS_DTPMOD, R_AARCH64_TLS_DTPREL, R_AARCH64_TLS_TPREL);
    }

    /** Declared with the general type, so that the verifier does not load this class on other machines. */
    static LinuxMachine create() {
        return new LinuxAArch64();
    }

    @Override
    void putIncrement(ByteBuffer code, long address, long counter) {
        code.putInt(0x580000c1); // ldr x1, counter
        code.putInt(0xc85ffc20); // 1: ldaxr x0, [x1]
        code.putInt(0x91000400); // add x0, x0, #1
        code.putInt(0xc802fc20); // stlxr w2, x0, [x1]
        code.putInt(0x35ffffa2); // cbnz w2, 1b
        code.putInt(0xd65f03c0).putLong(counter); // ret
    }

    @Override
    void putUpcallStub(ByteBuffer code, long number, long entry) {
        code.putInt(0x58000091); // ldr x17, number
        code.putInt(0x580000b0); // ldr x16, entry
        code.putInt(0xd61f0200); // br x16
        code.putInt(0).putLong(number).putLong(entry);
    }

    @Override
    void flush(LinuxProcess process, long address, long size) {
        if (process.clearCache == 0) {
            SharedLibrary helpers = DlHandle.openForGood(process, "libgcc_s.so.1");
            if (helpers == null) {
                throw Origin.NONE.error(
                        Problem.Kind.HOST_FAILURE, "cannot flush the instruction cache: libgcc_s.so.1 is missing");
            }
            process.clearCache = helpers.find("__clear_cache");
        }
        process.call(process.clearCache, address, address + size);
    }

    /** A process must register first, and again after a fork. */
    @Override
    void synchronizeCores(LinuxProcess process) {
        if (!membarrier(process, PRIVATE_EXPEDITED_SYNC_CORE)
                && !(membarrier(process, REGISTER_PRIVATE_EXPEDITED_SYNC_CORE)
                        && membarrier(process, PRIVATE_EXPEDITED_SYNC_CORE))) {
            throw Origin.NONE.error(
                    Problem.Kind.HOST_FAILURE,
                    "cannot show new code to other threads: the system refuses membarrier",
                    "hint: it needs Linux 4.16, and must be allowed by any filter of system calls");
        }
    }

    private static boolean membarrier(LinuxProcess process, int command) {
        return process.call(CFunction.SYSCALL, SYS_MEMBARRIER, command) == 0;
    }

    @Override
    long callResolver(LinuxProcess process, long resolver) {
        long hwcap = process.call(CFunction.GETAUXVAL, AT_HWCAP);
        try (Arena arena = process.confinedArena()) {
            long[] argument = {3 * Long.BYTES, hwcap, process.call(CFunction.GETAUXVAL, AT_HWCAP2)}; // __ifunc_arg_t
            long address = arena.allocateFrom(ValueLayout.JAVA_LONG, argument).address();
            return process.call(resolver, hwcap | IFUNC_ARG_HWCAP, address);
        }
    }
}

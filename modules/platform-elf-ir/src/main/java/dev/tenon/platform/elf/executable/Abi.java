package dev.tenon.platform.elf.executable;

import static java.lang.foreign.ValueLayout.ADDRESS;

import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.relocate.LoadTimeValue;
import dev.tenon.jitlink.x86_64.X86;
import dev.tenon.platform.elf.read.Elf;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What an executable's headers and dynamic relocations need to know of a machine.
 *
 * @param pageSize the largest that the machine's kernels use
 * @param word the type of the relocation of a whole address. The rest are types too
 */
record Abi(
        int machine,
        int pageSize,
        int word,
        int copy,
        int jumpSlot,
        int tlsModule,
        int tlsOffset,
        int fromThreadPointer,
        int indirect) {
    private static final Abi X86_64 = new Abi(Elf.EM_X86_64, 4 << 10, 1, 5, 7, 16, 17, 18, 37);
    private static final Abi AARCH64 = new Abi(Elf.EM_AARCH64, 64 << 10, 257, 1024, 1026, 1028, 1029, 1030, 1032);

    private static final long LOWEST = 0x40_0000;
    private static final long X86_PIE_BASE = 0x5555_5555_4000L;
    private static final int ARM_THREAD_CONTROL_BLOCK = 16;

    static Abi of(Machine machine) {
        return machine.equals(X86.MACHINE) ? X86_64 : AARCH64;
    }

    /**
     * The file has fixed addresses, so they are drawn here, from where the kernel would put a position-independent
     * executable and sanitizers expect one. On AArch64, whose address space has several sizes, they expect one low.
     */
    long chooseBase(Reach reach) {
        if (reach == Reach.LOW) {
            return LOWEST;
        }
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return machine == Elf.EM_X86_64
                ? X86_PIE_BASE + random.nextLong(1L << 28) * pageSize
                : LOWEST + random.nextLong(1L << 12) * pageSize;
    }

    /** Where the executable's thread-locals begin: they end at the thread pointer, or follow the block that is there. */
    long threadLocalsFromPointer(long size, long alignment) {
        return machine == Elf.EM_X86_64
                ? -Alignment.roundUp(size, alignment)
                : Alignment.roundUp(ARM_THREAD_CONTROL_BLOCK, alignment);
    }

    int relocationOf(LoadTimeValue.Kind kind) {
        return switch (kind) {
            case ADDRESS -> word;
            case CODE -> jumpSlot;
            case TLS_MODULE -> tlsModule;
            case TLS_OFFSET -> tlsOffset;
            case FROM_THREAD_POINTER -> fromThreadPointer;
        };
    }
}

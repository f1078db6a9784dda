package dev.tenon.host.linux;

import static dev.tenon.host.linux.Syscalls.MAP_ANONYMOUS;
import static dev.tenon.host.linux.Syscalls.MAP_FIXED;
import static dev.tenon.host.linux.Syscalls.MAP_PRIVATE;
import static dev.tenon.host.linux.Syscalls.PAGE;
import static dev.tenon.host.linux.Syscalls.PROT_READ;
import static dev.tenon.host.linux.Syscalls.PROT_WRITE;

import dev.tenon.core.NativeCrashException;
import dev.tenon.host.NativeMemory;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Knows whether a forked process may still use a slab's code and constants, which it shares with this one.
 *
 * <p>Time is divided into epochs, each with a canary: private memory that is never written again, so that the kernel
 * reports it as exclusive just when no other process maps it. A child has the canary of the epoch in which it was forked
 * until it ends or calls {@code exec}, whatever it does with its descriptors, and passes it on to its own children. A
 * canary that is found shared ends its epoch, and later children do not get it.
 *
 * <p>Whatever cannot be found out counts as shared. Guarded by the allocator's lock. Only the constructor throws.
 */
final class ForkWatch {
    /** With more epochs that have living children, the newest one goes on. */
    private static final int SLOTS = 64;

    /** While the kernel moves a page, that one page can seem exclusive. */
    private static final int CANARY_PAGES = 2;

    static final long SIZE = SLOTS * CANARY_PAGES * PAGE;

    /** A look costs as much as two small links. */
    private static final long PAUSE_NANOS = 1_000_000;

    private static final int MAP_LOCKED = 0x2000;
    private static final int MADV_WIPEONFORK = 18;
    /** The bits of an entry of pagemap for "present" and "exclusively mapped". */
    private static final long EXCLUSIVE = 1L << 63 | 1L << 56;

    private static final long UNUSED = 0;

    private final LinuxProcess process;
    private final long canaries;
    /** Where the JVM sees two counts of forks: those that have begun, and those that have ended. */
    private final ByteBuffer counters;
    /** By slot, for the epochs that have ended and whose canaries are shared. */
    private final long[] endedEpochs = new long[SLOTS];

    private final boolean hasCanary;
    private int endedCount;
    private long epoch = 1;
    private int slot;
    private boolean isShared;
    /** How many forks the last look is known to have come after. */
    private long forksSeen;

    private long lastLook;

    ForkWatch(LinuxProcess process, long canaries, long counters) {
        this.process = process;
        this.canaries = canaries;
        this.counters = NativeMemory.buffer(counters, 2L * Long.BYTES);
        hasCanary = makeCanary(slot);
    }

    long epoch() {
        return epoch;
    }

    long forksBegun() {
        return counters.getLong(0);
    }

    long forksEnded() {
        return counters.getLong(Long.BYTES);
    }

    /** The newest epoch whose children may have seen what is in memory now. Later children will not need it. */
    long lastWatchedEpoch() {
        return isShared ? epoch : epoch - 1;
    }

    /** Whether a child of one of these epochs may have been alive at the last look. */
    boolean hasChildren(long first, long last) {
        boolean found = isShared && first <= epoch && epoch <= last;
        for (int i = 0; !found && endedCount > 0 && i < SLOTS; i++) {
            found = first <= endedEpochs[i] && endedEpochs[i] <= last;
        }
        return found;
    }

    /** Looks at the canaries after a fork, and now and then while there are children. Says whether any have gone. */
    boolean update() {
        long ended = forksEnded();
        boolean mayHaveChildren = isShared || endedCount > 0;
        if (forksBegun() == forksSeen && !(mayHaveChildren && System.nanoTime() - lastLook > PAUSE_NANOS)) {
            return false;
        }
        boolean wasShared = isShared;
        long epochBefore = epoch;
        int endedBefore = endedCount;
        isShared = true;
        try {
            if (hasCanary) {
                look();
            }
        } catch (IOException | VirtualMachineError | NativeCrashException _) {
            // The next look tries again.
        }
        forksSeen = ended; // Less than those begun while a fork is under way, which may copy the canary yet.
        lastLook = System.nanoTime();
        return (wasShared && !isShared) || endedCount < endedBefore + (epoch - epochBefore);
    }

    private void look() throws IOException {
        byte[] bytes = new byte[SLOTS * CANARY_PAGES * Long.BYTES];
        try (RandomAccessFile pagemap = new RandomAccessFile(process.folder().concat("/pagemap"), "r")) {
            pagemap.seek(canaries / PAGE * Long.BYTES);
            pagemap.readFully(bytes);
        }
        ByteBuffer entries = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        int vacant = -1;
        for (int i = SLOTS - 1; i >= 0; i--) {
            if (endedEpochs[i] != UNUSED && isExclusive(entries, i)) {
                endedEpochs[i] = UNUSED;
                endedCount--;
                var _ = mapOver(i, PROT_READ, 0);
            }
            vacant = endedEpochs[i] == UNUSED && i != slot ? i : vacant;
        }
        if (isExclusive(entries, slot)) {
            isShared = false;
        } else if (vacant >= 0 && makeCanary(vacant)) {
            // In this order, so that a child that is forked meanwhile has at least one of the two.
            int old = slot;
            endedEpochs[old] = epoch++;
            endedCount++;
            slot = vacant;
            isShared = false;
            process.call(CFunction.MADVISE, addressOf(old), CANARY_PAGES * PAGE, MADV_WIPEONFORK);
        }
    }

    private static boolean isExclusive(ByteBuffer entries, int canary) {
        long bits = EXCLUSIVE;
        for (int page = 0; page < CANARY_PAGES; page++) {
            bits &= entries.getLong((canary * CANARY_PAGES + page) * Long.BYTES);
        }
        return bits == EXCLUSIVE;
    }

    /**
     * A canary is locked, since a page that has been to swap forgets who shares it. Its bytes are its own, so that the
     * kernel merges it with no other page. And it is read-only, since {@code mlockall} would copy a writable one.
     */
    private boolean makeCanary(int at) {
        if (!mapOver(at, PROT_READ | PROT_WRITE, MAP_LOCKED)) {
            return false;
        }
        for (long page = addressOf(at); page < addressOf(at + 1); page += PAGE) {
            process.putLong(page, page ^ System.nanoTime());
        }
        return (int) process.call(CFunction.MPROTECT, addressOf(at), CANARY_PAGES * PAGE, PROT_READ) == 0;
    }

    private boolean mapOver(int at, int protection, int flags) {
        int kind = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
        return process.invoke(
                        process.addressOf(CFunction.MMAP),
                        addressOf(at),
                        CANARY_PAGES * PAGE,
                        protection,
                        kind | flags,
                        -1,
                        0)
                != -1;
    }

    private long addressOf(int at) {
        return canaries + at * (CANARY_PAGES * PAGE);
    }
}

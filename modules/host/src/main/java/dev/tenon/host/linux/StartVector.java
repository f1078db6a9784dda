package dev.tenon.host.linux;

import dev.tenon.host.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What the psABI puts on a new process's stack: {@code argc}, {@code argv}, the environment and the auxiliary vector, one
 * after the other. Go's runtime, among others, finds them all by walking from {@code argv}. None is ever freed, since code
 * may keep its {@code argv} for good.
 */
final class StartVector {
    private static final int WORD = Long.BYTES;

    /** Above every type of the auxiliary vector, and below every address. */
    private static final long TYPE_LIMIT = 4096;

    private static final byte[] GUEST_NAME = {'j', 'a', 'v', 'a', 0};

    private final LinuxProcess process;
    private long forGuests;

    /** The pointers to the variables that it has. */
    private byte[] guestVariables = {};

    private StartVector(LinuxProcess process) {
        this.process = process;
    }

    static StartVector in(LinuxProcess process) {
        StartVector known = process.attached(StartVector.class);
        return known != null ? known : process.attach(StartVector.class, new StartVector(process));
    }

    /** The {@code argv} of every embedded session, with the variables that the process has now. */
    synchronized long forGuests(long environ) {
        byte[] variables = environ == 0 ? new byte[0] : process.readUntilZero(environ, WORD);
        if (forGuests == 0 || !Arrays.equals(variables, guestVariables)) {
            forGuests = layOut(variables);
            guestVariables = variables;
        }
        return forGuests;
    }

    static long environmentOf(long argv, int argc) {
        return argv + (argc + 1L) * WORD;
    }

    /** Is given the pointers to the variables. */
    private long layOut(byte[] pointers) {
        byte[] auxiliary = auxiliaryVector();
        int nameAt = 4 * WORD + pointers.length + auxiliary.length;
        MemorySegment memory = process.lastingArena().allocate(nameAt + WORD, 2 * WORD);
        long address = memory.address();
        ByteBuffer out = NativeMemory.buffer(address, memory.byteSize());
        out.putLong(1)
                .putLong(address + nameAt)
                .putLong(0)
                .put(pointers)
                .putLong(0)
                .put(auxiliary)
                .put(GUEST_NAME);
        return address + WORD;
    }

    /**
     * The process's own, with its last entry. {@code /proc/self/auxv} is not always readable, and {@code unsetenv} leaves
     * more than one null before it.
     */
    private byte[] auxiliaryVector() {
        long start = process.getLong(DlHandle.cLibrary(process).find("__libc_stack_end")) + WORD; // Past argc.
        for (long word; (word = process.getLong(start)) <= 0 || word >= TYPE_LIMIT; ) {
            start += word == 0 ? WORD : process.readUntilZero(start, WORD).length;
        }
        byte[] entries = process.readUntilZero(start, 2 * WORD);
        return Arrays.copyOf(entries, entries.length + 2 * WORD);
    }
}

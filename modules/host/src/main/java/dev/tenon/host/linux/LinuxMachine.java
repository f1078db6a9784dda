package dev.tenon.host.linux;

import java.nio.ByteBuffer;

/** What differs between the machines that Linux runs on. */
abstract class LinuxMachine {
    /** This process's, which the provider has found to be one of these. */
    @SuppressWarnings("ClassInitializationDeadlock") // Nothing else makes a subclass, or touches one.
    static final LinuxMachine OWN = isAArch64() ? LinuxAArch64.create() : new LinuxX86();

    /** As a target triple begins. */
    final String name;

    final int elfNumber;

    /** The dynamic relocation for a symbol's whole address. */
    final int absolute;

    /** The dynamic relocations for a thread-local's module, its offset there, and its offset from the thread pointer. */
    final int tlsModule;

    final int tlsOffset;
    final int tlsFixedOffset;

    LinuxMachine(String name, int elfNumber, int absolute, int tlsModule, int tlsOffset, int tlsFixedOffset) {
        this.name = name;
        this.elfNumber = elfNumber;
        this.absolute = absolute;
        this.tlsModule = tlsModule;
        this.tlsOffset = tlsOffset;
        this.tlsFixedOffset = tlsFixedOffset;
    }

    private static boolean isAArch64() {
        return "aarch64".equals(System.getProperty("os.arch"));
    }

    /** Writes a function of at most 32 bytes, to run at this address, that adds one to a counter atomically. */
    abstract void putIncrement(ByteBuffer code, long address, long counter);

    /** Writes a jump to an executor's {@code upcall_entry}, with this number. */
    abstract void putUpcallStub(ByteBuffer code, long number, long entry);

    /** Makes this thread fetch the instructions that it has written to a range, by way of another address. */
    abstract void flush(LinuxProcess process, long address, long size);

    /** Makes every other thread fetch what has been flushed. */
    abstract void synchronizeCores(LinuxProcess process);

    /** Calls an indirect function's resolver with the arguments that glibc gives it. */
    abstract long callResolver(LinuxProcess process, long resolver);
}

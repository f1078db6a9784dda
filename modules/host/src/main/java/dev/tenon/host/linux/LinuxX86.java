package dev.tenon.host.linux;

import java.nio.ByteBuffer;

/** x86-64, whose processors keep their instruction caches coherent by themselves. */
final class LinuxX86 extends LinuxMachine {
    private static final int EM_X86_64 = 62;
    private static final int R_X86_64_64 = 1;
    private static final int R_X86_64_DTPMOD64 = 16;
    private static final int R_X86_64_DTPOFF64 = 17;
    private static final int R_X86_64_TPOFF64 = 18;

    LinuxX86() {
        super("x86_64", EM_X86_64, R_X86_64_64, R_X86_64_DTPMOD64, R_X86_64_DTPOFF64, R_X86_64_TPOFF64);
    }

    @Override
    void putIncrement(ByteBuffer code, long address, long counter) {
        // lock incq counter(%rip); ret
        code.putInt(0x05ff48f0).putInt((int) (counter - (address + 8))).put((byte) 0xc3);
    }

    @Override
    void putUpcallStub(ByteBuffer code, long number, long entry) {
        code.putShort((short) 0xba49).putLong(number); // movabs $number, %r10
        code.putShort((short) 0x25ff).putInt(0).putLong(entry); // jmp *0(%rip)
    }

    @Override
    void flush(LinuxProcess process, long address, long size) {}

    @Override
    void synchronizeCores(LinuxProcess process) {}

    @Override
    long callResolver(LinuxProcess process, long resolver) {
        return process.call(resolver);
    }
}

package dev.tenon.platform.elf.read;

import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.object.Relocation;

/** One machine's supplement to ELF, as far as reading needs it. */
public interface ElfMachine extends Relocation.Types {
    Machine machine();

    boolean isThreadLocal(int type);

    /** Whether the type is of a TLS model that wants a fixed offset from the thread pointer. */
    boolean wantsFixedOffset(int type);

    /** Whether the type gives a thread-local's distance from the start of its block. */
    boolean isOffsetInBlock(int type);

    /** What a relocation wants of a symbol that may lie in a shared library. */
    enum Use {
        CALL,
        GOT_ENTRY,
        /** A whole address, which the system's loader can write. */
        WORD,
        /** An address that is known when linking. */
        FIXED
    }

    Use useOf(int type);

    /** Whether the type has only 32 bits for a whole address. */
    boolean needsLowAddress(int type);
}

package dev.tenon.host.linux;

import dev.tenon.core.link.UnloadCleanups.Stage;
import dev.tenon.host.NativeMemory;
import java.lang.foreign.MemorySegment;

/** A loaded shared object that Tenon has written to get something from the dynamic loader, and its first address. */
record SyntheticDso(AnonymousFile file, DlHandle library, long address) {
    static AnonymousFile write(SyntheticDsoWriter writer) {
        return AnonymousFile.of(MemorySegment.ofArray(writer.toBytes()));
    }

    static SyntheticDso load(SyntheticDsoWriter writer) throws DlHandle.Refusal {
        AnonymousFile file = write(writer);
        try {
            return open(file, writer, 0);
        } catch (DlHandle.Refusal | RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }

    static SyntheticDso open(AnonymousFile file, SyntheticDsoWriter writer, int flags) throws DlHandle.Refusal {
        DlHandle library = DlHandle.open(file.path(), flags, writer.reserves() ? Stage.MEMORY : Stage.LIBRARIES);
        try {
            return new SyntheticDso(file, library, writer.base() + library.bias());
        } catch (RuntimeException | Error e) {
            library.close();
            throw e;
        }
    }

    /** The result of a relocation that the writer asked for. */
    long answer(int offset) {
        return NativeMemory.getLong(address + offset);
    }

    void close() {
        library.close();
        file.close();
    }
}

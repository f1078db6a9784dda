package dev.tenon.host.linux;

import dev.tenon.core.link.UnloadCleanups.Stage;
import java.lang.foreign.MemorySegment;

/** A loaded shared object that Tenon has written to get something from the dynamic loader, and its first address. */
record SyntheticDso(AnonymousFile file, DlHandle library, long address) {
    /** The purpose ends the name that crash logs show. */
    static AnonymousFile write(LinuxProcess process, SyntheticDsoWriter writer, String purpose) {
        return AnonymousFile.of(
                process,
                MemorySegment.ofArray(writer.toBytes()),
                LibraryNames.unlessDebugged(LibraryNames.unique(purpose)));
    }

    static SyntheticDso load(LinuxProcess process, SyntheticDsoWriter writer) throws DlHandle.Refusal {
        return load(process, writer, writer.reserves() ? "linked-code" : "linked-names");
    }

    static SyntheticDso load(LinuxProcess process, SyntheticDsoWriter writer, String purpose) throws DlHandle.Refusal {
        AnonymousFile file = write(process, writer, purpose);
        try {
            return open(process, file, writer, 0).settle();
        } catch (DlHandle.Refusal | RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }

    static SyntheticDso open(LinuxProcess process, AnonymousFile file, SyntheticDsoWriter writer, int flags)
            throws DlHandle.Refusal {
        DlHandle library =
                DlHandle.open(process, file.path(), flags, writer.reserves() ? Stage.MEMORY : Stage.LIBRARIES);
        try {
            return new SyntheticDso(file, library, writer.base() + LinkMap.bias(process, library.handle()));
        } catch (RuntimeException | Error e) {
            library.close();
            throw e;
        }
    }

    /** Gives it its name, and lets go of the descriptor. It is unloaded if that fails. */
    SyntheticDso settle() {
        try {
            if (!file.staysOpen()) {
                LinkMap.rename(library.process(), library.handle(), file.name());
                file.close();
            }
            return this;
        } catch (RuntimeException | Error e) {
            library.close();
            throw e;
        }
    }

    /** The result of a relocation that the writer asked for. */
    long answer(int offset) {
        return library.process().getLong(address + offset);
    }

    void close() {
        library.close();
        file.close();
    }
}

package dev.tenon.host.linux;

import dev.tenon.core.link.UnloadCleanups.Stage;
import dev.tenon.host.NativeMemory;
import java.lang.foreign.MemorySegment;

/** A carrier that is loaded, and the address of its first byte. */
record Carrier(AnonymousFile file, DlHandle library, long address) {
    static AnonymousFile write(CarrierImage image) {
        return AnonymousFile.of(MemorySegment.ofArray(image.toBytes()));
    }

    static Carrier load(CarrierImage image) throws DlHandle.Refusal {
        AnonymousFile file = write(image);
        try {
            return open(file, image, 0);
        } catch (DlHandle.Refusal | RuntimeException | Error e) {
file.close();
throw e;
        }
    }

    static Carrier open(AnonymousFile file, CarrierImage image, int flags) throws DlHandle.Refusal {
        DlHandle library = DlHandle.open(file.path(), flags, image.reserves() ? Stage.MEMORY : Stage.LIBRARIES);
        try {
return new Carrier(file, library, image.base() + library.bias());
} catch (RuntimeException | Error e) {
library.close();
throw e;
}
    }

    /** The result of a relocation that the image asked for. */
    long answer(int offset) {
        return NativeMemory.getLong(address + offset);
    }

    void close() {
        library.close();
        file.close();
    }
}

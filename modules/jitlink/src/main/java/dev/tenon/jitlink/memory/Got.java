package dev.tenon.jitlink.memory;

import dev.tenon.host.CodeMemory.Pool;
import java.util.HashMap;
import java.util.Map;

/**
 * A part's global offset table. It gets an entry when a relocation turns out to need one, and need not be contiguous.
 */
public final class Got {
    private final SyntheticSections synthetic;
    private final Map<Long, Long> entries = new HashMap<>();

    public Got(SyntheticSections synthetic) {
        this.synthetic = synthetic;
    }

    /** The address of a read-only entry that holds this value. */
    public long entryFor(long value) {
        Long known = entries.get(value);
        if (known == null) {
            SyntheticSections.Chunk entry = synthetic.allocate(Pool.CONSTANTS, Long.BYTES);
            entry.bytes().putLong(value);
            known = entry.address();
            entries.put(value, known);
        }
        return known;
    }
}

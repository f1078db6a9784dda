package dev.tenon.platform.elf.link;

import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.jitlink.aarch64.Field;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.SyntheticSections.Chunk;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.platform.elf.read.ArmType;
import java.util.HashMap;
import java.util.Map;

/** One object's own global offset table. AArch64 code from {@code -fpic} wants all its entries within 32 KiB. */
final class SmallGot {
    private static final int MAX_ENTRIES = 1 << 12;

    final PlacedObject owner;

    private final Chunk table;
    private final Map<Long, Long> entries = new HashMap<>();

    SmallGot(PartLink link, PlacedObject owner) {
        this.owner = owner;
        int uses = 1;
        for (int section = 1; section < owner.segments.length; section++) {
            if (owner.isLive(section)) {
                for (Relocation relocation : owner.sections.relocations(section)) {
                    uses += ArmType.of(relocation.type()) == ArmType.LD64_GOTPAGE_LO15 ? 1 : 0;
                }
            }
        }
        table = link.synthetic.allocate(Pool.CONSTANTS, Math.min(uses, MAX_ENTRIES) * Long.BYTES);
    }

    long address() {
        return table.address();
    }

    /**
     * The distance from the table's page to an entry that holds this value. If the table is full, no field holds it.
     */
    long distanceOf(long value) {
        Long entry = entries.get(value);
        if (entry == null) {
            entry = table.address() + table.bytes().position();
            if (table.bytes().hasRemaining()) {
                table.bytes().putLong(value);
                entries.put(value, entry);
            }
        }
        return entry - (table.address() & -Field.PAGE_SIZE);
    }
}

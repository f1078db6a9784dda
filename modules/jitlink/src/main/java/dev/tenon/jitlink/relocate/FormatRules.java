package dev.tenon.jitlink.relocate;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;

/** What the shared steps of a link ask of a format. */
public interface FormatRules {
    /** A relocator for one thread. */
    Relocator newRelocator(RelocationContext context);

    /** The value of a name that is {@linkplain BatchUnit#PER_UNIT made for each unit}. */
    long perUnitValue(PartLink link, PlacedObject placed, int entry);

    /** What a relocation is to use for a symbol whose address is a {@link LoadTimeValue}. */
    default long valueAt(PartLink link, Site site, long value, LinkErrors errors) {
        return value;
    }

    /**
     * The stub through which calls reach a name whose address is a {@link LoadTimeValue}, or else {@link
     * BatchUnit#NOT_AT_HAND}. Both cores ask.
     */
    default long stubFor(PartLink link, BatchUnit unit, int entry) {
        return BatchUnit.NOT_AT_HAND;
    }
}

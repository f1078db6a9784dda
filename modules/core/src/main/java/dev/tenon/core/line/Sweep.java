package dev.tenon.core.line;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** How far GNU ld would be in reading one archive's index over and over, counted in entries. */
final class Sweep {
    final ArchiveInput archive;

    private final BitSet struck = new BitSet(0);
    private long now = -1;

    record Moment(Sweep sweep, long now) {}

    Sweep(ArchiveInput archive) {
        this.archive = archive;
    }

    Moment moment() {
        return new Moment(this, now);
    }

    /** Says whether GNU ld would still look at the entry. */
    boolean advanceTo(int entry) {
        now = nextVisit(entry, now);
        return !struck.get(entry);
    }

    /** Strikes an entry off if the sweep has come by it since its name was defined. */
    void strikeIfSeenSince(int entry, @Nullable Moment defined) {
        if (nextVisit(entry, defined != null && defined.sweep() == this ? defined.now() : -1) < now) {
            struck.set(entry);
        }
    }

    private long nextVisit(int entry, long after) {
        return after + 1 + Math.floorMod(entry - after - 1, archive.ids.length);
    }
}

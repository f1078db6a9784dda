package dev.tenon.core.line;

import org.jspecify.annotations.Nullable;

/** One entry of an archive's index, chained to the later ones for the same name. */
final class ArchiveSymbol {
    final ArchiveInput archive;
    final int entry;

    @Nullable
    ArchiveSymbol next;

    /** Kept only in the first of a chain. Hundreds of members may list one inline function. */
    ArchiveSymbol last = this;

    ArchiveSymbol(ArchiveInput archive, int entry) {
        this.archive = archive;
        this.entry = entry;
    }

    boolean isExtracted() {
        return archive.extracted[archive.members[entry]] != null;
    }
}

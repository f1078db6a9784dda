package dev.tenon.core.line;

import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Origin;
import dev.tenon.core.symbols.LinkUnit;
import org.jspecify.annotations.Nullable;

/** An archive's member that has been extracted. Once it is linked, it stays for as long as its archive does. */
final class Member extends LinkUnit {
    final ArchiveInput archive;
    /** Its number in the archive. */
    final int number;
    /** When GNU ld would have come to it, if it was extracted in a sweep. */
    Sweep.@Nullable Moment sweptAt;

    private final int wantedId;

    Member(ArchiveInput archive, int entry, Origin origin, Definitions definitions, long position, long searchesFrom) {
        super(archive.input, origin, definitions, position, searchesFrom);
        this.archive = archive;
        number = archive.members[entry];
        wantedId = archive.ids[entry];
    }

    @Override
    public int extractedFor() {
        return wantedId;
    }
}

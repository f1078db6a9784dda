package dev.tenon.core.line;

import dev.tenon.core.symbols.Extraction;
import dev.tenon.core.symbols.LinkUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Which member of which archive a unit is. Once it is linked, it stays for as long as its archive does. */
final class Member extends Extraction {
    final ArchiveInput archive;
    /** Its number in the archive. */
    final int number;
    /** When GNU ld would have come to it, if it was extracted in a sweep. */
    Sweep.@Nullable Moment sweptAt;

    /** For the member that an entry of the index leads to. */
    Member(ArchiveInput archive, int entry) {
        super(archive.ids[entry]);
        this.archive = archive;
        number = archive.members[entry];
    }

    /** The unit must be a member. */
    static Member of(LinkUnit unit) {
        return (Member) Objects.requireNonNull(unit.extraction());
    }
}

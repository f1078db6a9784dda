package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.kernel.ArchiveInput.Span;
import dev.tenon.core.kernel.InputExpander.Piece;
import dev.tenon.core.kernel.Options.InputFlag;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.NameList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Appends inputs to one library's link line: all the pieces of an input, or none. */
final class LinkLine {
    final RepeatedFiles repeated = new RepeatedFiles();

    private final SessionLibrary library;
    private Span span = new Span(0);
    private Options.@Nullable Group openGroup;

    LinkLine(SessionLibrary library) {
        this.library = library;
    }

    /** The last place on the line. */
    long end() {
        return Math.max(span.last, 1);
    }

    /** Needs the link lock. */
    void append(AddedInput input, List<Piece> read) {
        List<Piece> pieces = repeated.addsNothing(input, read) ? List.of() : read;
        if (!pieces.isEmpty() && pieces.getFirst().options().group() != openGroup) {
            library.archives.groupEnded();
        }
        List<LinkUnit> admitted = new ArrayList<>();
        List<LinkUnit> outer = library.session.recordAdmissionsIn(admitted);
        boolean appended = false;
        try {
            List<Problem> conflicts = new ArrayList<>();
            for (Piece piece : pieces) {
                library.format.fix(piece.format(), piece.origin());
                advance(piece.options().group());
                conflicts.addAll(declare(input, piece, span));
                library.archives.objectAdded();
            }
            if (!conflicts.isEmpty()) {
                throw new LinkException(conflicts, null);
            }
            appended = true;
        } finally {
            library.session.recordAdmissionsIn(outer);
            if (!appended) {
                takeBack(input, admitted);
            }
        }
        library.inputs.add(input);
        repeated.added(input);
    }

    private void advance(Options.@Nullable Group group) {
        if (group != null && group == openGroup) {
            span.last++;
        } else {
            library.archives.groupEnded();
            span = new Span(span.last + 1);
            openGroup = group;
        }
    }

    /** Declares a library that a unit asks for. Its archives are off the line, and its objects come with that unit. */
    void declareNamed(AddedInput input, List<Piece> pieces, LinkUnit namer) {
        List<Problem> conflicts = new ArrayList<>();
        for (Piece piece : pieces) {
            library.format.fix(piece.format(), piece.origin());
            conflicts.addAll(
                    declare(input, piece, new Span(piece.index() == null ? namer.position : ArchiveInput.OFF_LINE)));
        }
        if (!conflicts.isEmpty()) {
            throw new LinkException(conflicts, null);
        }
    }

    private List<Problem> declare(AddedInput input, Piece piece, Span place) {
        if (piece.index() != null) {
            return declareArchive(input, piece, piece.index(), place);
        }
        LinkUnit unit = new LinkUnit(input, piece.origin(), (Definitions) piece.contents(), place.last, place.first);
        boolean asNeeded = piece.options().has(InputFlag.AS_NEEDED);
        unit.eager = unit.isSharedLibrary() ? !asNeeded : unit.eager || library.settings.gcRoots() != null;
        input.units.add(unit);
        if (input.replaceable != null) {
            input.replaceable.begin(unit);
        }
        List<Problem> conflicts = library.units.admit(unit, asNeeded);
        return conflicts.isEmpty() ? library.namedLibraries.attach(unit) : conflicts;
    }

    private List<Problem> declareArchive(AddedInput input, Piece piece, Archive.Index listed, Span place) {
        Archive.Index index = piece.format().isEmpty() ? listed : withVersionsSpelledOut(listed);
        int[] ids;
        synchronized (library.table) {
            ids = library.table.intern(index.names());
        }
        List<Problem> conflicts = library.finalBindings.changedByArchive(piece.origin(), ids);
        ArchiveInput archive =
                new ArchiveInput(input, piece.origin(), (Archive) piece.contents(), place, ids, index.members());
        input.archives.add(archive);
        library.archives.add(archive);
        return conflicts;
    }

    private Archive.Index withVersionsSpelledOut(Archive.Index index) {
        NameList names = index.names();
        char mark = library.format.platform().versionMark();
        if (mark == 0 || !names.mayContain(mark)) {
            return index;
        }
        NameList spelled = new NameList(ByteBuffer.allocate(0), names.count());
        long[] members = new long[2 * names.count()];
        for (int entry = 0; entry < names.count(); entry++) {
            String name = names.get(entry);
            for (String spelling : library.format.platform().spellingsOf(name)) {
                members = spelled.count() < members.length ? members : Arrays.copyOf(members, 2 * members.length);
                members[spelling.equals(name) ? spelled.add(names, entry) : spelled.add(spelling)] =
                        index.members()[entry];
            }
        }
        return new Archive.Index(spelled, members);
    }

    private void takeBack(AddedInput input, List<LinkUnit> admitted) {
        for (LinkUnit unit : admitted.reversed()) {
            if (!unit.closed) {
                unit.library.units.expel(unit);
            }
        }
        for (ArchiveInput archive : input.archives) {
            library.archives.remove(archive);
        }
        library.units.recover();
    }
}

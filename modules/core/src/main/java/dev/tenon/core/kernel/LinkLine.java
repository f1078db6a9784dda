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
    private final SessionLibrary library;
    private Span span = new Span(0);
    private Options.@Nullable Group openGroup;

    LinkLine(SessionLibrary library) {
        this.library = library;
    }

    /** Needs the link lock. */
    void append(AddedInput input, List<Piece> pieces) {
        if (!pieces.isEmpty() && pieces.getFirst().options().group() != openGroup) {
            library.archives.settle();
        }
        List<LinkUnit> admitted = new ArrayList<>();
        List<LinkUnit> outer = library.session.recordAdmissionsIn(admitted);
        boolean appended = false;
        try {
            List<Problem> conflicts = new ArrayList<>();
            for (Piece piece : pieces) {
                library.fixFormat(piece.format(), piece.origin());
                advance(piece.options().group());
                conflicts.addAll(declare(input, piece));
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
    }

    private void advance(Options.@Nullable Group group) {
        if (group != null && group == openGroup) {
            span.last++;
        } else {
            library.archives.settle();
            span = new Span(span.last + 1);
            openGroup = group;
        }
    }

    private List<Problem> declare(AddedInput input, Piece piece) {
        if (piece.index() != null) {
            return declareArchive(input, piece, piece.index());
        }
        Definitions definitions = (Definitions) piece.contents();
        if (definitions.isSharedLibrary()) {
            definitions = library.platform().adapt(definitions);
        }
        LinkUnit unit = new LinkUnit(input, piece.origin(), definitions, span.last, span.first);
        boolean asNeeded = piece.options().has(InputFlag.AS_NEEDED);
        unit.allowsDuplicates = piece.options().has(InputFlag.ALLOW_DUPLICATES);
        unit.eager = unit.isSharedLibrary() ? !asNeeded : unit.eager || library.settings.gcRoots() != null;
        input.units.add(unit);
        return library.admit(unit, asNeeded);
    }

    private List<Problem> declareArchive(AddedInput input, Piece piece, Archive.Index listed) {
        Archive.Index index = piece.format().isEmpty() ? listed : withVersionsSpelledOut(listed);
        int[] ids;
        synchronized (library.table) {
            ids = library.table.intern(index.names());
        }
        List<Problem> conflicts = library.finalBindings.changedByArchive(piece.origin(), ids);
        boolean lenient = piece.options().has(InputFlag.ALLOW_DUPLICATES);
        ArchiveInput archive = new ArchiveInput(
                input, piece.origin(), (Archive) piece.contents(), span, lenient, ids, index.members());
        input.archives.add(archive);
        library.archives.add(archive);
        return conflicts;
    }

    private Archive.Index withVersionsSpelledOut(Archive.Index index) {
        NameList names = index.names();
        char mark = library.platform().versionMark();
        if (mark == 0 || !names.mayContain(mark)) {
            return index;
        }
        NameList spelled = new NameList(ByteBuffer.allocate(0), names.count());
        long[] members = new long[2 * names.count()];
        for (int entry = 0; entry < names.count(); entry++) {
            for (String spelling : library.platform().spellingsOf(names.get(entry))) {
                members = spelled.count() < members.length ? members : Arrays.copyOf(members, 2 * members.length);
                members[spelled.add(spelling)] = index.members()[entry];
            }
        }
        return new Archive.Index(spelled, members);
    }

    private void takeBack(AddedInput input, List<LinkUnit> admitted) {
        for (LinkUnit unit : admitted.reversed()) {
            library.expel(unit);
        }
        for (ArchiveInput archive : input.archives) {
            library.archives.remove(archive);
        }
        library.resolver.reelect();
    }
}

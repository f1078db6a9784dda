package dev.tenon.core.line;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.input.InputExpander;
import dev.tenon.core.input.Piece;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Platform;
import dev.tenon.core.support.LinkLock;
import dev.tenon.core.support.Options;
import dev.tenon.core.support.Options.InputFlag;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.Resolver;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One library's inputs, in the order in which they were added. Each is appended whole, or not at all. Needs the link lock. */
public final class LinkLine {
    public final ArchiveSearch archives;
    public final Resolver resolver;
    public final Roster roster;
    public final NamedLibraries named;

    private final Namespace library;
    private final Set<AddedInput> inputs = new LinkedHashSet<>();
    private final RepeatedFiles repeated = new RepeatedFiles();
    private ArchiveInput.Span span = new ArchiveInput.Span(0);
    private Options.@Nullable Group openGroup;
    /** Empty until every platform of the format has been set up. */
    private String format = "";

    private LinkLine(Namespace library) {
        this.library = library;
        archives = new ArchiveSearch(this, library);
        resolver = new Resolver(library, archives);
        roster = new Roster(this, library, resolver);
        named = new NamedLibraries(this, library);
    }

    /** Gives a new library its line. */
    public static void attachTo(Namespace library) {
        LinkLine line = new LinkLine(library);
        library.attach(line);
        library.attach(line.archives);
    }

    /** Needs no lock. */
    public static LinkLine of(Namespace library) {
        return Objects.requireNonNull(library.attached(LinkLine.class));
    }

    /** Those that are open or closing, with the libraries that inputs have asked for. */
    public Set<AddedInput> inputs() {
        return inputs;
    }

    /** An input's objects and extracted members. */
    public List<LinkUnit> unitsOf(AddedInput input) {
        List<LinkUnit> all = new ArrayList<>(input.units);
        for (ArchiveInput archive : archives.archivesOf(input)) {
            for (LinkUnit member : archive.extracted) {
                if (member != null) {
                    all.add(member);
                }
            }
        }
        return all;
    }

    public boolean hasLinkedUnits(AddedInput input) {
        for (LinkUnit unit : unitsOf(input)) {
            if (unit.isLinked()) {
                return true;
            }
        }
        return false;
    }

    /** The last place on the line. */
    long end() {
        return Math.max(span.last, 1);
    }

    /** Makes this the library's format if it has none, and refuses an input of another. An empty format fits any. */
    public void fixFormat(String wanted, Origin input) {
        if (!wanted.isEmpty() && !wanted.equals(format)) {
            List<Platform> serving = library.format.fix(wanted, input);
            if (library.format.hasPlatform() && !archives.hasArchives()) {
                archives.follow(library.format.platform().memberOrder());
            }
            roster.setUp(serving);
            format = wanted;
        }
    }

    /**
     * Takes the link lock, and declares what was read for an input.
     *
     * @param file see {@link InputExpander#identity}
     */
    public void append(AddedInput input, List<Piece> read, @Nullable Object file) {
        TakeBack undo = new TakeBack(input);
        library.lockToChange();
        List<LinkUnit> outer = library.session.arrivals.recordIn(undo.arrived);
        boolean appended = false;
        try {
            library.checkOpen();
            undo.begun = true;
            declareAll(input, repeated.addsNothing(input, file, read) ? List.of() : read);
            inputs.add(input);
            repeated.added(input, file, !archives.archivesOf(input).isEmpty());
            library.session.inputsChanged();
            appended = true;
        } finally {
            library.session.arrivals.recordIn(outer);
            try {
                if (!appended && undo.begun) {
                    library.lock.complete(undo);
                }
            } finally {
                library.lock.unlock();
            }
        }
    }

    private void declareAll(AddedInput input, List<Piece> pieces) {
        if (!pieces.isEmpty() && pieces.getFirst().options().group() != openGroup) {
            archives.groupEnded();
        }
        List<Problem> conflicts = new ArrayList<>();
        for (Piece piece : pieces) {
            fixFormat(piece.format(), piece.origin());
            advance(piece.options().group());
            conflicts.addAll(declare(input, piece, span));
            archives.objectAdded();
        }
        if (!conflicts.isEmpty()) {
            throw new LinkException(conflicts, null);
        }
    }

    private void advance(Options.@Nullable Group group) {
        if (group != null && group == openGroup) {
            span.last++;
        } else {
            archives.groupEnded();
            span = new ArchiveInput.Span(span.last + 1);
            openGroup = group;
        }
    }

    /** Declares a library that a unit asks for. Its archives are off the line, and its objects come with that unit. */
    void declareNamed(AddedInput input, List<Piece> pieces, LinkUnit namer) {
        inputs.add(input);
        List<Problem> conflicts = new ArrayList<>();
        for (Piece piece : pieces) {
            fixFormat(piece.format(), piece.origin());
            long position = piece.index() == null ? namer.position : ArchiveInput.OFF_LINE;
            conflicts.addAll(declare(input, piece, new ArchiveInput.Span(position)));
        }
        if (!conflicts.isEmpty()) {
            throw new LinkException(conflicts, null);
        }
    }

    private List<Problem> declare(AddedInput input, Piece piece, ArchiveInput.Span place) {
        if (piece.index() != null) {
            return declareArchive(input, piece, piece.index(), place);
        }
        LinkUnit unit = new LinkUnit(input, piece.origin(), (Definitions) piece.contents(), place.last, place.first);
        boolean asNeeded = piece.options().has(InputFlag.AS_NEEDED);
        unit.setEager(unit.isSharedLibrary() ? !asNeeded : unit.isEager() || library.settings.gcRoots() != null);
        List<Problem> conflicts = roster.admit(unit, asNeeded, null);
        return conflicts.isEmpty() ? named.attach(unit) : conflicts;
    }

    private List<Problem> declareArchive(AddedInput input, Piece piece, Archive.Index listed, ArchiveInput.Span place) {
        Archive.Index index = piece.format().isEmpty() ? listed : withVersionsSpelledOut(listed);
        int[] ids;
        boolean known;
        synchronized (library.table) {
            known = library.table.knows(index.names());
            ids = library.table.intern(index.names());
        }
        List<Problem> conflicts = resolver.finalBindings().changedByArchive(piece.origin(), ids);
        ArchiveInput archive = new ArchiveInput(input, piece.origin(), (Archive) piece.contents(), place, ids, index);
        archive.isKnown = known;
        archives.add(archive);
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

    /** Takes an input off the line. Its units have left, and its files are the caller's to close. May be repeated. */
    public void remove(AddedInput input) {
        input.markClosed();
        if (!library.isClosed()) {
            archives.remove(input);
        }
        repeated.closed(input);
        inputs.remove(input);
    }

    /** Undoes an append that has failed. */
    private final class TakeBack extends LinkLock.Step {
        final AddedInput input;
        final List<LinkUnit> arrived = new ArrayList<>();
        boolean begun;

        TakeBack(AddedInput input) {
            this.input = input;
        }

        @Override
        protected void run() {
            for (int i = arrived.size() - 1; i >= 0; i--) {
                of(arrived.get(i).library).roster.expel(arrived.get(i));
            }
            remove(input);
            roster.recover();
        }
    }
}

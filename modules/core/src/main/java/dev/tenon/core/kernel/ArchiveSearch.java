package dev.tenon.core.kernel;

import static dev.tenon.core.link.SymbolList.BINDING;
import static dev.tenon.core.link.SymbolList.COMMON;
import static dev.tenon.core.link.SymbolList.FUNCTION;
import static dev.tenon.core.link.SymbolList.REFERENCE;
import static dev.tenon.core.link.SymbolList.STRONG;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.kernel.SymbolTable.Offer;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Extracts the members that GNU ld would, in its order: each archive's index from top to bottom, again and again, before
 * the next archive's. Rather than reading the index each time, it marks the entries whose names are referred to.
 *
 * <p>To extract a member is to read and declare it. It is linked only when a batch reaches it.
 */
final class ArchiveSearch {
    /** A search that has extracted this many members, and has as many names marked, is going to be a long one. */
    private static final int WORTH_READING_AHEAD = 32;

    private final SessionLibrary library;
    private final SymbolTable table;
    private final List<ArchiveInput> archives = new ArrayList<>();
    /** How many archives there are, on the line and off it. */
    private int offering;

    private boolean anyWanted;
    private int unlinkedMembers;
    private @Nullable Sweep sweep;
    private @Nullable ReadAhead readAhead;
    /** What a member that is taken out of turn needs comes after it, whichever archive that is from. */
    private long earliestPosition;

    ArchiveSearch(SessionLibrary library) {
        this.library = library;
        this.table = library.table;
    }

    /** Enters what an archive offers. One that is on the link line is searched at once. */
    void add(ArchiveInput archive) {
        boolean onLine = archive.position != ArchiveInput.OFF_LINE;
        if (onLine) {
            archives.add(archive);
        }
        offering++;
        synchronized (table) {
            for (int entry = 0; entry < archive.ids.length; entry++) {
                int id = archive.ids[entry];
                Offer last = table.firstOffer(id);
                while (last != null && last.next != null) {
                    last = last.next;
                }
                if (last == null) {
                    table.setFirstOffer(id, new Offer(archive, entry));
                } else {
                    last.next = new Offer(archive, entry);
                }
            }
        }
        if (onLine) {
            markWanted(archive);
            search(archive, null);
        }
    }

    private void markWanted(ArchiveInput archive) {
        for (int entry = 0; entry < archive.ids.length; entry++) {
            if (isWanted(archive.ids[entry])) {
                archive.wanted.set(entry);
            }
        }
    }

    /** Searches a library that a unit asks for, as if it stood right after that unit. */
    void searchFor(LinkUnit namer, AddedInput named) {
        for (boolean again = true; again; ) {
            again = false;
            for (ArchiveInput archive : named.archives) {
                markWanted(archive);
                again |= search(archive, namer) && named.archives.size() > 1;
            }
        }
    }

    /** Takes an archive off the link line. Its members have left already. */
    void remove(ArchiveInput archive) {
        archives.remove(archive);
        offering--;
        synchronized (table) {
            for (int id : archive.ids) {
                Offer first = table.firstOffer(id);
                while (first != null && first.archive == archive) {
                    first = first.next;
                }
                table.setFirstOffer(id, first);
                for (Offer offer = first; offer != null; offer = offer.next) {
                    while (offer.next != null && offer.next.archive == archive) {
                        offer.next = offer.next.next;
                    }
                }
                table.release(id);
            }
        }
    }

    /** Marks what the archives at or after a unit offer for its references. */
    void noteReferences(LinkUnit unit) {
        if (offering == 0) {
            return;
        }
        ArchiveInput own = unit.extraction == null ? null : unit.extraction.archive;
        for (int entry = 0; entry < unit.ids.length; entry++) {
            int binding = unit.binding(entry);
            if ((binding == REFERENCE || binding == COMMON) && isWanted(unit.ids[entry])) {
                for (Offer offer = table.firstOffer(unit.ids[entry]); offer != null; offer = offer.next) {
                    if (offer.archive.position >= unit.searchesFrom || offer.archive == own) {
                        if (readAhead != null && offer.archive == own) {
                            readAhead.want(offer.entry);
                        }
                        offer.archive.wanted.set(offer.entry);
                        anyWanted = true;
                    }
                }
            }
        }
    }

    private boolean isWanted(int id) {
        LinkUnit definer = table.definer(id);
        if (definer == null || definer.dormant) {
            return table.get(id, SymbolTable.STRONG_REFERENCES) > 0;
        }
        return definer.binding(table.definerEntry(id)) == COMMON && !definer.isLinked();
    }

    /** Searches until no archive has anything more to supply. This is what ends a group. */
    void settle() {
        for (int first = 0, end; anyWanted && first < archives.size(); first = end) {
            end = first + 1;
            while (end < archives.size() && archives.get(end).span == archives.get(first).span) {
                end++;
            }
            for (boolean again = true; again; ) {
                again = false;
                for (int i = first; i < end; i++) {
                    again |= search(archives.get(i), null);
                }
            }
        }
        anyWanted = false;
    }

    /** Extracts what is wanted, then searches what those members ask for. Says whether there were any. */
    private boolean search(ArchiveInput archive, @Nullable LinkUnit namer) {
        List<LinkUnit> members = new ArrayList<>(0);
        long position = namer != null ? namer.position : archive.searched ? archive.span.last : archive.position;
        drain(archive, position, namer != null ? namer.searchesFrom : archive.span.first, members);
        archive.searched = true;
        attachNamedLibraries(members);
        return !members.isEmpty();
    }

    private void drain(ArchiveInput archive, long position, long searchesFrom, List<LinkUnit> members) {
        sweep = new Sweep(archive);
        try {
            drain(sweep, position, searchesFrom, members);
        } finally {
            sweep = null;
            if (readAhead != null) {
                readAhead.finish();
                readAhead = null;
            }
        }
    }

    private void drain(Sweep current, long position, long searchesFrom, List<LinkUnit> members) {
        ArchiveInput archive = current.archive;
        for (int entry = archive.wanted.nextSetBit(0); entry >= 0; ) {
            archive.wanted.clear(entry);
            int id = archive.ids[entry];
            if (current.advanceTo(entry)
                    && isWanted(id)
                    && (table.definer(id) == null || replacesDefinition(archive, entry))) {
                extract(archive, entry, position, searchesFrom, members);
            }
            entry = archive.wanted.nextSetBit(entry);
            entry = entry < 0 ? archive.wanted.nextSetBit(0) : entry;
            if (readAhead == null && members.size() == WORTH_READING_AHEAD) {
                startReadingAhead(archive);
            }
        }
    }

    private void startReadingAhead(ArchiveInput archive) {
        if (archive.wanted.cardinality() >= WORTH_READING_AHEAD
                && Runtime.getRuntime().availableProcessors() > 1) {
            ReadAhead ahead = new ReadAhead(archive, library.session.reader);
            for (int entry = archive.wanted.nextSetBit(0); entry >= 0; entry = archive.wanted.nextSetBit(entry + 1)) {
                ahead.want(entry);
            }
            ahead.start();
            readAhead = ahead;
        }
    }

    /** How far GNU ld would be in reading one index over and over, counted in entries. */
    static final class Sweep {
        private final ArchiveInput archive;
        private final BitSet struck = new BitSet(0);
        private long now = -1;

        Sweep(ArchiveInput archive) {
            this.archive = archive;
        }

        private long nextVisit(int entry, long after) {
            return after + 1 + Math.floorMod(entry - after - 1, archive.ids.length);
        }

        boolean advanceTo(int entry) {
            now = nextVisit(entry, now);
            return !struck.get(entry);
        }
    }

    /** GNU ld does not return to an entry whose name it has seen defined, even if a common symbol then takes over. */
    void noteTurnedCommon(int id, LinkUnit formerDefiner) {
        Sweep current = sweep;
        LinkUnit.Extraction how = formerDefiner.extraction;
        for (Offer offer = table.firstOffer(id); current != null && offer != null; offer = offer.next) {
            long definedAt = how != null && how.sweep == current ? how.sweptAt : -1;
            if (offer.archive == current.archive && current.nextVisit(offer.entry, definedAt) < current.now) {
                current.struck.set(offer.entry);
            }
        }
    }

    private void attachNamedLibraries(List<LinkUnit> members) {
        for (LinkUnit member : members) {
            List<Problem> problems = member.defect == null ? library.namedLibraries.attach(member) : List.of();
            if (!problems.isEmpty()) {
                member.defect = new LinkException(problems, null);
            }
        }
    }

    /** A common symbol pulls a member in only for a real variable of that name. */
    private boolean replacesDefinition(ArchiveInput archive, int entry) {
        int id = archive.ids[entry];
        LinkUnit definer = table.definer(id);
        if (definer == null || definer.dormant) {
            return true;
        }
        SymbolList symbols;
        try {
            symbols = library.session
                    .reader
                    .readObject(archive.archive.member(archive.members[entry]))
                    .symbols();
        } catch (LinkException unreadable) {
            return true;
        }
        String name = table.names.get(id);
        for (int i = 0; i < symbols.count(); i++) {
            if ((symbols.flags(i) & (BINDING | FUNCTION)) == STRONG
                    && symbols.names().get(i).equals(name)) {
                return true;
            }
        }
        return false;
    }

    /** The offer that a unit's reference takes without looking back: from what it names, or from further on the line. */
    @Nullable
    Offer offerAhead(int id, LinkUnit referrer) {
        for (AddedInput named : referrer.named) {
            for (Offer offer = table.firstOffer(id); offer != null; offer = offer.next) {
                if (offer.archive.input == named && !isExtracted(offer)) {
                    return offer;
                }
            }
        }
        return offerFrom(id, referrer.searchesFrom);
    }

    /** The first offer of a name at or after a place on the link line. */
    @Nullable
    Offer offerFrom(int id, long position) {
        Offer offer = table.firstOffer(id);
        while (offer != null && (offer.archive.position < position || isExtracted(offer))) {
            offer = offer.next;
        }
        return offer;
    }

    private static boolean isExtracted(Offer offer) {
        return offer.archive.extracted.containsKey(offer.archive.members[offer.entry]);
    }

    /** Extracts a member out of turn, for a lookup or for a reference from this place, and all that it needs. */
    void take(Offer offer, long referrer) {
        ArchiveInput archive = offer.archive;
        long position = Math.max(Math.max(referrer, archive.position), 1);
        long searchesFrom = archive.position == ArchiveInput.OFF_LINE ? position : archive.span.first;
        List<LinkUnit> members = new ArrayList<>();
        earliestPosition = position;
        try {
            extract(archive, offer.entry, position, searchesFrom, members);
            drain(archive, position, searchesFrom, members);
            attachNamedLibraries(members);
            settle();
        } finally {
            earliestPosition = 0;
        }
    }

    /** The winning definition of a name, from an archive if need be. */
    @Nullable
    LinkUnit demand(int id) {
        for (Offer offer; table.definer(id) == null && (offer = offerFrom(id, 0)) != null; ) {
            take(offer, 0);
        }
        return table.definer(id);
    }

    private void extract(ArchiveInput archive, int entry, long position, long searchesFrom, List<LinkUnit> members) {
        long key = archive.members[entry];
        if (archive.extracted.containsKey(key)) {
            return;
        }
        Origin origin = archive.origin;
        Definitions definitions;
        LinkException defect = null;
        try {
            ReadAhead.Read read = readAhead == null ? null : readAhead.take(entry);
            if (read == null) {
                Input member = archive.archive.member(key);
                origin = member.origin();
                read = new ReadAhead.Read(origin, library.session.reader.readObject(member));
            }
            origin = read.origin();
            definitions = library.adapt(read.object(), origin);
            library.fixFormat(definitions.format(), origin);
        } catch (LinkException | InternalError unreadable) {
            // Only those who need the member get its error, so it stands in for the name that it was wanted for.
            defect = unreadable instanceof LinkException known ? known : InputReader.truncatedInUse(origin, unreadable);
            definitions = Synthetic.standIn(table.names.get(archive.ids[entry]));
        }
        LinkUnit unit =
                new LinkUnit(archive.input, origin, definitions, Math.max(position, earliestPosition), searchesFrom);
        unit.extraction =
                new LinkUnit.Extraction(archive, key, archive.ids[entry], sweep, sweep == null ? -1 : sweep.now);
        archive.extracted.put(key, unit);
        unlinkedMembers++;
        List<Problem> conflicts = library.admit(unit, false);
        unit.defect = conflicts.isEmpty() ? defect : new LinkException(conflicts, null);
        members.add(unit);
    }

    void memberLinked() {
        unlinkedMembers--;
    }

    void memberLeft(LinkUnit member, LinkUnit.Extraction extraction) {
        extraction.archive.extracted.remove(extraction.key);
        if (!member.isLinked()) {
            unlinkedMembers--;
        }
    }

    /** Extracts a collected member again if a unit that is not linked refers to one of the names that it won. */
    void restore(LinkUnit member, List<Integer> wonIds) {
        for (int id : wonIds) {
            for (Offer offer = table.firstOffer(id); offer != null; offer = offer.next) {
                if (offer.archive == Objects.requireNonNull(member.extraction).archive && isWanted(id)) {
                    take(offer, member.position);
                }
            }
        }
    }

    /** Takes back the members that are not linked, and that neither a unit nor a lookup under way still reaches. */
    void dropUnreachedMembers() {
        if (unlinkedMembers == 0) {
            return;
        }
        long visit = library.session.nextSerial();
        List<LinkUnit> work = new ArrayList<>();
        for (Linking underWay : library.session.linksUnderWay) {
            work.addAll(underWay.extractedMembers());
        }
        library.pending.stream().filter(unit -> unit.extraction == null).forEach(work::add);
        while (!work.isEmpty()) {
            LinkUnit unit = work.removeLast();
            if (unit.visit != visit && unit.library == library && !unit.closed && !unit.isLinked()) {
                unit.visit = visit;
                for (int entry = 0; entry < unit.ids.length; entry++) {
                    LinkUnit definer = table.definer(unit.ids[entry]);
                    if (definer != null && (unit.binding(entry) == REFERENCE || unit.binding(entry) == COMMON)) {
                        work.add(definer);
                    }
                }
            }
        }
        for (LinkUnit unit : List.copyOf(library.pending)) {
            if (unit.extraction != null && unit.visit != visit) {
                library.expel(unit);
            }
        }
        library.recover();
    }
}

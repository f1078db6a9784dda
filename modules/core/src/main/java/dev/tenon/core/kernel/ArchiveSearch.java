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
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Extracts the members that GNU ld would, in its order: each archive's index from top to bottom, again and again, before
 * the next archive's. Rather than reading the index each time, it marks the entries whose names are referred to.
 *
 * <p>To extract a member is to read and declare it. It is linked only when a batch reaches it.
 */
final class ArchiveSearch {
    private final SessionLibrary library;
    private final SymbolTable table;
    private final List<ArchiveInput> archives = new ArrayList<>();
    private boolean anyWanted;
    private int unlinkedMembers;

    ArchiveSearch(SessionLibrary library) {
        this.library = library;
        this.table = library.table;
    }

    /** Puts an archive at the end of the link line, and searches it. */
    void add(ArchiveInput archive) {
        archives.add(archive);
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
                if (isWanted(id)) {
                    archive.wanted.set(entry);
                }
            }
        }
        search(archive);
    }

    /** Takes an archive off the link line. Its members have left already. */
    void remove(ArchiveInput archive) {
        archives.remove(archive);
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
        if (archives.isEmpty()) {
            return;
        }
        for (int entry = 0; entry < unit.ids.length; entry++) {
            int binding = unit.binding(entry);
            if ((binding == REFERENCE || binding == COMMON) && isWanted(unit.ids[entry])) {
                for (Offer offer = table.firstOffer(unit.ids[entry]); offer != null; offer = offer.next) {
                    if (offer.archive.position >= unit.searchesFrom) {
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
                    again |= search(archives.get(i));
                }
            }
        }
        anyWanted = false;
    }

    private boolean search(ArchiveInput archive) {
        boolean any = false;
        for (int entry = archive.wanted.nextSetBit(0); entry >= 0; ) {
            archive.wanted.clear(entry);
            int id = archive.ids[entry];
            if (isWanted(id) && (table.definer(id) == null || replacesDefinition(archive, entry))) {
                any |= extract(archive, entry, archive.searched ? archive.span.last : archive.position);
            }
            entry = archive.wanted.nextSetBit(entry);
            entry = entry < 0 ? archive.wanted.nextSetBit(0) : entry;
        }
        archive.searched = true;
        return any;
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
            symbols = library.readMember(archive.archive.member(archive.members[entry]))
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
        extract(offer.archive, offer.entry, Math.max(referrer, offer.archive.position));
        settle();
    }

    /** The winning definition of a name, from an archive if need be. */
    @Nullable
    LinkUnit demand(int id) {
        for (Offer offer; table.definer(id) == null && (offer = offerFrom(id, 0)) != null; ) {
            take(offer, 0);
        }
        return table.definer(id);
    }

    private boolean extract(ArchiveInput archive, int entry, long position) {
        long key = archive.members[entry];
        if (archive.extracted.containsKey(key)) {
            return false;
        }
        Origin origin = archive.origin;
        Definitions definitions;
        LinkException defect = null;
        try {
            Input member = archive.archive.member(key);
            origin = member.origin();
            definitions = library.readMember(member);
        } catch (LinkException | InternalError unreadable) {
            // Only those who need the member get its error, so it stands in for the name that it was wanted for.
            defect = unreadable instanceof LinkException known ? known : InputReader.truncatedInUse(origin, unreadable);
            definitions = Synthetic.standIn(table.names.get(archive.ids[entry]));
        }
        LinkUnit unit = new LinkUnit(archive.input, origin, definitions, position, archive.span.first);
        unit.extraction = new LinkUnit.Extraction(archive, key, archive.ids[entry]);
        unit.allowsDuplicates = archive.allowsDuplicates;
        archive.extracted.put(key, unit);
        unlinkedMembers++;
        List<Problem> conflicts = library.admit(unit, false);
        unit.defect = conflicts.isEmpty() ? defect : new LinkException(conflicts, null);
        return true;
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

    /**
     * After units have left, takes back the members that are not linked, and searches again for the units that remain.
     *
     * @param membersLeft whether linked members have left, which pending units may want again
     */
    void searchAgain(boolean membersLeft) {
        if (unlinkedMembers == 0 && !membersLeft) {
            return;
        }
        for (LinkUnit unit : List.copyOf(library.pending)) {
            if (unit.extraction != null) {
                library.expel(unit);
            }
        }
        library.resolver.reelect();
        for (ArchiveInput archive : archives) {
            archive.searched = false;
        }
        for (LinkUnit unit : library.pending) {
            noteReferences(unit);
        }
        settle();
    }
}

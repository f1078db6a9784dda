package dev.tenon.core.kernel;

import static dev.tenon.core.link.SymbolList.COMMON;
import static dev.tenon.core.link.SymbolList.REFERENCE;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.kernel.SymbolTable.Offer;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.LibraryRules.MemberOrder;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a library's archives offer, and the members that have been extracted. Which those are is up to the platform's
 * {@link SearchOrder}.
 *
 * <p>To extract a member is to read and declare it. It is linked only when a batch reaches it.
 */
final class ArchiveSearch {
    private final SessionLibrary library;
    private final SymbolTable table;
    private SearchOrder order;
    /** How many archives there are, on the line and off it. */
    private int offering;

    private int unlinkedMembers;

    ArchiveSearch(SessionLibrary library) {
        this.library = library;
        this.table = library.table;
        order = new SweepOrder(library, this);
    }

    /** Called when the library's format is fixed, and so before any archive has offered anything. */
    void follow(MemberOrder chosen) {
        if (chosen == MemberOrder.DEPTH_FIRST) {
            order = new DepthFirstOrder(library, this);
        } else if (chosen == MemberOrder.BREADTH_FIRST) {
            order = new BreadthFirstOrder(library, this);
        }
    }

    /** Whether an entry with this binding asks for a member. */
    boolean isAskedBy(int binding) {
        return binding == REFERENCE || (binding == SymbolList.WEAK_REFERENCE && order instanceof DepthFirstOrder);
    }

    boolean hasArchives() {
        return offering > 0;
    }

    /** Enters what an archive offers. */
    void add(ArchiveInput archive) {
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
        if (archive.position != ArchiveInput.OFF_LINE) {
            order.archiveAdded(archive);
        }
    }

    /** Takes an archive off the link line. Its members have left already. */
    void remove(ArchiveInput archive) {
        order.archiveRemoved(archive);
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

    void searchFor(LinkUnit namer, AddedInput named) {
        order.libraryNamed(namer, named);
    }

    void noteReferences(LinkUnit unit) {
        order.noteReferences(unit);
    }

    void noteTurnedCommon(int id, LinkUnit formerDefiner) {
        order.noteTurnedCommon(id, formerDefiner);
    }

    void objectAdded() {
        order.objectAdded();
    }

    void groupEnded() {
        order.groupEnded();
    }

    /** Searches until no archive has anything more to supply. */
    void settle() {
        order.settle();
    }

    @Nullable
    Offer offerAhead(int id, LinkUnit referrer) {
        return order.offerFor(id, referrer);
    }

    void take(Offer offer, long referrer) {
        order.take(offer, referrer);
    }

    void attachNamedLibraries(List<LinkUnit> members) {
        for (LinkUnit member : members) {
            List<Problem> problems = member.defect == null ? library.namedLibraries.attach(member) : List.of();
            if (!problems.isEmpty()) {
                member.defect = new LinkException(problems, null);
            }
        }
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

    static boolean isExtracted(Offer offer) {
        return offer.archive.extracted[offer.archive.members[offer.entry]] != null;
    }

    /** The winning definition of a name, from an archive if need be. */
    @Nullable
    LinkUnit demand(int id) {
        for (Offer offer; table.definer(id) == null && (offer = offerFrom(id, 0)) != null; ) {
            take(offer, 0);
        }
        return table.definer(id);
    }

    /** Returns null if the member has been extracted before. */
    @Nullable
    LinkUnit extract(ArchiveInput archive, int entry, long position, long searchesFrom) {
        int member = archive.members[entry];
        if (archive.extracted[member] != null) {
            return null;
        }
        ReadAhead ahead = library.session.readAheadOf(archive);
        ReadAhead.Read read = ahead.take(member);
        Origin origin = read == null ? archive.origin : read.origin;
        Definitions definitions;
        LinkException defect = null;
        try {
            archive.input.checkFilesOnce();
            if (read == null) {
                Input bytes = archive.member(member);
                origin = bytes.origin();
                definitions = library.format.adapt(library.session.reader.readObject(bytes), origin);
            } else {
                definitions = read.object;
            }
            library.format.fix(definitions.format(), origin);
        } catch (LinkException | InternalError unreadable) {
            // Only those who need the member get its error, so it stands in for the name that it was wanted for.
            defect = unreadable instanceof LinkException known ? known : FileInUse.truncated(origin);
            definitions = Synthetic.standIn(table.names.get(archive.ids[entry]));
        }
        LinkUnit unit = new LinkUnit(archive.input, origin, definitions, position, searchesFrom);
        unit.extraction = new LinkUnit.Extraction(archive, member, archive.ids[entry]);
        unit.foundIds = read == null || defect != null ? null : ahead.idsOf(read);
        archive.extracted[member] = unit;
        unlinkedMembers++;
        List<Problem> conflicts = library.units.admit(unit, false);
        unit.defect = conflicts.isEmpty() ? defect : new LinkException(conflicts, null);
        if (read == null) {
            ahead.follow(unit);
        }
        return unit;
    }

    void memberLinked() {
        unlinkedMembers--;
    }

    void memberLeft(LinkUnit member, LinkUnit.Extraction extraction) {
        extraction.archive.extracted[extraction.member] = null;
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

    boolean isWanted(int id) {
        LinkUnit definer = table.definer(id);
        if (definer == null || definer.dormant) {
            return table.get(id, SymbolTable.STRONG_REFERENCES) > 0;
        }
        return (table.definerFlags(id) & SymbolList.BINDING) == COMMON && !definer.isLinked();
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
        library.units.pending.stream()
                .filter(unit -> unit.extraction == null || unit.extraction.pinned)
                .forEach(work::add);
        while (!work.isEmpty()) {
            LinkUnit unit = work.removeLast();
            if (unit.visit != visit && unit.library == library && !unit.closed && !unit.isLinked()) {
                unit.visit = visit;
                for (int entry = 0; entry < unit.ids.length; entry++) {
                    LinkUnit definer = table.definer(unit.ids[entry]);
                    if (definer != null && (isAskedBy(unit.binding(entry)) || unit.binding(entry) == COMMON)) {
                        work.add(definer);
                    }
                }
            }
        }
        for (LinkUnit unit : List.copyOf(library.units.pending)) {
            if (unit.extraction != null && unit.visit != visit) {
                library.units.expel(unit);
            }
        }
        library.units.recover();
    }
}

package dev.tenon.core.line;

import static dev.tenon.core.link.SymbolList.BINDING;
import static dev.tenon.core.link.SymbolList.COMMON;
import static dev.tenon.core.link.SymbolList.REFERENCE;
import static dev.tenon.core.link.SymbolList.WEAK_REFERENCE;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.input.FileInUse;
import dev.tenon.core.input.Synthetic;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.LibraryRules.MemberOrder;
import dev.tenon.core.link.Origin;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.Archives;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SymbolTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a library's archives offer, and the members that have been extracted. Which those are is up to the format's {@link
 * SearchOrder}. To extract a member is to read and declare it; it is linked only when a batch reaches it. Needs the link
 * lock.
 */
public final class ArchiveSearch implements Archives {
    private final LinkLine line;
    private final Namespace library;
    private final SymbolTable table;
    private final Map<AddedInput, List<ArchiveInput>> byInput = new HashMap<>(0);
    /** By a name's number, the first entry of an index that lists it. */
    private @Nullable ArchiveSymbol[] offers = {};

    private SearchOrder order;

    ArchiveSearch(LinkLine line, Namespace library) {
        this.line = line;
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

    // Archives coming and going.

    boolean hasArchives() {
        return !byInput.isEmpty();
    }

    List<ArchiveInput> archivesOf(AddedInput input) {
        return byInput.isEmpty() ? List.of() : byInput.getOrDefault(input, List.of());
    }

    /** Enters what an archive offers, and takes the members that are wanted already. */
    void add(ArchiveInput archive) {
        List<ArchiveInput> archives = byInput.getOrDefault(archive.input, new ArrayList<>(1));
        byInput.put(archive.input, archives);
        archives.add(archive);
        offers = offers.length >= table.limit() ? offers : Arrays.copyOf(offers, table.limit() + offers.length);
        synchronized (table) {
            for (; archive.entered < archive.ids.length; archive.entered++) {
                enter(new ArchiveSymbol(archive, archive.entered), archive.ids[archive.entered]);
            }
        }
        if (archive.position != ArchiveInput.OFF_LINE) {
            order.archiveAdded(archive);
        }
    }

    private void enter(ArchiveSymbol offer, int id) {
        ArchiveSymbol first = offers[id];
        if (first == null) {
            offers[id] = offer;
        } else {
            first.last.next = offer;
            first.last = offer;
        }
        table.add(id, SymbolTable.OFFERS, 1);
    }

    /** Takes an input's archives off the link line. Their members have left already. May be repeated. */
    void remove(AddedInput input) {
        List<ArchiveInput> archives = archivesOf(input);
        while (!archives.isEmpty()) {
            order.archiveRemoved(archives.getLast());
            withdraw(archives.removeLast());
        }
        byInput.remove(input);
    }

    private void withdraw(ArchiveInput archive) {
        synchronized (table) {
            for (int entry = 0; entry < archive.ids.length; entry++) {
                int id = archive.ids[entry];
                if (entry < archive.entered) {
                    unchain(archive, id);
                    table.add(id, SymbolTable.OFFERS, -1);
                }
                table.release(id);
            }
        }
    }

    private void unchain(ArchiveInput archive, int id) {
        ArchiveSymbol first = offers[id];
        while (first != null && first.archive == archive) {
            first = first.next;
        }
        offers[id] = first;
        for (ArchiveSymbol offer = first; offer != null; offer = offer.next) {
            while (offer.next != null && offer.next.archive == archive) {
                offer.next = offer.next.next;
            }
            Objects.requireNonNull(first).last = offer;
        }
    }

    // What moves the search on.

    @Override
    public boolean isAskedBy(int binding) {
        return binding == REFERENCE || (binding == WEAK_REFERENCE && order instanceof DepthFirstOrder);
    }

    @Override
    public void noteReferences(LinkUnit unit) {
        order.noteReferences(unit);
    }

    @Override
    public void noteTurnedCommon(int id, LinkUnit formerDefiner) {
        order.noteTurnedCommon(id, formerDefiner);
    }

    void searchFor(LinkUnit namer, AddedInput named) {
        order.libraryNamed(namer, archivesOf(named));
    }

    /** An object on the line has been declared, and the libraries that it names are known. */
    public void objectAdded() {
        order.objectAdded();
    }

    void groupEnded() {
        order.groupEnded();
    }

    /** Searches until no archive has anything more to supply. */
    public void settle() {
        order.settle();
    }

    /** Extracts the member that a unit's reference takes in preference to the C runtime. Says whether there is one. */
    public boolean takeAhead(int id, LinkUnit referrer) {
        return take(order.offerFor(id, referrer), referrer.position);
    }

    /** Extracts the first member on the whole line that is offered for a name. Says whether there is one. */
    public boolean takeAny(int id, long referrer) {
        return take(offerFrom(id, 0), referrer);
    }

    private boolean take(@Nullable ArchiveSymbol offer, long referrer) {
        if (offer != null) {
            order.take(offer, referrer);
        }
        return offer != null;
    }

    /** The winning definition of a name, from an archive if need be. */
    public @Nullable LinkUnit demand(int id) {
        for (boolean taken = true; taken && table.definer(id) == null; ) {
            taken = takeAny(id, 0);
        }
        return table.definer(id);
    }

    // What the archives offer.

    /** Whether some member that has not been extracted is offered for a name. */
    public boolean isOffered(int id) {
        return offerFrom(id, 0) != null;
    }

    /** The inputs whose archives list a name, in order. */
    public Set<AddedInput> inputsOffering(int id) {
        Set<AddedInput> inputs = new LinkedHashSet<>();
        for (ArchiveSymbol offer = firstOffer(id); offer != null; offer = offer.next) {
            inputs.add(offer.archive.input);
        }
        return inputs;
    }

    @Override
    public Origin firstOffering(int id) {
        return Objects.requireNonNull(firstOffer(id)).archive.origin;
    }

    @Nullable
    ArchiveSymbol firstOffer(int id) {
        return id < offers.length ? offers[id] : null;
    }

    /** The first offer of a name at or after a place on the link line. */
    @Nullable
    ArchiveSymbol offerFrom(int id, long position) {
        ArchiveSymbol offer = firstOffer(id);
        while (offer != null && (offer.archive.position < position || offer.isExtracted())) {
            offer = offer.next;
        }
        return offer;
    }

    /** Whether a native linker would now extract a member for this name. */
    boolean isWanted(int id) {
        LinkUnit definer = table.definer(id);
        if (definer == null || definer.isDormant()) {
            return table.get(id, SymbolTable.STRONG_REFERENCES) > 0;
        }
        return (table.definerFlags(id) & BINDING) == COMMON && !definer.isLinked();
    }

    // What the orders have done.

    long endOfLine() {
        return line.end();
    }

    List<AddedInput> librariesNamedBy(LinkUnit unit) {
        return line.named.by(unit);
    }

    void attachNamedLibraries(List<LinkUnit> members) {
        for (LinkUnit member : members) {
            if (member.defect() == null) {
                line.named.attachForLater(member);
            }
        }
    }

    /** Reads and declares the member that an entry of the index leads to. Null if it has been extracted before. */
    @Nullable
    LinkUnit extract(ArchiveInput archive, int entry, long position, long searchesFrom) {
        int number = archive.members[entry];
        if (archive.extracted[number] != null) {
            return null;
        }
        ReadAhead ahead = ReadAhead.of(archive);
        ReadAhead.Read read = ahead.take(number);
        Origin origin = read == null ? archive.origin : read.origin;
        Definitions definitions;
        LinkException defect = null;
        try {
            archive.input.checkFilesOnce();
            if (read == null) {
                Input bytes = archive.member(number);
                origin = bytes.origin();
                definitions = library.format.adapt(library.format.reader.readObject(bytes), origin);
            } else {
                definitions = read.object;
            }
            line.fixFormat(definitions.format(), origin);
        } catch (LinkException | InternalError unreadable) {
            // Only those who need the member get its error, so it stands in for the name that it was wanted for.
            defect = unreadable instanceof LinkException known ? known : FileInUse.truncated(origin);
            definitions = Synthetic.standIn(table.names.get(archive.ids[entry]));
        }
        LinkUnit member = new LinkUnit(archive.input, origin, definitions, position, searchesFrom);
        member.setExtraction(new Member(archive, entry));
        List<Problem> conflicts =
                line.roster.admit(member, false, read == null || defect != null ? null : ahead.idsOf(read));
        defect = conflicts.isEmpty() ? defect : new LinkException(conflicts, null);
        if (defect != null) {
            member.setDefect(new LinkUnit.Defect(defect, LinkUnit.Defect.ALWAYS));
        }
        if (read == null) {
            ahead.follow(member);
        }
        return member;
    }

    /** Extracts a member that has closed again, if a unit that is not linked refers to one of the names that it won. */
    public void restore(LinkUnit closed, List<Integer> wonIds) {
        for (int id : wonIds) {
            for (ArchiveSymbol offer = firstOffer(id); offer != null; offer = offer.next) {
                if (offer.archive == Member.of(closed).archive && isWanted(id)) {
                    order.take(offer, closed.position);
                }
            }
        }
    }
}

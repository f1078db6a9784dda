package dev.tenon.core.line;

import static dev.tenon.core.link.SymbolList.BINDING;
import static dev.tenon.core.link.SymbolList.COMMON;
import static dev.tenon.core.link.SymbolList.FUNCTION;
import static dev.tenon.core.link.SymbolList.REFERENCE;
import static dev.tenon.core.link.SymbolList.STRONG;

import dev.tenon.core.LinkException;
import dev.tenon.core.input.InputReader;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SymbolTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * GNU ld's order: each archive's index from top to bottom, again and again, before the next archive's. Rather than
 * reading the index each time, it marks the entries whose names are referred to.
 */
final class SweepOrder implements SearchOrder {

    private final InputReader reader;
    private final SymbolTable table;
    private final ArchiveSearch search;
    private final List<ArchiveInput> archives = new ArrayList<>();
    private boolean anyWanted;
    private @Nullable Sweep sweep;
    /** What a member that is taken out of turn needs comes after it, whichever archive that is from. */
    private long earliestPosition;

    SweepOrder(Namespace library, ArchiveSearch search) {
        this.reader = library.format.reader;
        this.table = library.table;
        this.search = search;
    }

    @Override
    public void archiveAdded(ArchiveInput archive) {
        archives.add(archive);
        markWanted(archive);
        search(archive, null);
    }

    @Override
    public void archiveRemoved(ArchiveInput archive) {
        archives.remove(archive);
    }

    @Override
    public void groupEnded() {
        settle();
    }

    private void markWanted(ArchiveInput archive) {
        for (int entry = 0; entry < archive.ids.length; entry++) {
            if (search.isWanted(archive.ids[entry])) {
                archive.wanted.set(entry);
            }
        }
    }

    /** Searches a library that a unit asks for, as if it stood right after that unit. */
    @Override
    public void libraryNamed(LinkUnit namer, List<ArchiveInput> named) {
        for (boolean again = true; again; ) {
            again = false;
            for (ArchiveInput archive : named) {
                markWanted(archive);
                again |= search(archive, namer) && named.size() > 1;
            }
        }
    }

    /** Marks what the archives at or after a unit offer for its references. */
    @Override
    public void noteReferences(LinkUnit unit) {
        if (!search.hasArchives()) {
            return;
        }
        ArchiveInput own = unit.extraction() instanceof Member member ? member.archive : null;
        for (int entry = 0; entry < unit.ids().length; entry++) {
            int binding = unit.binding(entry);
            if ((binding == REFERENCE || binding == COMMON) && search.isWanted(unit.ids()[entry])) {
                for (ArchiveSymbol offer = search.firstOffer(unit.ids()[entry]); offer != null; offer = offer.next) {
                    if (offer.archive.position >= unit.searchesFrom || offer.archive == own) {

                        offer.archive.wanted.set(offer.entry);
                        anyWanted = true;
                    }
                }
            }
        }
    }

    /** Searches until no archive has anything more to supply. This is what ends a group. */
    @Override
    public void settle() {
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
        search.attachNamedLibraries(members);
        return !members.isEmpty();
    }

    private void drain(ArchiveInput archive, long position, long searchesFrom, List<LinkUnit> members) {
        sweep = new Sweep(archive);
        try {
            drain(sweep, position, searchesFrom, members);
        } finally {
            sweep = null;
        }
    }

    private void drain(Sweep current, long position, long searchesFrom, List<LinkUnit> members) {
        ArchiveInput archive = current.archive;
        for (int entry = archive.wanted.nextSetBit(0); entry >= 0; ) {
            archive.wanted.clear(entry);
            int id = archive.ids[entry];
            if (current.advanceTo(entry)
                    && search.isWanted(id)
                    && (table.definer(id) == null || replacesDefinition(archive, entry))) {
                extract(archive, entry, position, searchesFrom, members);
            }
            entry = archive.wanted.nextSetBit(entry);
            entry = entry < 0 ? archive.wanted.nextSetBit(0) : entry;
        }
    }

    /** GNU ld does not return to an entry whose name it has seen defined, even if a common symbol then takes over. */
    @Override
    public void noteTurnedCommon(int id, LinkUnit formerDefiner) {
        Sweep current = sweep;
        Sweep.Moment swept = formerDefiner.extraction() instanceof Member member ? member.sweptAt : null;
        for (ArchiveSymbol offer = search.firstOffer(id); current != null && offer != null; offer = offer.next) {
            if (offer.archive == current.archive) {
                current.strikeIfSeenSince(offer.entry, swept);
            }
        }
    }

    /** A common symbol pulls a member in only for a real variable of that name. */
    private boolean replacesDefinition(ArchiveInput archive, int entry) {
        int id = archive.ids[entry];
        LinkUnit definer = table.definer(id);
        if (definer == null || definer.isDormant()) {
            return true;
        }
        SymbolList symbols;
        try {
            symbols = reader.readObject(archive.member(archive.members[entry])).symbols();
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
    @Override
    public @Nullable ArchiveSymbol offerFor(int id, LinkUnit referrer) {
        for (AddedInput named : search.librariesNamedBy(referrer)) {
            for (ArchiveSymbol offer = search.firstOffer(id); offer != null; offer = offer.next) {
                if (offer.archive.input == named && !offer.isExtracted()) {
                    return offer;
                }
            }
        }
        return search.offerFrom(id, referrer.searchesFrom);
    }

    @Override
    public void take(ArchiveSymbol offer, long referrer) {
        ArchiveInput archive = offer.archive;
        long position = Math.max(Math.max(referrer, archive.position), 1);
        long searchesFrom = archive.position == ArchiveInput.OFF_LINE ? position : archive.span.first;
        List<LinkUnit> members = new ArrayList<>();
        earliestPosition = position;
        try {
            extract(archive, offer.entry, position, searchesFrom, members);
            drain(archive, position, searchesFrom, members);
            search.attachNamedLibraries(members);
            settle();
        } finally {
            earliestPosition = 0;
        }
    }

    private void extract(ArchiveInput archive, int entry, long position, long searchesFrom, List<LinkUnit> members) {
        LinkUnit member = search.extract(archive, entry, Math.max(position, earliestPosition), searchesFrom);
        if (member != null) {
            Member.of(member).sweptAt = sweep == null ? null : sweep.moment();
            members.add(member);
        }
    }
}

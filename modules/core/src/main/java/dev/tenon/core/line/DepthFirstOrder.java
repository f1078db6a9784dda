package dev.tenon.core.line;

import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * ld64.lld's order. A reference, weak or not, extracts its member at once, and a unit takes its place only when all its
 * references have. The libraries that inputs name are opened after the whole line.
 */
final class DepthFirstOrder extends LldOrder {
    /** lld recurses; a long chain of members must not overflow a Java stack. */
    private final Deque<Visit> visits = new ArrayDeque<>();

    private final Deque<ArchiveInput> named = new ArrayDeque<>();

    private static final class Visit {
        final LinkUnit unit;
        int nextEntry;

        Visit(LinkUnit unit) {
            this.unit = unit;
        }
    }

    DepthFirstOrder(Namespace library, ArchiveSearch search) {
        super(library, search);
    }

    @Override
    public void archiveAdded(ArchiveInput archive) {
        if (!open(archive)) {
            return;
        }
        for (int entry = 0; entry < archive.ids.length; entry++) {
            archive.offeredEntries = entry + 1;
            if (isUndefined(archive.ids[entry])) {
                extract(new ArchiveSymbol(archive, entry));
                descend();
            }
        }
    }

    @Override
    public void archiveRemoved(ArchiveInput archive) {
        named.remove(archive);
    }

    @Override
    public void libraryNamed(LinkUnit namer, List<ArchiveInput> archives) {
        for (ArchiveInput archive : archives) {
            if (archive.openedAs == 0 && !named.contains(archive)) {
                named.add(archive);
            }
        }
    }

    @Override
    public void noteReferences(LinkUnit unit) {
        if (search.hasArchives()) {
            visits.push(new Visit(unit));
        }
    }

    @Override
    public void objectAdded() {
        descend();
    }

    private void descend() {
        while (!visits.isEmpty()) {
            Visit visit = visits.getFirst();
            LinkUnit unit = visit.unit;
            ArchiveSymbol offer = null;
            while (offer == null && !unit.isClosed() && visit.nextEntry < unit.ids().length) {
                int entry = visit.nextEntry++;
                if (unit.binding(entry) < SymbolList.COMDAT && table.definer(unit.ids()[entry]) == null) {
                    offer = firstOffer(unit.ids()[entry]);
                }
            }
            if (offer != null) {
                extract(offer);
            } else {
                visits.pop();
                // A unit that is declared again, as IR is once it is compiled, keeps its place.
                unit.moveToEndOfPlace();
            }
        }
    }

    @Override
    public void settle() {
        descend();
        while (!named.isEmpty()) {
            archiveAdded(named.removeFirst());
        }
    }

    @Override
    public void take(ArchiveSymbol offer, long referrer) {
        extract(offer);
        settle();
    }
}

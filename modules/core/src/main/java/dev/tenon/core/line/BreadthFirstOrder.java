package dev.tenon.core.line;

import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SymbolTable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * lld-link's order. Extracting a member, and opening a library that an input names, are tasks in one queue, which waits
 * until the whole line has been read.
 */
final class BreadthFirstOrder extends LldOrder {
    /** In place of an entry: the task is to open the archive. */
    private static final int OPEN = -1;

    /** An entry is marked as {@link ArchiveInput#wanted} while it is here. */
    private final Deque<ArchiveSymbol> tasks = new ArrayDeque<>();

    BreadthFirstOrder(Namespace library, ArchiveSearch search) {
        super(library, search);
    }

    @Override
    public void archiveAdded(ArchiveInput archive) {
        if (!open(archive)) {
            return;
        }
        archive.offeredEntries = archive.ids.length;
        for (int entry = 0; entry < archive.ids.length; entry++) {
            ArchiveSymbol offer = isUndefined(archive.ids[entry]) ? firstOffer(archive.ids[entry]) : null;
            if (offer != null && offer.archive == archive) {
                enqueue(offer);
            }
        }
    }

    @Override
    public void archiveRemoved(ArchiveInput archive) {
        tasks.removeIf(task -> task.archive == archive);
    }

    @Override
    public void libraryNamed(LinkUnit namer, List<ArchiveInput> archives) {
        for (ArchiveInput archive : archives) {
            if (archive.openedAs == 0) {
                tasks.add(new ArchiveSymbol(archive, OPEN));
            }
        }
    }

    @Override
    public void noteReferences(LinkUnit unit) {
        for (int entry = 0; search.hasArchives() && entry < unit.ids().length; entry++) {
            int id = unit.ids()[entry];
            ArchiveSymbol any =
                    unit.binding(entry) == SymbolList.REFERENCE && isUndefined(id) ? search.firstOffer(id) : null;
            if (any == null || any.archive.wanted.get(any.entry)) {
                continue;
            }
            // A task for a member that has been extracted does nothing, and is cheaper than finding that out.
            ArchiveSymbol offer = any.next == null && any.archive.openedAs != 0 ? any : firstOffer(id);
            if (offer != null) {
                enqueue(offer);
            }
        }
    }

    private void enqueue(ArchiveSymbol offer) {
        tasks.add(offer);
        offer.archive.wanted.set(offer.entry);
    }

    @Override
    public void settle() {
        while (!tasks.isEmpty()) {
            run(tasks.removeFirst());
        }
    }

    private void run(ArchiveSymbol task) {
        if (task.entry == OPEN) {
            archiveAdded(task.archive);
            return;
        }
        task.archive.wanted.clear(task.entry);
        // As in lld, even if the name has been defined since; but not if the referrer has left.
        if (table.get(task.archive.ids[task.entry], SymbolTable.STRONG_REFERENCES) > 0) {
            extract(task);
        }
    }

    @Override
    public void take(ArchiveSymbol offer, long referrer) {
        extract(offer);
        settle();
    }
}

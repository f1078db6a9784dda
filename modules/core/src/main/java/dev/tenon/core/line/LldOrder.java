package dev.tenon.core.line;

import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SymbolTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What lld's ports have in common: an archive that has been opened stays open, and the one that was opened first
 * supplies a name, wherever the referrer stands. A common symbol takes no member.
 */
abstract class LldOrder implements SearchOrder {

    final SymbolTable table;
    final ArchiveSearch search;
    private int opened;

    LldOrder(Namespace library, ArchiveSearch search) {

        this.table = library.table;
        this.search = search;
    }

    /** Ranks an archive after those that are open, and says whether it was closed. */
    final boolean open(ArchiveInput archive) {
        if (archive.openedAs != 0 || archive.input.isClosed()) {
            return false;
        }
        archive.openedAs = ++opened;
        return true;
    }

    final boolean isUndefined(int id) {
        return table.definer(id) == null && table.get(id, SymbolTable.STRONG_REFERENCES) > 0;
    }

    @Override
    public final @Nullable ArchiveSymbol offerFor(int id, LinkUnit referrer) {
        return firstOffer(id);
    }

    final @Nullable ArchiveSymbol firstOffer(int id) {
        ArchiveSymbol first = null;
        for (ArchiveSymbol offer = search.firstOffer(id); offer != null; offer = offer.next) {
            if (offer.entry < offer.archive.offeredEntries
                    && (first == null || offer.archive.openedAs < first.archive.openedAs)
                    && !offer.isExtracted()) {
                first = offer;
            }
        }
        return first;
    }

    /** A member stands at the end of the line as it is now. */
    final void extract(ArchiveSymbol offer) {
        LinkUnit member = search.extract(offer.archive, offer.entry, search.endOfLine(), 0);
        if (member != null) {
            search.attachNamedLibraries(List.of(member));
        }
    }
}

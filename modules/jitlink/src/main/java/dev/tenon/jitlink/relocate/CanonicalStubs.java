package dev.tenon.jitlink.relocate;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;

/**
 * A far function whose address some field needs in 32 bits, and that no rewriting can supply, is known by its PLT stub,
 * as in a native link. Every reference in the part then gets the stub, so that pointers to the function compare equal.
 */
public final class CanonicalStubs {
    private CanonicalStubs() {}

    /** Returns the stub. If the function is a new one, the part is to be written again. */
    static long of(PartLink link, String name, long function) {
        if (link.canonicalFunctions.add(name)) {
            link.isStale = true;
            link.threadLocals.markStale();
        }
        return link.plt.stubFor(function);
    }

    /** Before each time that the part is written, since a shared library's addresses may have become known. */
    public static void redirectReferences(PartLink link) {
        for (PlacedObject placed : link.objects) {
            for (int symbol = 0; symbol < placed.symbols.count(); symbol++) {
                long address = placed.isGlobal(symbol) ? placed.unit.addressOf(placed.entryOf(symbol)) : 0;
                if (address != 0
                        && BatchUnit.isAddress(address)
                        && !LibraryImage.isPlaceholder(address)
                        && !link.memory.contains(address)
                        && link.canonicalFunctions.contains(placed.unit.nameOf(placed.entryOf(symbol)))) {
                    placed.redirect(symbol, link.plt.stubFor(address));
                }
            }
        }
    }
}

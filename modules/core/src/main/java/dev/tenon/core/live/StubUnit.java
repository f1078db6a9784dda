package dev.tenon.core.live;

import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import java.util.BitSet;

/** The stubs that were made for a body at one time. They hold the names of its functions. */
final class StubUnit extends LinkUnit {
    final StubDefinitions.Route route;

    private final Indirection owner;
    /** The entries whose address a lookup has returned. Guarded by the session's Progress. */
    private final BitSet lookedUp = new BitSet(0);

    private record Declared(String format, SymbolList symbols, StubDefinitions.Route route)
            implements StubDefinitions {}

    StubUnit(Indirection owner, LinkUnit body, SymbolList names, StubDefinitions.Route route) {
        super(
                body.input,
                body.origin(),
                new Declared(body.definitions().format(), names, route),
                body.position,
                body.searchesFrom);
        this.owner = owner;
        this.route = route;
    }

    @Override
    public Indirection standsFor() {
        return owner;
    }

    @Override
    public void noteLookedUp(int entry) {
        lookedUp.set(entry);
    }

    boolean wasLookedUp(int entry) {
        synchronized (library.session.progress) {
            return lookedUp.get(entry);
        }
    }
}

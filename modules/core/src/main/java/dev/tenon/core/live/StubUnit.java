package dev.tenon.core.live;

import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import java.util.BitSet;
import java.util.Objects;

/** The stubs that were made for a body at one time. They hold the names of its functions. It is attached to their unit. */
final class StubUnit {
    final LinkUnit unit;
    final StubDefinitions.Route route;

    /** The entries whose address a lookup has returned. Guarded by the session's Progress. */
    private final BitSet lookedUp = new BitSet(0);

    private record Declared(String format, SymbolList symbols, StubDefinitions.Route route)
            implements StubDefinitions {}

    StubUnit(Indirection owner, LinkUnit body, SymbolList names, StubDefinitions.Route route) {
        this.route = route;
        Declared definitions = new Declared(body.definitions().format(), names, route);
        unit = new LinkUnit(body.input, body.origin(), definitions, body.position, body.searchesFrom);
        unit.setStandsFor(owner);
        unit.attach(this);
    }

    static StubUnit of(LinkUnit unit) {
        return Objects.requireNonNull(unit.attached(StubUnit.class));
    }

    void noteLookedUp(int entry) {
        lookedUp.set(entry);
    }

    boolean wasLookedUp(int entry) {
        synchronized (unit.library.session.progress) {
            return lookedUp.get(entry);
        }
    }
}

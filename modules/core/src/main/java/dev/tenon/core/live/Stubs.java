package dev.tenon.core.live;

import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The stubs of a lazy or replaceable unit. A stub unit is made when a batch first needs one of the body's functions, and then
 * holds the names of all of them. Needs the link lock.
 */
abstract class Stubs implements Indirection {
    final List<LinkUnit> units = new CopyOnWriteArrayList<>();
    /** For each name, the stub that holds it. */
    final Map<Integer, Batch.Definition> byName = new HashMap<>();

    /** How the stubs of a new stub unit, with this many entries, find their functions. */
    abstract StubDefinitions.Route route(int entries);

    /** A stub unit has been declared. */
    void created(StubUnit stubs) {}

    /** A stub unit that was never linked has left. */
    abstract void dissolved(StubUnit stubs);

    @Override
    public final List<LinkUnit> stubUnits() {
        return units;
    }

    @Override
    public final Batch.@Nullable Definition stubOf(int id) {
        return byName.get(id);
    }

    /** Makes stubs for the functions whose names the body still holds itself, hidden or not, if there are any. */
    final void extend(LinkUnit body) {
        SymbolList names = new SymbolList();
        List<Integer> entries = new ArrayList<>();
        for (int entry = 0; entry < body.entries(); entry++) {
            if (body.isFunction(entry) && (body.holds(entry) || body.isCovered(entry))) {
                names.add(
                        body.definitions().symbols(), entry, body.flags()[entry] & (SymbolList.FIRST_FREE_BIT - 1), 0);
                entries.add(entry);
            }
        }
        if (entries.isEmpty()) {
            return;
        }
        StubUnit made = new StubUnit(this, body, names, route(entries.size()));
        LinkUnit stubs = made.unit;
        LinkLine.of(body.library).roster.admitStubs(stubs, body, entries);
        units.add(stubs);
        created(made);
        for (int entry = 0; entry < stubs.entries(); entry++) {
            byName.put(stubs.ids()[entry], new Batch.Definition(stubs, entry));
        }
    }

    @Override
    public final void noteLookedUp(LinkUnit stubs, int entry) {
        StubUnit.of(stubs).noteLookedUp(entry);
    }

    @Override
    public final void dissolve(LinkUnit stubs) {
        for (int id : stubs.ids()) {
            byName.remove(id);
        }
        for (LinkUnit body : unlinkedBodies()) {
            for (int entry = 0; entry < body.entries(); entry++) {
                if (body.hasStub(entry) && !byName.containsKey(body.ids()[entry])) {
                    LinkLine.of(body.library).resolver.dropStub(body, entry);
                }
            }
        }
        if (units.remove(stubs)) {
            dissolved(StubUnit.of(stubs));
        }
    }

    /** Those whose names a stub unit that is not linked may hold. */
    abstract List<LinkUnit> unlinkedBodies();

    /** The address of each function that a linked body has behind a stub, by name. */
    static Map<Integer, Long> functionsOf(LinkUnit body) {
        Map<Integer, Long> addresses = new HashMap<>();
        for (int entry = 0; entry < body.entries(); entry++) {
            long address = body.hasStub(entry) ? body.linkedImage().addressOf(entry) : BatchUnit.UNDEFINED;
            if (BatchUnit.isAddress(address)) {
                addresses.put(body.ids()[entry], address);
            }
        }
        return addresses;
    }
}

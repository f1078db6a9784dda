package dev.tenon.core.kernel;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.SymbolList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The stubs that stand for the functions of a lazy or replaceable unit, its <em>body</em>. A front is a unit of its own,
 * which is made when a batch first needs one of those names and then holds them all: so the kernel's rules for linked
 * units apply to the stubs, whatever becomes of the body. Needs the link lock.
 */
abstract class Fronts {
    final List<LinkUnit> units = new ArrayList<>(1);
    /** For each name, the stub that holds it. */
    final Map<Integer, Batch.Definition> stubs = new HashMap<>();

    /** How the stubs of a new front, with this many entries, find their functions. */
    abstract StubDefinitions.Route route(int entries);

    /** The body has been linked, and no other thread can know that yet. */
    abstract void bodyLinked(LinkUnit body);

    /** The body that must be linked whenever a front is, if any. */
    abstract @Nullable LinkUnit neededBody();

    /** A front that was never linked has left. */
    void frontLeft(LinkUnit front, StubDefinitions.Route route) {}

    private record Stubs(String format, SymbolList symbols, StubDefinitions.Route route) implements StubDefinitions {}

    /** Gives a new front the functions that the body still holds itself, hidden or not, if there are any. */
    final void extend(LinkUnit body) {
        SymbolList list = new SymbolList();
        List<Integer> entries = new ArrayList<>();
        for (int entry = 0; entry < body.ids.length; entry++) {
            if (body.isFunction(entry) && (body.holds(entry) || body.isCovered(entry))) {
                list.add(body.definitions().symbols(), entry, body.flags[entry] & (SymbolList.FIRST_FREE_BIT - 1), 0);
                entries.add(entry);
            }
        }
        if (entries.isEmpty()) {
            return;
        }
        Stubs definitions = new Stubs(body.definitions().format(), list, route(entries.size()));
        LinkUnit front = new LinkUnit(body.input, body.origin(), definitions, body.position, body.searchesFrom);
        front.standsFor = this;
        units.add(front);
        body.input.units.add(front);
        body.library.units.admitFront(front, body, entries);
        for (int entry = 0; entry < front.ids.length; entry++) {
            stubs.put(front.ids[entry], new Batch.Definition(front, entry));
        }
    }

    /** Gives the names of a front that is leaving unlinked, and has not been withdrawn yet, back to the body. */
    final void dissolve(LinkUnit front) {
        units.remove(front);
        front.input.units.remove(front);
        for (int id : front.ids) {
            stubs.remove(id);
        }
        for (LinkUnit body : front.library.units.pending) {
            for (int entry = 0; equals(body.fronts) && entry < body.ids.length; entry++) {
                if (body.hasStub(entry) && !stubs.containsKey(body.ids[entry])) {
                    body.flags[entry] &= ~UnitEntries.BEHIND;
                    body.library.shadows.putUnder(body, entry); // It comes up when the front is withdrawn.
                }
            }
        }
        frontLeft(front, ((StubDefinitions) front.definitions()).route());
    }

    /** The address of each function that a linked body has behind a stub, by name. */
    static Map<Integer, Long> functionsOf(LinkUnit body) {
        Map<Integer, Long> addresses = new HashMap<>();
        for (int entry = 0; entry < body.ids.length; entry++) {
            long address = body.hasStub(entry) ? body.linkedImage().addressOf(entry) : BatchUnit.UNDEFINED;
            if (BatchUnit.isAddress(address)) {
                addresses.put(body.ids[entry], address);
            }
        }
        return addresses;
    }
}

package dev.tenon.core.kernel;

import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.SymbolList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A unit that is linked when one of its stubs is first called. */
final class LazyBody extends Fronts {
    final LinkUnit body;

    /** By name. Null until the body is linked. */
    private volatile @Nullable Map<Integer, Long> functions;

    LazyBody(LinkUnit body) {
        this.body = body;
    }

    /** Whether a unit that was added as lazy can be, with no change to what it does. */
    static boolean isPossible(LinkUnit unit) {
        Definitions definitions = unit.definitions();
        SessionLibrary library = unit.library;
        if (unit.isSharedLibrary()
                || library.settings.gcRoots() != null
                || definitions instanceof Synthetic
                || (definitions.isEager() && !definitions.hasInitializer())
                || definitions.needsEarlyLink()) {
            return false;
        }
        for (int entry = 0; entry < unit.ids.length; entry++) {
            int visibleData = unit.flags[entry] & (SymbolList.DATA | SymbolList.HIDDEN | SymbolList.VAGUE);
            if (unit.binding(entry) == SymbolList.START_STOP
                    || (library.session.program() != null
                            && visibleData == SymbolList.DATA
                            && unit.binding(entry) > SymbolList.START_STOP
                            && library.format.runtime().mayUse(unit.nameOf(entry)))) {
                return false;
            }
        }
        return true;
    }

    @Override
    StubDefinitions.Route route(int entries) {
        body.library.units.awaitingCalls.add(body);
        if (body.extraction != null) {
            body.extraction.pinned = true;
        }
        return body.library.session.lazyCalls.routeTo(this, units.size());
    }

    @Override
    void frontLeft(LinkUnit front, StubDefinitions.Route route) {
        body.library.session.lazyCalls.forget(((StubDefinitions.OnFirstCall) route).key());
        if (units.isEmpty()) {
            body.library.units.awaitingCalls.remove(body);
            if (body.extraction != null) {
                body.extraction.pinned = false;
            }
        }
    }

    @Override
    @Nullable
    LinkUnit neededBody() {
        return null;
    }

    @Override
    void bodyLinked(LinkUnit linked) {
        body.library.units.awaitingCalls.remove(body);
        if (units.isEmpty()) {
            return;
        }
        functions = functionsOf(body);
        for (LinkUnit front : units) {
            Dependencies.point(front, body, List.of());
        }
        // A program's initializers are all linked before it starts, and it does not wait for them, as natively.
        if (body.library.session.program() != null) {
            bindSlots();
        } else {
            Objects.requireNonNull(body.startGroup).lazyBodies.add(this);
        }
    }

    /** Lets calls go straight to the functions. Needs the link lock or the session's Progress. */
    void bindSlots() {
        Map<Integer, Long> known = Objects.requireNonNull(functions);
        for (LinkUnit front : units) {
            for (int entry = 0; !front.closed && entry < front.ids.length; entry++) {
                Long address = known.get(front.ids[entry]);
                if (address != null) {
                    ((StubDefinitions.Slots) front.linkedImage()).bind(entry, address);
                }
            }
        }
    }

    /** Links and starts the body, and returns a function's address. No lock is held. */
    long link(int id, String name) {
        LinkSession session = body.library.session;
        List<StartGroup> groups = new Linking(body.library, Linking.Goal.INITIALIZED).linkUnit(body);
        if (session.program() == null) {
            session.starter.start(groups);
        } else {
            session.starter.startAlone(groups);
        }
        Long address = Objects.requireNonNull(functions).get(id);
        if (address == null) {
            throw body.library.explainer().refusal(body, name, "is in a section that was not linked");
        }
        return address;
    }
}

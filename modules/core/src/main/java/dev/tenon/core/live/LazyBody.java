package dev.tenon.core.live;

import static dev.tenon.core.link.SymbolList.HIDDEN;
import static dev.tenon.core.link.SymbolList.START_STOP;
import static dev.tenon.core.link.SymbolList.VAGUE;

import dev.tenon.core.LinkException;
import dev.tenon.core.batch.Linkings;
import dev.tenon.core.batch.Request;
import dev.tenon.core.input.Synthetic;
import dev.tenon.core.lifetime.Dependencies;
import dev.tenon.core.lifetime.Node;
import dev.tenon.core.lifetime.StartGroup;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.Explainer;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A unit that is linked when one of its stubs is first called. */
final class LazyBody extends Stubs {
    final LinkUnit body;

    private final Router router;
    /** By name. Null until the body is linked. */
    private volatile @Nullable Map<Integer, Long> functions;
    /** Whether the stubs lead straight to the functions. */
    private volatile boolean bound;

    /** Leads the first calls of stubs to their bodies. */
    interface Router {
        StubDefinitions.OnFirstCall newRoute();

        void connect(LazyBody lazy, StubUnit stubs);

        void disconnect(StubUnit stubs);

        Linkings linkings();
    }

    LazyBody(LinkUnit body, Router router) {
        this.body = body;
        this.router = router;
    }

    /** Whether a unit that was added as lazy can be, with no change to what it does. */
    static boolean isPossible(LinkUnit unit) {
        Definitions definitions = unit.definitions();
        Namespace library = unit.library;
        if (unit.isSharedLibrary()
                || library.settings.gcRoots() != null
                || definitions instanceof Synthetic
                || (definitions.isEager() && !definitions.hasInitializer())
                || definitions.needsEarlyLink()) {
            return false;
        }
        for (int entry = 0; entry < unit.entries(); entry++) {
            boolean visibleData = (unit.flags()[entry] & (SymbolList.DATA | HIDDEN | VAGUE)) == SymbolList.DATA;
            // The C library reads some variables of a program, and nothing else need refer to those.
            boolean readByRuntime = library.session.program() != null
                    && visibleData
                    && unit.defines(entry)
                    && library.format.runtime().mayUse(unit.nameOf(entry));
            if (readByRuntime || unit.binding(entry) == START_STOP) {
                return false;
            }
        }
        return true;
    }

    @Override
    StubDefinitions.Route route(int entries) {
        return router.newRoute();
    }

    @Override
    void created(StubUnit stubs) {
        LazyLibrary.of(body.library).awaitingCalls.add(body);
        router.connect(this, stubs);
    }

    @Override
    void dissolved(StubUnit stubs) {
        if (units.isEmpty()) {
            LazyLibrary.of(body.library).awaitingCalls.remove(body);
        }
    }

    @Override
    public List<LinkUnit> bodies() {
        return List.of(body);
    }

    @Override
    List<LinkUnit> unlinkedBodies() {
        return body.isLinked() || body.isClosed() ? List.of() : List.of(body);
    }

    @Override
    public void closed(LinkUnit unit) {
        if (unit != body) {
            router.disconnect(StubUnit.of(unit));
        } else {
            LazyLibrary.of(body.library).awaitingCalls.remove(body);
        }
    }

    @Override
    public @Nullable LinkUnit neededBody() {
        return null;
    }

    @Override
    public @Nullable LinkUnit deferredBody() {
        return bound ? null : body;
    }

    @Override
    public void bodyLinked(LinkUnit linked) {
        LazyLibrary.of(body.library).awaitingCalls.remove(body);
        if (units.isEmpty()) {
            return;
        }
        functions = functionsOf(body);
        for (LinkUnit stubs : units) {
            Dependencies.redirect(stubs, List.of(body), List.of());
        }
        // A program's initializers are all linked before it starts, and it does not wait for them, as natively.
        if (body.library.session.program() != null) {
            bindSlots();
        } else {
            Node.of(body).group().whenSettled(new Runnable() {
                @Override
                public void run() {
                    bindSlots();
                }
            });
        }
    }

    /** Lets calls go straight to the functions. Needs the link lock or the session's Progress. */
    private void bindSlots() {
        Map<Integer, Long> known = Objects.requireNonNull(functions);
        for (LinkUnit stubs : units) {
            for (int entry = 0; !stubs.isClosed() && entry < stubs.entries(); entry++) {
                Long address = known.get(stubs.ids()[entry]);
                if (address != null) {
                    ((StubDefinitions.Slots) stubs.linkedImage()).bind(entry, address);
                }
            }
        }
        bound = true;
    }

    @Override
    public void linkDeferredBody() {
        try {
            start(router.linkings());
        } catch (LinkException _) {
            // A call would fail anyway, and none may come.
        }
    }

    private void start(Linkings linkings) {
        List<StartGroup> groups = linkings.begin(
                        body.library, Request.forUnit(body).asFromNativeCode())
                .link();
        if (body.library.session.program() == null) {
            linkings.starter.start(groups);
        } else {
            linkings.starter.startAlone(groups);
        }
    }

    /** Links and starts the body, and returns a function's address. No lock may be held. */
    long link(Linkings linkings, int id, String name) {
        start(linkings);
        Long address = Objects.requireNonNull(functions).get(id);
        if (address == null) {
            throw new Explainer(body.library).refusal(body, name, "is in a section that was not linked");
        }
        return address;
    }
}

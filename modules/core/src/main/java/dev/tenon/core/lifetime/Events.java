package dev.tenon.core.lifetime;

import dev.tenon.core.LinkException;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.LinkListener;
import dev.tenon.core.symbols.Explainer;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Tells plugins' listeners what has become of units. */
public final class Events {
    private final List<Hooks.Hook<LinkListener>> listeners;
    private final long began;
    private @Nullable SequencedMap<String, Duration> phases;
    private long phaseBegan;

    /** A step begins now. */
    public Events(Hooks hooks) {
        listeners = hooks.listeners();
        began = listeners.isEmpty() ? 0 : System.nanoTime();
        phaseBegan = began;
    }

    /** Adds the time since the last phase ended to this one. */
    public void endPhase(String name) {
        if (!listeners.isEmpty()) {
            long now = System.nanoTime();
            phases().put(name, phases().getOrDefault(name, Duration.ZERO).plusNanos(now - phaseBegan));
            phaseBegan = now;
        }
    }

    private SequencedMap<String, Duration> phases() {
        phases = phases == null ? new LinkedHashMap<>() : phases;
        return phases;
    }

    private enum Step {
        LINKED,
        CHECKED,
        INITIALIZED,
        UNLOADED
    }

    public void linked(List<LinkUnit> units) {
        tell(Step.LINKED, units);
    }

    public void checked(List<LinkUnit> units) {
        tell(Step.CHECKED, units);
    }

    void initialized(List<LinkUnit> units) {
        tell(Step.INITIALIZED, units);
    }

    void unloaded(List<LinkUnit> units) {
        tell(Step.UNLOADED, units);
    }

    /** Every listener is told, whatever an earlier one throws. */
    private void tell(Step step, List<LinkUnit> units) {
        if (listeners.isEmpty()) {
            return;
        }
        LinkException first = null;
        for (LinkListener.Event event : describe(
                step == Step.UNLOADED
                        ? units.stream().filter(LinkUnit::isLinked).toList()
                        : units,
                step == Step.LINKED || step == Step.CHECKED)) {
            for (Hooks.Hook<LinkListener> hook : listeners) {
                try {
                    switch (step) {
                        case LINKED -> hook.callback().linked(event);
                        case CHECKED -> hook.callback().checked(event);
                        case INITIALIZED -> hook.callback().initialized(event);
                        case UNLOADED -> hook.callback().unloaded(event);
                    }
                } catch (Throwable thrown) {
                    first = first != null
                            ? first
                            : hook.owner().failure(Origin.of(event.library().name()), thrown);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }

    /** A failure may have come before any unit was chosen; it is then the library's. */
    public void failed(Namespace library, List<LinkUnit> units, LinkException failure) {
        if (listeners.isEmpty()) {
            return;
        }
        List<LinkListener.Event> events = describe(units, false);
        if (events.isEmpty()) {
            events.add(new LinkListener.Event(
                    library.face, List.of(), Duration.ofNanos(System.nanoTime() - began), phases()));
        }
        for (LinkListener.Event event : events) {
            for (Hooks.Hook<LinkListener> hook : listeners) {
                try {
                    hook.callback().failed(event, failure);
                } catch (Throwable thrown) {
                    failure.addSuppressed(hook.owner().failure(Origin.NONE, thrown));
                }
            }
        }
    }

    private List<LinkListener.Event> describe(List<LinkUnit> units, boolean withReasons) {
        Duration duration = Duration.ofNanos(System.nanoTime() - began);
        Map<Namespace, List<LinkUnit>> shares = new LinkedHashMap<>();
        for (LinkUnit unit : units) {
            if (!unit.library.isRuntime && !unit.isBookkeeping()) {
                shares.computeIfAbsent(unit.library, _ -> new ArrayList<>()).add(unit);
            }
        }
        List<LinkListener.Event> events = new ArrayList<>();
        for (Map.Entry<Namespace, List<LinkUnit>> share : shares.entrySet()) {
            Explainer explainer = new Explainer(share.getKey());
            List<LinkListener.Entry> entries = new ArrayList<>();
            share.getValue().sort(LinkUnit.LINK_ORDER);
            for (LinkUnit unit : share.getValue()) {
                Image image = unit.image();
                entries.add(new LinkListener.Entry(
                        unit.name(),
                        withReasons ? explainer.reasonFor(unit) : "",
                        image == null ? MemoryUse.NONE : image.memory()));
            }
            events.add(new LinkListener.Event(share.getKey().face, entries, duration, phases()));
        }
        return events;
    }
}

package dev.tenon.plugins.jfr;

import dev.tenon.core.LinkException;
import dev.tenon.core.spi.LinkListener;
import org.jspecify.annotations.Nullable;

/** Turns Tenon's events into the recorder's. */
final class Committer implements LinkListener {
    @Override
    public void linked(Event event) {
        commit("linked", event, null);
    }

    @Override
    public void checked(Event event) {
        commit("checked", event, null);
    }

    @Override
    public void initialized(Event event) {
        commit("initialized", event, null);
    }

    @Override
    public void failed(Event event, LinkException failure) {
        commit("failed", event, failure.getMessage());
    }

    @Override
    public void unloaded(Event event) {
        commit("unloaded", event, null);
    }

    private static void commit(String step, Event event, @Nullable String failure) {
        new StepEvent(step, event, failure).commit();
        for (Entry unit : event.units()) {
            new UnitEvent(step, event.library().name(), unit).commit();
        }
    }
}

package dev.tenon.tests.plugins;

import dev.tenon.core.spi.LinkListener;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;

/** A plugin that every session of the tests has built in. It notes what happens to it, and counts its links. */
public final class BuiltInProbe implements Plugin {
    /** Off unless a test is about that, so that all others run with no plugin. */
    static volatile boolean automatic;

    private int links;

    @Override
    public String id() {
        return "probe";
    }

    @Override
    public boolean isAutomatic() {
        return automatic;
    }

    @Override
    public void install(PluginContext context) {
        Notes.add(("probe installed " + context.argument()).strip());
        context.addListener(new LinkListener() {
            @Override
            public void linked(Event event) {
                Notes.add("probe link " + ++links);
            }
        });
        context.addCleanup(() -> Notes.add("probe cleanup"));
    }
}

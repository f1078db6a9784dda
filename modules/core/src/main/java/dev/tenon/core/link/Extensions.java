package dev.tenon.core.link;

import dev.tenon.core.PluginSource;
import dev.tenon.core.Plugins;

/** The service that owns a session's plugins. A session without one has no plugins. */
public non-sealed interface Extensions extends Plugins {
    /** Called once, before anything else. */
    void open(Host host, boolean ownsProcess);

    /** Loads these plugins together with the automatic ones, so that either kind may require the other. */
    void loadWithAutomatic(PluginSource... sources);

    /** The active plugins' callbacks, with a hold on each owner. Any thread may ask, often, with any lock held. */
    Hooks acquire();

    /** Every library has closed. Unloads every plugin, each as soon as it is not held. */
    void close();
}

package dev.tenon.core.link;

/** The service that owns a session's plugins. A session without one has no plugins. */
public interface Extensions {
    /** Called once, before anything else. Activates the built-in plugins. */
    void open(Host host);

    /** The active plugins' callbacks, with a hold on each owner. Any thread may ask, often, with any lock held. */
    Hooks acquire();

    /** Every library has closed. Unloads every plugin, each as soon as it is not held. */
    void close();
}

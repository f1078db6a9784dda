package dev.tenon.core.spi;

import java.util.Set;

/** Extends a session. One that {@link java.util.ServiceLoader} finds is made anew for each session. */
public interface Plugin {
    /** The name by which it is known, however it was loaded. A session has one plugin for each. */
    String id();

    /** The plugins that must be active while this one is. It runs after them. */
    default Set<String> requires() {
        return Set.of();
    }

    /** The plugins that it runs before, if they are active. */
    default Set<String> runsBefore() {
        return Set.of();
    }

    /** The plugins that it runs after, if they are active. */
    default Set<String> runsAfter() {
        return Set.of();
    }

    /** Whether {@code ServiceLoader} finding it makes it active. If not, it waits to be asked for by its id. */
    default boolean isAutomatic() {
        return true;
    }

    /** Registers its callbacks. If it throws, those are dropped, its cleanups run, and it is not active. */
    void install(PluginContext context) throws Exception;
}

package dev.tenon.core.spi;

import java.util.Set;

/**
 * Extends a session, through the callbacks that it {@linkplain #install registers}. One that {@link
 * java.util.ServiceLoader} finds is made anew for each session.
 *
 * <p>Its methods are called on the thread that loads it, and must give the same answers each time. If one throws, loading
 * fails with a {@link dev.tenon.core.LinkException}.
 */
public interface Plugin {
    /** The newest version of the plugin API. It grows with each addition, and plugins for earlier ones go on working. */
    int API_VERSION = 1;

    /**
     * The name by which it is known, however it was loaded: ASCII letters, digits, {@code -} and {@code _}. A session
     * has one plugin for each.
     */
    String id();

    /**
     * The version of the API that it needs; an older Tenon refuses it. To need the one that it is compiled against,
     * return {@link #API_VERSION}, whose value the compiler copies.
     */
    default int apiVersion() {
        return 1;
    }

    /** The plugins that must be active while this one is. It runs after them, and its cleanups run before theirs. */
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

    /**
     * Registers its callbacks, and must not use the session. If it throws, those are dropped, its cleanups run, and it
     * is not active.
     */
    void install(PluginContext context) throws Exception;
}
